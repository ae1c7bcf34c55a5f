#pragma once

#include "state.h"

/*
 * Carries what a sandbox did in its private directory to the user's repository, keeping what the
 * user did meanwhile. `masked` has an index entry for each path that must not change.
 */
SBX_MUST_CHECK int carry_out(const struct repo *repo, const char *bundle,
                             const struct state *masked, struct sbx_error *err);
