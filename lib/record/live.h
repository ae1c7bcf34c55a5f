/*
 * Which sandboxes have which folders mounted. Two on one folder would each take the other's work
 * for their own, and undo it.
 */
#pragma once

#include "base/error.h"
#include "base/list.h"

/*
 * Enters `sandbox` as the one that has `project`. If another has that folder, one above it or one
 * below it, this fails with "folder_in_use" and gives its name to *other, which the caller frees.
 */
SBX_MUST_CHECK int sbx_live_claim(const char *sandbox, const char *project, char **other,
                                  struct sbx_error *err);
/* Adds the names of those that have one, whether they still run or were killed. */
SBX_MUST_CHECK int sbx_live_list(struct sbx_strings *names, struct sbx_error *err);
void sbx_live_release(const char *sandbox);
/* Returns a lock that keeps every sandbox from claiming a folder, and so from starting. */
SBX_MUST_CHECK int sbx_live_lock(struct sbx_error *err);
