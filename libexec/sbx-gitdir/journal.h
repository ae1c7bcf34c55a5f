/*
 * Every change to one of the user's repositories is a numbered step, written down before it is
 * made. State N is the moment after N steps; restoring is a step like any other.
 */
#pragma once

#include "state.h"

struct step {
	char *top;
	char *identity; /* of its git directory */
	char *purpose;  /* the same for the steps of one restore; NULL in `finish` */
	struct changes changes;
	struct {
		SBX_LIST(struct sbx_ref_move);
	} moves;
};
SBX_SHAPED(step)

/* The caller frees it. */
SBX_NEVER_NULL char *state_name(int64_t state);

int64_t journal_count(const struct site *site);
/* Completes a step that was interrupted, and gives the present state. */
SBX_MUST_CHECK int journal_settle(struct site *site, int64_t *state, struct sbx_error *err);
SBX_MUST_CHECK int journal_load(const struct site *site, int64_t number, struct step *step,
                                struct sbx_error *err);
/* Adds the moves of the steps after state `since` to a reply, and sets its states. */
SBX_MUST_CHECK int journal_report(struct site *site, int64_t since, struct sbx_carried *reply,
                                  struct sbx_error *err);
/* Gives the repository back the objects that a step left without a name. */
SBX_MUST_CHECK int journal_bring_back(const struct repo *repo, int64_t number,
                                      struct sbx_error *err);

/* Fills in a step that holds its changes. */
SBX_MUST_CHECK int step_describe(struct step *step, const struct repo *repo, struct sbx_error *err);
void step_report(const struct step *step, struct sbx_carried *reply);
/*
 * Describes a step, records it and makes its changes. `user` is the state that they start from.
 * On success, the step is left with those that were made.
 */
SBX_MUST_CHECK int step_take(struct step *step, const struct repo *repo, const struct state *user,
                             struct sbx_error *err);

/* Keeps a commit under refs/sandbox/, named after `origin`. The caller frees that name. */
SBX_NEVER_NULL char *keep_commit(struct changes *changes, const struct repo *repo,
                                 const struct state *user, const char *origin, const char *id);
