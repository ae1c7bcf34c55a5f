/* Dated copies of a sandbox's recipe. They go by its name, and outlive it. */
#pragma once

#include "record/record.h"

#define SBX_SAVED_LATEST "latest"

/* Makes and returns the folder of a new copy. Its name is the id: the time in UTC. */
SBX_MUST_CHECK char *sbx_saved_begin(const char *sandbox, struct sbx_error *err);
/* Completes the copy. */
SBX_MUST_CHECK int sbx_saved_store(const char *sandbox, const char *id,
                                   const struct sbx_recipe *recipe, struct sbx_error *err);

/* Adds the ids of the complete copies, oldest first. */
SBX_MUST_CHECK int sbx_saved_list(const char *sandbox, struct sbx_strings *ids,
                                  struct sbx_error *err);
/* `id` may be SBX_SAVED_LATEST. */
SBX_MUST_CHECK int sbx_saved_load(const char *sandbox, const char *id, struct sbx_recipe *recipe,
                                  struct sbx_error *err);
