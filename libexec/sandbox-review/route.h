/* What going back to a step takes back, and what it has to leave. It changes nothing. */
#pragma once

#include "record/timeline.h"

/* It borrows its ids from the lines that it was made from. Paths are sorted. */
struct route {
	struct sbx_moment from, to;
	/* Changed on the way by calls that stay, or between calls: alone, or with calls that go. */
	struct sbx_strings earlier, earlier_too;
	struct sbx_strings between, between_too;
	/* At that step these could run code on the host, and no run began with them so. */
	struct sbx_strings on_open, of_git;
};

SBX_MUST_CHECK int route_find(struct route *route, const struct sbx_record *record,
                              const struct sbx_steps *lines, int64_t number, struct sbx_error *err);
void route_release(struct route *route);

/* dangers.c: fills in `on_open` and `of_git`. `start` is the line that the step's run began with.
 */
SBX_MUST_CHECK int route_find_dangers(struct route *route, const struct sbx_store *store,
                                      const char *project, const struct sbx_step *start,
                                      struct sbx_error *err);
