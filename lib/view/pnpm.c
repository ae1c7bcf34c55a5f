/*
 * pnpm notes its store's path in node_modules, and installs everything again if that changes. So
 * the project's own store lies inside where the host has the user's.
 */
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "view/scene.h"

#define SETTINGS_MAX_BYTES SBX_MIB
#define SETTINGS_INSIDE ".config/pnpm/rc"

static char *below_variable(const struct scene *scene, const char *variable, const char *otherwise,
                            const char *name)
{
	const char *folder = getenv(variable);

	return folder && *folder == '/'
	               ? sbx_path_join(folder, name)
	               : sbx_format("%s/%s/%s", scene->catalog->home, otherwise, name);
}

/* The value on the line that starts with `key`, in INI or YAML; or NULL. It takes `path`. */
static char *read_setting(char *path, const char *key)
{
	SBX_AUTO_FREE char *file = path;
	SBX_AUTO(sbx_buffer) text = { 0 };
	SBX_AUTO(sbx_strings) lines = { 0 };
	struct sbx_error none;

	if (sbx_file_read(AT_FDCWD, file, SETTINGS_MAX_BYTES, &text, &none) == 0)
		sbx_strings_split(&lines, text.data, '\n');
	SBX_EACH(line, &lines) {
		const char *value = sbx_after(*line, key);
		size_t skipped = value ? strspn(value, " =:\"'") : 0;

		if (skipped)
			return sbx_strndup(value + skipped, strcspn(value + skipped, "\"'\r"));
	}
	return NULL;
}

static char *chosen_store(const struct scene *scene)
{
	const char *home = scene->catalog->home, *config = "XDG_CONFIG_HOME";
	SBX_AUTO_FREE char *written =
		sbx_strdup(getenv("pnpm_config_store_dir") ?: getenv("npm_config_store_dir"));

	written = written
	                  ?: read_setting(
				     below_variable(scene, config, ".config", "pnpm/config.yaml"),
				     "storeDir");
	written = written ?: read_setting(sbx_path_join(home, ".npmrc"), "store-dir");
	written = written
	                  ?: read_setting(below_variable(scene, config, ".config", "pnpm/rc"),
	                                  "store-dir");
	if (written && sbx_after(written, "~/"))
		return sbx_path_join(home, written + strlen("~/"));
	return written && *written == '/' ? SBX_TAKE(written) : NULL;
}

/* Away from the home's file system, pnpm takes the highest folder that it can write there. */
static char *usual_store(const struct scene *scene)
{
	SBX_AUTO_FREE char *folder = sbx_strdup(scene->request->project);
	struct stat home, project, status;
	char *store = NULL;

	if (stat(scene->catalog->home, &home) < 0 || stat(folder, &project) < 0 ||
	    home.st_dev == project.st_dev)
		return getenv("PNPM_HOME") ? sbx_path_join(getenv("PNPM_HOME"), "store")
		                           : below_variable(scene, "XDG_DATA_HOME", ".local/share",
		                                            "pnpm/store");
	while (folder[1]) {
		sbx_replace(&folder, sbx_path_parent(folder));
		if (stat(folder, &status) == 0 && status.st_dev == project.st_dev &&
		    access(folder, W_OK) == 0)
			sbx_replace(&store, sbx_path_join(folder, ".pnpm-store"));
	}
	return store;
}

/* Makes a toolchain's folder the sandbox's own, and shows each of the host's entries in it. */
static bool unfold(struct scene *scene, struct spot *folder)
{
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error unreadable;

	if (sbx_folder_list(AT_FDCWD, folder->path, &names, &unreadable) < 0)
		return false;
	folder->kind = SPOT_OWN;
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *path = sbx_path_join(folder->path, *name);
		SBX_AUTO(sbx_route) route = { 0 };

		sbx_route_trace(path, &route);

		enum spot_kind kind = route.links.count ? SPOT_LINK : SPOT_READ_ONLY;
		struct spot *spot = sbx_scene_put(scene, path, kind, folder->cause);

		if (spot && kind == SPOT_LINK)
			spot->link = sbx_strdup(route.texts.items[0]);
	}
	return true;
}

/* A mount needs its point, and none is made in a folder of the host's. */
static bool make_room(struct scene *scene, const char *store)
{
	SBX_AUTO_FREE char *parent = sbx_path_parent(store);
	struct spot *cover = sbx_scene_cover(scene, store);
	SBX_AUTO(sbx_route) route = { 0 };

	if (*store != '/' || !sbx_path_is_plain(store + 1) || sbx_scene_at(scene, store) ||
	    sbx_catalog_is_shared(scene->catalog, store) ||
	    sbx_path_within(scene->request->project, store))
		return false;
	if (cover->kind != SPOT_READ_ONLY)
		return cover->kind == SPOT_OWN;
	sbx_route_trace(store, &route);
	return !route.links.count &&
	       (route.exists || (cover->cause.rank == RANK_FOUND &&
	                         sbx_equal(cover->path, parent) && unfold(scene, cover)));
}

void sbx_scene_add_pnpm_store(struct scene *scene)
{
	SBX_AUTO_FREE char *program = sbx_program_find("pnpm", scene->request->search_path);
	SBX_AUTO_FREE char *store = program ? chosen_store(scene) ?: usual_store(scene) : NULL;

	if (!program)
		return;
	if (!store || !make_room(scene, store)) {
		scene->pnpm_store = sbx_path_join(scene->catalog->home, ".cache/" SBX_PNPM_STORE);
		return;
	}

	bool was_shown = shows_host(sbx_scene_cover(scene, store));

	sbx_scene_put(scene, store, SPOT_OWN, (struct cause){ RANK_GUARDED, SBX_PNPM_STORE });
	/* The programs that pnpm has installed for the user lie there. */
	if (was_shown)
		sbx_scene_find(scene, store, "v*/links", "toolchain");
	scene->pnpm_store = SBX_TAKE(store);
}

/*
 * Left to itself, pnpm finds that no hard link reaches the project, and makes a store in it. Before
 * version 11 it shares its variables with npm, which warns of this one, so that gets a file.
 */
void sbx_scene_name_pnpm_store(const struct scene *scene)
{
	SBX_AUTO_FREE char *settings = sbx_path_join(scene->catalog->home, SETTINGS_INSIDE);

	sbx_variables_set(&scene->view->environment, "pnpm_config_store_dir", scene->pnpm_store);
	if (sbx_scene_cover(scene, settings)->kind == SPOT_OWN)
		sbx_mounts_add(&scene->view->mounts, SBX_MOUNT_TEXT, settings, NULL)->text =
			sbx_format("store-dir=%s\n", scene->pnpm_store);
}
