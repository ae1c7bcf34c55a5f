/* Searches in paths that sbx_strings_sort_unique() has sorted. */
#pragma once

#include "base/list.h"

bool sbx_sorted_has(const struct sbx_strings *paths, const char *path);
/* True if `path` is one of them, or lies below one. */
bool sbx_sorted_covers(const struct sbx_strings *paths, const char *path);
