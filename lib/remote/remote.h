/*
 * sbx-remote, for a sandbox whose supervisor runs on another machine, its target. Here the stage
 * stands in for that supervisor: it holds the lock, answers on the control socket, and keeps the
 * logs and the copy up to date. So commands treat such a sandbox like any other.
 */
#pragma once

#include "stage/stage.h"
#include "workspace/work.h"

/* In the sandbox's folder: which of its files the other machine has as they are. */
#define SBX_REMOTE_STAMPS "stamps"

struct sbx_remote_choice {
	char *runtime;
	struct sbx_strings targets;
	char *program; /* that a target must have, or NULL */
	char *install; /* the command that installs it */
};
SBX_SHAPED(sbx_remote_choice)

struct sbx_remote_chosen {
	char *target;
	struct sbx_strings notices; /* why others were passed over */
};
SBX_SHAPED(sbx_remote_chosen)

struct sbx_remote_sandbox {
	char *name;
};
SBX_SHAPED(sbx_remote_sandbox)

/* sbx_remote_choice -> sbx_remote_chosen, the least busy. ssh may ask the user things. */
extern const struct sbx_call sbx_remote_choose;

struct sbx_remote_span {
	char *name;
	struct sbx_interval tree;
	bool patch;
};
SBX_SHAPED(sbx_remote_span)

/* sbx_remote_span -> sbx_diff. The checkpoints of a timeline stay on the target. */
extern const struct sbx_call sbx_remote_changes;

/* These take an sbx_remote_sandbox, and reply with it. */

/* Takes up a live sandbox that nobody stands in for, or gathers its work if it has stopped. */
extern const struct sbx_call sbx_remote_rejoin;
/* Brings the copy up to date. The caller holds the lock of sbx_copy_open(). */
extern const struct sbx_call sbx_remote_fetch;
/* Removes all that the target has of it. If that cannot be done, it says so and succeeds. */
extern const struct sbx_call sbx_remote_remove;

SBX_MUST_CHECK int sbx_remote_call(const struct sbx_call *call, const char *sandbox,
                                   struct sbx_error *err);

/* What sbx-supervise becomes, once it has made the copy. Its request is an sbx_launch. */
extern const struct sbx_call sbx_remote_run;

enum {
	SBX_REMOTE_CONNECTION_FD = 3, /* of the first session */
	SBX_REMOTE_LOCK_FD,
	SBX_REMOTE_DOOR_FD,
};
