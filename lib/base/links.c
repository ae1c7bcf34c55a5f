#include "base/file.h"

#include "base/path.h"

#include <limits.h>

#define MAX_LINKS 40

/* Walks as the kernel would, since realpath() does not tell where it has been. */
bool sbx_path_leads_through(const char *path, const char *folder)
{
	SBX_AUTO_FREE char *here = sbx_strdup("/");
	SBX_AUTO_FREE char *ahead = sbx_format("%s", path);
	char target[PATH_MAX], *rest = ahead;

	for (int links = 0; rest && links < MAX_LINKS;) {
		const char *name = strsep(&rest, "/");

		if (!*name || sbx_equal(name, "."))
			continue;

		bool up = sbx_equal(name, "..");
		SBX_AUTO_FREE char *next = up ? sbx_path_parent(here) : sbx_path_join(here, name);

		if (!up && sbx_path_within(here, folder))
			return true;

		ssize_t length = readlink(next, target, sizeof(target));

		if (length <= 0) {
			sbx_replace(&here, SBX_TAKE(next));
			continue;
		}
		if (*target == '/')
			sbx_replace(&here, sbx_strdup("/"));
		sbx_replace(&ahead, sbx_format("%.*s/%s", (int)length, target, rest ? rest : ""));
		rest = ahead;
		links++;
	}
	return rest != NULL;
}
