/* A sandbox's timeline: its prompts and tool calls, and what each of them changed. */
#pragma once

#include "timeline/mark.h"
#include "workspace/snapshot.h"
#include "workspace/work.h"

#define SBX_STEP_MAX_FILES 20

enum sbx_step_kind {
	SBX_STEP_START, /* of a run */
	SBX_STEP_PROMPT,
	SBX_STEP_CALL,
	SBX_STEP_EFFECT,  /* what the call `number` has changed since the line before */
	SBX_STEP_BETWEEN, /* changes while no call ran, which may be the user's */
	SBX_STEP_UNDO,    /* back to the call `number` */
	SBX_STEP_REDO,    /* takes back the latest undo that still stands */
	SBX_STEP_RESTORE, /* any other undo or redo, or the setting aside of files */
};
extern const char *const sbx_step_kind_names[];

struct sbx_step_file {
	char *path;
	enum sbx_change_kind kind;
};
SBX_SHAPED(sbx_step_file)

/* A line of the log. Texts and paths are the sandbox's. */
struct sbx_step {
	enum sbx_step_kind kind;
	int64_t number; /* calls count from 1, in the order in which they began */
	int64_t time_ms;
	/* Of a prompt or a call, as in its mark. */
	char *tool, *text;
	enum sbx_step_verdict verdict;
	char *rule, *reason;
	/* Snapshots, and states of the repository. Without `tree.after`, nothing changed. */
	struct sbx_work work;
	int64_t file_count;
	struct {
		SBX_LIST(struct sbx_step_file);
	} files; /* the first few */
	struct sbx_strings
		guarded; /* of a start: what git on the host runs or takes settings from */
	/* Only from sbx_timeline_read(). */
	int64_t ended_ms; /* 0 for a call of whose end nothing is known */
	bool overlapped;  /* it ran beside another call, whose changes may be mixed with its own */
	struct sbx_strings hosts, refused;
};
SBX_SHAPED(sbx_step)

struct sbx_steps {
	SBX_LIST(struct sbx_step);
};
void sbx_steps_release(struct sbx_steps *steps);

/* Adds the lines of the log at `path`, which need not exist. */
SBX_MUST_CHECK int sbx_timeline_load(const char *path, struct sbx_steps *lines,
                                     struct sbx_error *err);

/* The line of the undo that a redo would take back, or NULL. */
const struct sbx_step *sbx_timeline_standing_undo(const struct sbx_steps *lines);
/* The line of that call. Fails with "usage", and says which there are, if there is none. */
SBX_MUST_CHECK const struct sbx_step *sbx_timeline_find(const struct sbx_steps *lines,
                                                        const char *number, struct sbx_error *err);
