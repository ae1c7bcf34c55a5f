/* Paths in the state folder, with its links resolved. The caller frees them. */
#pragma once

#include "base/error.h"
#include "base/list.h"

/* A path in the sandbox's own folder, or in the one that a project's sandboxes share. */
SBX_NEVER_NULL char *sbx_sandbox_path(const char *sandbox, const char *name);
SBX_NEVER_NULL char *sbx_project_path(const char *project, const char *name);

/* The folder of a saved configuration; see record/saved.h. */
SBX_NEVER_NULL char *sbx_saved_path(const char *sandbox, const char *id);

/* Adds the name of each sandbox's folder, sorted. Its record may be damaged, or not there yet. */
SBX_MUST_CHECK int sbx_sandbox_names(struct sbx_strings *names, struct sbx_error *err);
