#include "base/sorted.h"

static int compare(const void *key, const void *item)
{
	return strcmp(key, *(char *const *)item);
}

bool sbx_sorted_has(const struct sbx_strings *paths, const char *path)
{
	return SBX_SEARCH(paths, path, compare);
}

bool sbx_sorted_covers(const struct sbx_strings *paths, const char *path)
{
	SBX_AUTO_FREE char *above = sbx_strdup(path);

	while (!sbx_sorted_has(paths, above)) {
		char *slash = strrchr(above, '/');

		if (!slash)
			return false;
		*slash = '\0';
	}
	return true;
}
