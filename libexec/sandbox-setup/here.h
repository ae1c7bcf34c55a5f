/* The current folder, which may or may not be a project. */
#pragma once

#include "policy/resolve.h"

/* The current folder if a sandbox could run on it, or else NULL. The caller frees it. */
SBX_MUST_CHECK char *here_project(void);

/* The policy that a run would get here. `harness` may be NULL. */
SBX_MUST_CHECK int here_policy(const char *harness, struct sbx_resolution *resolution,
                               struct sbx_error *err);

/* Takes this project, and all that any sandbox may write, out of PATH. */
void here_distrust(void);
