#include "base/file.h"
#include "base/places.h"
#include "stage/stage.h"

/* Any admin file counts, even one that cannot be read. */
static bool is_administered(void)
{
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_ADMIN, "admin.yaml");
	struct stat status;

	return lstat(path, &status) == 0 || errno != ENOENT;
}

char *sbx_stage_locate(const char *stage, struct sbx_error *err)
{
	SBX_AUTO_FREE char *name = sbx_format("sbx-%s", stage);
	SBX_AUTO_FREE char *ours = sbx_place(SBX_PLACE_LIBEXEC, name);
	const char *search_path = getenv("SANDBOX_HELPER_PATH");

	if (strchr(stage, '/') || access(ours, X_OK) < 0) {
		sbx_fail(err, "usage", "there is no stage called %s", stage);
		return NULL;
	}

	char *theirs =
		search_path && !is_administered() ? sbx_program_find(name, search_path) : NULL;

	return theirs ? theirs : SBX_TAKE(ours);
}
