#pragma once

#include "state.h"

/* Each check takes a few runs of git. The files past this many count as not committed. */
#define COMMITTED_MAX_CHECKS 256

/* Returns 1 if what is at `path` in the working tree is in HEAD, or was ever committed there. */
SBX_MUST_CHECK int is_committed(const struct repo *repo, const char *path, struct sbx_error *err);

/* Remembers the refs that the project's repository begins a run with. `top` may be NULL. */
SBX_MUST_CHECK int note_beginning(const struct site *site, const char *top, struct sbx_error *err);
/* Adds those of the request's paths whose content a commit from before the last run holds. */
SBX_MUST_CHECK int list_committed(struct site *site, const struct sbx_gitdir_request *request,
                                  struct sbx_committed *reply, struct sbx_error *err);
