/* Getting a credential's value on the host, from nothing that a sandbox could have changed. */
#pragma once

#include "policy/source.h"

/* The sandbox that is about to start. */
struct reach {
	const char *project;
	const struct sbx_policy *policy;
};

/* Sets *value, to NULL if the source has none. The caller frees it. */
SBX_MUST_CHECK int source_fetch(const struct sbx_value_source *source, const struct reach *reach,
                                char **value, struct sbx_error *err);
/* Fails if this sandbox could read the file, or any could have written it. */
SBX_MUST_CHECK int source_check_file(const char *path, const struct reach *reach,
                                     struct sbx_error *err);
/* The path of a program that no sandbox could have written, or NULL. `reach` may be NULL. */
SBX_MUST_CHECK char *source_find_program(const struct sbx_strings *argv, const struct reach *reach,
                                         struct sbx_error *err);
