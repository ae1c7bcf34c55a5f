/* YAML files that people write. */
#pragma once

#include "json/shape.h"

/*
 * Fills *value as sbx_shape_decode() does, with strings taken as they are written. An error gives
 * the file, the line, the key's path and the reason. If the file is missing, err->number is ENOENT.
 */
SBX_MUST_CHECK int sbx_yaml_load(const char *path, const struct sbx_shape *shape, void *value,
                                 struct sbx_error *err);
