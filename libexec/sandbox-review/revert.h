/* Taking back a piece of work. Undo takes back the sandbox's, and redo takes back the undo's. */
#pragma once

#include "cli/report.h"
#include "record/aside.h"

enum direction {
	UNDO,
	REDO
};

struct revert_flags {
	bool yes, preview, force, keep_refs;
	bool restart;          /* undo */
	bool accept_sensitive; /* redo */
	struct sbx_report_flags report;
};

extern const struct sbx_option revert_options[];

/* With `paths`, as the user typed them, it changes only those files, and no ref. */
SBX_MUST_CHECK int revert(const char *name, const struct sbx_strings *paths,
                          enum direction direction, const struct revert_flags *flags,
                          struct sbx_error *err);

/* What revert.c and paths.c share. */

struct reverted {
	bool done;
	struct sbx_restored files;
	struct sbx_carried git;
};
SBX_SHAPED(reverted)

struct job {
	enum direction direction;
	const struct revert_flags *flags;
	struct sbx_record record;
	struct sbx_stint *stint; /* the one being taken back */
	int lock;
	bool claimed;
};

SBX_MUST_CHECK int refuse_conflicts(const struct job *job, const struct sbx_restored *files,
                                    struct sbx_error *err);
void print_outcome(const struct job *job, const struct reverted *outcome);
/* Shows the plan and asks. Returns 1 to go on, 0 after a preview, or -1. */
SBX_MUST_CHECK int propose(const struct job *job, const struct reverted *plan,
                           struct sbx_error *err);

/* paths.c. Both return how many steps they found to take, or -1. */
SBX_MUST_CHECK int undo_paths(struct job *job, const struct sbx_strings *typed,
                              struct sbx_error *err);
/* With no path, all that was set aside for the cause that the flags name. */
SBX_MUST_CHECK int redo_paths(struct job *job, const struct sbx_strings *typed,
                              struct sbx_error *err);
