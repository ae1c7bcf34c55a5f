/* `sbx-snapshot follow`, which writes the timeline of a running sandbox. */
#pragma once

#include "timeline/timeline.h"
#include "workspace/gitdir.h"

struct sbx_follow_request {
	char *log;
	struct sbx_take_request take; /* without `since`, calls are logged and no change is */
	/* The run's first moment, unless it is in the log already. A copy has only its first. */
	char *tree, *git;
	bool begins_run;
	struct sbx_strings guarded;
	char *gitdir; /* the sandbox's private one, if there is any */
	/* On a live mount, the state of git is that of `sync`. A copy's is a snapshot of `gitdir`.
	 */
	struct sbx_gitdir_request sync;
	char *gitdir_notes;
};
SBX_SHAPED(sbx_follow_request)

struct sbx_follow_order {
	struct sbx_mark mark;
	struct sbx_strings masked; /* all that is hidden now, if more is than before */
	bool walks;                /* looks at everything, whatever inotify says */
};
SBX_SHAPED(sbx_follow_order)

struct sbx_followed {
	struct sbx_strings notices;
};
SBX_SHAPED(sbx_followed)

/* A line of sbx_follow_request, and then lines of sbx_follow_order -> lines of sbx_followed. */
extern const struct sbx_call sbx_snapshot_follow;
