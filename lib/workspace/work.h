/* A change to a project, named by the states before and after it. */
#pragma once

#include "json/shape.h"

/* Two states of something, by their ids. Undo leads from `after` back to `before`. */
struct sbx_interval {
	char *before, *after;
};
SBX_SHAPED(sbx_interval)

/* A change to the project, as its working tree and its repository saw it. */
struct sbx_work {
	struct sbx_interval tree, git;
};
SBX_SHAPED(sbx_work)

static inline bool sbx_interval_differs(const struct sbx_interval *interval)
{
	return interval->before && interval->after && !sbx_equal(interval->before, interval->after);
}

static inline bool sbx_work_any(const struct sbx_work *work)
{
	return sbx_interval_differs(&work->tree) || sbx_interval_differs(&work->git);
}
