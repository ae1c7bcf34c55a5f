#include "record/saved.h"

#include "base/clock.h"
#include "base/path.h"
#include "json/stored.h"

static const struct sbx_stored stored = { &sbx_recipe_shape, .format = 1 };

static char *recipe_path(const char *sandbox, const char *id)
{
	SBX_AUTO_FREE char *folder = sbx_saved_path(sandbox, id);

	return sbx_path_join(folder, "recipe.json");
}

static char *id_for_now(void)
{
	int64_t now_ms = sbx_clock_ms(CLOCK_REALTIME);
	time_t seconds = now_ms / 1000;
	char date[32];

	strftime(date, sizeof(date), "%Y%m%dT%H%M%S", gmtime(&seconds));
	return sbx_format("%s.%03dZ", date, (int)(now_ms % 1000));
}

char *sbx_saved_begin(const char *sandbox, struct sbx_error *err)
{
	SBX_AUTO_FREE char *parent = sbx_saved_path(sandbox, "");

	if (sbx_folder_make(parent, err) < 0)
		return NULL;
	do {
		SBX_AUTO_FREE char *id = id_for_now();
		SBX_AUTO_FREE char *folder = sbx_path_join(parent, id);

		if (mkdir(folder, 0700) == 0)
			return SBX_TAKE(folder);
	} while (errno == EEXIST);
	sbx_fail_errno(err, "write in %s", parent);
	return NULL;
}

int sbx_saved_store(const char *sandbox, const char *id, const struct sbx_recipe *recipe,
                    struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = recipe_path(sandbox, id);

	return sbx_stored_save(&stored, path, recipe, SBX_DURABLE, err);
}

int sbx_saved_list(const char *sandbox, struct sbx_strings *ids, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_saved_path(sandbox, "");
	SBX_AUTO(sbx_strings) names = { 0 };

	if (sbx_name_check(sandbox, err) < 0 || sbx_folder_list(AT_FDCWD, folder, &names, err) < 0)
		return -1;
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *path = recipe_path(sandbox, *name);

		if (access(path, F_OK) == 0)
			sbx_strings_add(ids, *name);
	}
	return 0;
}

int sbx_saved_load(const char *sandbox, const char *id, struct sbx_recipe *recipe,
                   struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) ids = { 0 };

	if (sbx_saved_list(sandbox, &ids, err) < 0)
		return -1;
	if (ids.count && sbx_equal(id, SBX_SAVED_LATEST))
		id = ids.items[ids.count - 1];
	if (!sbx_strings_has(&ids, id)) {
		sbx_fail(err, "no_snapshot", "%s has no saved settings called %.100s", sandbox, id);
		return sbx_hint(err, "'sandbox config list' shows what there is");
	}

	SBX_AUTO_FREE char *path = recipe_path(sandbox, id);

	return sbx_stored_load(&stored, path, recipe, err);
}
