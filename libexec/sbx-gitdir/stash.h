/* The stash, as the list of lines that state.h describes. An empty one is NULL. */
#pragma once

#include "state.h"

/* `present` with the entries that came and went between `from` and `to`. The caller frees it. */
SBX_MUST_CHECK char *stash_merge(const char *present, const char *from, const char *to);
/* The entries of `stash` that `other` lacks. The caller frees it. */
SBX_MUST_CHECK char *stash_without(const char *stash, const char *other);
/* Adds the id that a ref or HEAD comes to have, or those of the entries that the stash gains. */
void list_arrivals(enum part part, const char *from, const char *to, struct sbx_strings *ids);

SBX_MUST_CHECK int stash_write(const struct repo *repo, const char *present, const char *wanted,
                               struct sbx_error *err);
