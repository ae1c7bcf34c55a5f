/* Taking back a piece of work. Undo takes back the sandbox's, and redo takes back the undo's. */
#pragma once

#include "cli/report.h"
#include "record/restore.h"

enum direction {
	UNDO,
	REDO
};

/* What becomes of the changes between tool calls. */
enum between {
	BETWEEN_ASK,
	BETWEEN_KEEP,
	BETWEEN_UNDO
};

struct revert_flags {
	bool yes, preview, force, keep_refs;
	bool accept_sensitive;
	/* Only of undo. */
	bool restart;
	const char *to;
	enum between between;
	struct sbx_report_flags report;
};

extern const struct sbx_option revert_options[];

/* With `paths`, as the user typed them, it changes only those files, and no ref. */
SBX_MUST_CHECK int revert(const char *name, const struct sbx_strings *paths,
                          enum direction direction, const struct revert_flags *flags,
                          struct sbx_error *err);

/* What the files below share. */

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
	struct sbx_stint *stint;           /* the one being taken back */
	struct sbx_restore_request common; /* its `restored`: what undos of a part have done */
	int lock;
	bool claimed;
	bool has_paths;
};

/* revert_stints.c. Returns 1, or -1. */
SBX_MUST_CHECK int revert_stints(struct job *job, struct sbx_error *err);
/* Undo goes from the newest stint to the oldest, and redo the other way. NULL starts and ends. */
struct sbx_stint *next_stint(const struct job *job, const struct sbx_stint *previous);
/* For the files of `stint`, from which it borrows. */
struct sbx_restore_request request_for(const struct job *job, const struct sbx_stint *stint);
const struct sbx_work *work_of(const struct job *job, const struct sbx_stint *stint);
SBX_MUST_CHECK int restore_git(const struct job *job, const struct sbx_interval *states,
                               bool preview, struct sbx_carried *git, struct sbx_error *err);

/* revert_apply.c. Returns an exit status, or -1. */
SBX_MUST_CHECK int revert_apply(const struct job *job, struct sbx_error *err);

/* propose.c */
const char *verb_of(const struct job *job);
SBX_MUST_CHECK int confirm(const struct job *job, const char *question, struct sbx_error *err);
/* Returns an exit status. */
int report_nothing(const struct job *job);
SBX_MUST_CHECK int refuse_conflicts(const struct job *job, const struct sbx_restored *files,
                                    struct sbx_error *err);
void print_outcome(const struct job *job, const struct reverted *outcome);
/* Shows the plan and asks. Returns 1 to go on, 0 after a preview, or -1. */
SBX_MUST_CHECK int propose(const struct job *job, const struct reverted *plan,
                           struct sbx_error *err);

/* foresee.c. Fills in `job->common`. */
void recall_restores(struct job *job);
/* Returns 1 if it has shown the preview that the flags ask for, 0 to go on, or -1. */
SBX_MUST_CHECK int foresee(const struct job *job, const struct sbx_strings *paths,
                           struct sbx_error *err);

/* rewind.c: `undo --to`, and its redo. Both return 0 if there is nothing to take back, 1 or -1. */
SBX_MUST_CHECK int undo_steps(struct job *job, struct sbx_error *err);
SBX_MUST_CHECK int redo_steps(struct job *job, bool only_if_latest, struct sbx_error *err);

/* paths.c. Both return how many steps they found to take, or -1. */
SBX_MUST_CHECK int undo_paths(struct job *job, const struct sbx_strings *typed,
                              struct sbx_error *err);
/* With no path, all that was set aside for the cause that the flags name. */
SBX_MUST_CHECK int redo_paths(struct job *job, const struct sbx_strings *typed,
                              struct sbx_error *err);
