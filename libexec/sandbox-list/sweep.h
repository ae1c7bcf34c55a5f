/* Clearing away what no sandbox needs. */
#pragma once

#include "base/error.h"
#include "base/list.h"

struct sweep {
	bool dry_run;
	const struct sbx_strings *gone; /* sandboxes that a dry run takes for deleted */
	int64_t unused_since_ms;        /* a project that was used later keeps its data */
	bool compact;                   /* the snapshot stores that stay */
};

/* Adds the path of each thing that it removes to *cleared. */
SBX_MUST_CHECK int sweep_state(const struct sweep *sweep, struct sbx_strings *cleared,
                               struct sbx_error *err);
