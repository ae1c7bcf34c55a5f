/* This machine's side of an errand about one sandbox. */
#pragma once

#include "errand.h"

struct visit {
	struct sbx_record record;
	struct errand errand;
	struct trees trees;
	struct link link;
	int turn;
	struct sbx_buffer unfed; /* see logs_take() */
};

#define NO_VISIT                                                                                   \
	{                                                                                          \
		.link = NO_LINK, .turn = -1                                                        \
	}
void visit_release(struct visit *visit);

/* Loads the record, and lists the parts that are in the sandbox's folder. */
SBX_MUST_CHECK int visit_plan(struct visit *visit, const char *sandbox, struct sbx_error *err);
/* Adds parts for the sources of `mounts`, and gives each its name on the target. */
void visit_add_mounts(struct visit *visit, struct sbx_mounts *mounts);
/* Opens the link, and sends the errand. `reading` may be NULL if none comes back. */
SBX_MUST_CHECK int visit_begin(struct visit *visit, enum errand_verb verb, struct reading *reading,
                               struct sbx_error *err);
/* Takes a FRAME_LOG or a FRAME_RECORD. */
SBX_MUST_CHECK int visit_take_news(struct visit *visit, const struct frame *frame,
                                   struct sbx_error *err);
/* Takes those, up to the reading that says whether the sandbox runs. */
SBX_MUST_CHECK int visit_catch_up(struct visit *visit, struct reading *reading,
                                  struct sbx_error *err);
/*
 * Waits until nobody else is reaching the sandbox, gathering its work or removing it. Its own lock
 * would not do: that tells commands that it runs, and that its record is up to date.
 */
SBX_MUST_CHECK int visit_take_turn(struct visit *visit, const char *sandbox, struct sbx_error *err);

/* stand_in.c */

struct post {
	int lock, door;
	int connection; /* of the first session, or -1 */
};

/* Closes `post`. Returns once the sandbox has stopped and its work is here, or the link is lost. */
SBX_MUST_CHECK int stand_in(struct visit *visit, struct post post, struct terms *terms,
                            struct sbx_error *err);

/* The verbs. */
int run_choose(const void *request, void *reply, struct sbx_error *err);
int run_run(const void *request, void *reply, struct sbx_error *err);
int run_rejoin(const void *request, void *reply, struct sbx_error *err);
int run_fetch(const void *request, void *reply, struct sbx_error *err);
int run_changes(const void *request, void *reply, struct sbx_error *err);
int run_remove(const void *request, void *reply, struct sbx_error *err);
