/* A struct kept in a file, under a format version so that a later release can tell what it is. */
#pragma once

#include "base/file.h"
#include "json/shape.h"

struct sbx_stored {
	const struct sbx_shape *shape;
	int format;
};

/* If the file is missing, err->number is ENOENT. */
SBX_MUST_CHECK int sbx_stored_load(const struct sbx_stored *kind, const char *path, void *value,
                                   struct sbx_error *err);
/* The same for a file that has been read. */
SBX_MUST_CHECK int sbx_stored_parse(const struct sbx_stored *kind, const char *path,
                                    const struct sbx_buffer *text, void *value,
                                    struct sbx_error *err);
SBX_MUST_CHECK int sbx_stored_save(const struct sbx_stored *kind, const char *path,
                                   const void *value, enum sbx_durability durability,
                                   struct sbx_error *err);
