#include "base/state.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/path.h"
#include "base/places.h"

#include <limits.h>

/* Resolves as much of `path` as exists. */
static char *resolve(const char *path)
{
	char *real = realpath(path, NULL);

	if (real)
		return real;

	SBX_AUTO_FREE char *parent = sbx_path_parent(path);
	SBX_AUTO_FREE char *above = resolve(parent);

	return sbx_path_join(above, sbx_path_name(path));
}

/* Folders in it are mounted, which follows no link, and people do move it to a larger disk. */
static char *state_path(const char *kind, const char *owner, const char *name)
{
	static _Thread_local char state[PATH_MAX];

	if (!*state) {
		SBX_AUTO_FREE char *named = sbx_place(SBX_PLACE_STATE, "");
		SBX_AUTO_FREE char *real = resolve(named);

		snprintf(state, sizeof(state), "%s", real);
	}
	return sbx_format("%s/%s%s%s%s%s", state, kind, *owner ? "/" : "", owner, *name ? "/" : "",
	                  name);
}

char *sbx_sandbox_path(const char *sandbox, const char *name)
{
	return state_path("sandboxes", sandbox, name);
}

int sbx_sandbox_names(struct sbx_strings *names, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_sandbox_path("", "");

	return sbx_folder_list(AT_FDCWD, folder, names, err);
}

char *sbx_project_path(const char *project, const char *name)
{
	SBX_AUTO_FREE char *digest = sbx_digest_hex(project, strlen(project));

	digest[32] = '\0';
	return state_path("projects", digest, name);
}

char *sbx_saved_path(const char *sandbox, const char *id)
{
	return state_path("configs", sandbox, id);
}
