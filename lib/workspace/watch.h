/* What sbx-watchd is asked, and what it reports. */
#pragma once

#include "stage/stage.h"

/* Paths are absolute and resolved. */
struct sbx_watch_request {
	struct sbx_strings trees;   /* folders, with all below them */
	struct sbx_strings gitdirs; /* of which only refs, HEAD and the index count */
	struct sbx_strings ways;    /* where a cover lies, and the folders on the way to it */
	struct sbx_strings urgent;  /* globs for changes that must not wait for a batch */
	struct sbx_strings notable; /* globs for files to name one by one */
	int64_t since_ms;           /* what has changed since then is reported first */
};
SBX_SHAPED(sbx_watch_request)

struct sbx_watch_report {
	struct sbx_strings replaced; /* a cover at or below one of these may be gone */
	struct sbx_strings changed;  /* made or written; a folder stands for all below it */
	struct sbx_strings notable;
	bool git;
	char *trouble; /* a sentence on what is not watched */
};
SBX_SHAPED(sbx_watch_report)

/* Lines of sbx_watch_request -> lines of sbx_watch_report. Those after the first add `ways`. */
extern const struct sbx_call sbx_watch;
