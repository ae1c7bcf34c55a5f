/* Choosing to go back into a sandbox that exists, instead of making another. */
#pragma once

#include "record/record.h"

/* Adds each flag, as typed, that `wanted` has and `existing` has not. */
void recipe_missing_flags(const struct sbx_recipe *wanted, const struct sbx_recipe *existing,
                          struct sbx_strings *flags);

/* Offers the folder's latest sandbox of the same harness. Sets *name if the user takes it. */
SBX_MUST_CHECK int offer_to_resume(const struct sbx_recipe *wanted, char **name,
                                   struct sbx_error *err);
