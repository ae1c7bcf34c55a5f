/* What is stored about a sandbox, and where. */
#pragma once

#include "policy/resolve.h"

/* A path in the sandbox's own folder, or in the one that a project's sandboxes share. */
SBX_NEVER_NULL char *sbx_sandbox_path(const char *sandbox, const char *name);
SBX_NEVER_NULL char *sbx_project_path(const char *project, const char *name);
