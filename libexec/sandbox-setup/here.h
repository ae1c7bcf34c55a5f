/* The current folder, which may or may not be a project. */
#pragma once

#include "bring/bring.h"
#include "policy/flags.h"

/* The current folder if a sandbox could run on it, or else NULL. The caller frees it. */
SBX_MUST_CHECK char *here_project(void);

/* The policy that a run would get here. `harness` may be NULL. */
SBX_MUST_CHECK int here_policy(const char *harness, struct sbx_resolution *resolution,
                               struct sbx_error *err);

/* What to ask sbx-bring about a run here. `harness` and `flags` may be NULL. */
SBX_MUST_CHECK int here_bring_request(const char *harness, const struct sbx_policy_flags *flags,
                                      struct sbx_bring_request *request, struct sbx_error *err);
void print_left_behind(FILE *stream, const struct sbx_packing_list *list);

/* Takes this project, and all that any sandbox may write, out of PATH. */
void here_distrust(void);
