#pragma once

#include "intake.h"

enum carry_scope {
	CARRY_AGREED, /* passes over conflicts in silence */
	CARRY_ALL,    /* keeps a ref that conflicts under another name, and says so */
	CARRY_TAGS,   /* the same, and every ref but a tag conflicts */
};

/*
 * Carries what a sandbox did in its private directory to the user's repository, keeping what the
 * user did meanwhile. `masked` has an index entry for each path that must not change.
 * Git inside skips the paths in `read_only`, and the user's must not.
 * Unless it is NULL, *made gets the changes that the user's repository underwent.
 */
SBX_MUST_CHECK int carry_out(const struct repo *repo, const struct intake *intake,
                             const struct state *masked, const struct sbx_strings *read_only,
                             enum carry_scope scope, struct changes *made, struct sbx_error *err);
