/* What shows without being granted: the system, and the parts of toolchains. */
#include "base/file.h"
#include "base/path.h"
#include "glob/glob.h"
#include "view/scene.h"

bool sbx_scene_may_find(struct scene *scene, const struct sbx_route *route)
{
	static const char *const kernel_folders[] = { "/proc", "/sys", "/dev" };

	for (size_t i = 0; i < SBX_COUNT(kernel_folders); i++)
		if (sbx_path_within(route->end, kernel_folders[i]))
			return false;
	SBX_EACH(link, &route->links)
		if (sbx_path_holder(&scene->catalog->secrets, *link))
			return false;
	return route->exists && !sbx_path_holder(&scene->catalog->secrets, route->end) &&
	       !sbx_scene_planted_link(scene, route);
}

static void expand(const struct scene *scene, const char *folder, const char *glob,
                   struct routes *routes)
{
	const char *in_home = sbx_after(glob, "~/");

	sbx_route_expand(in_home ? scene->catalog->home : folder, in_home ? in_home : glob, routes);
}

void sbx_scene_find(struct scene *scene, const char *folder, const char *glob, const char *key)
{
	SBX_AUTO(routes) routes = { 0 };
	struct cause cause = { RANK_FOUND, key };

	expand(scene, folder, glob, &routes);
	SBX_EACH(route, &routes) {
		bool is_system = sbx_equal(route->end, "/usr");

		if (!sbx_scene_may_find(scene, route) ||
		    (!is_system && sbx_catalog_is_shared(scene->catalog, route->end)))
			continue;
		sbx_scene_put_links(scene, route, cause);
		sbx_scene_put(scene, route->end, SPOT_READ_ONLY, cause);
	}
}

void sbx_scene_guard(struct scene *scene, const char *folder, const char *glob)
{
	SBX_AUTO(routes) routes = { 0 };
	struct cause cause = { RANK_GUARDED, "toolchain credentials" };

	expand(scene, folder, glob, &routes);
	SBX_EACH(route, &routes)
		if (route->exists && !sbx_scene_planted_link(scene, route))
			sbx_scene_put(scene, route->end, SPOT_HIDDEN, cause);
}

static int add_etc(struct scene *scene, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	if (sbx_folder_list(AT_FDCWD, "/etc", &names, err) < 0)
		return -1;

	struct sbx_globs *wanted = sbx_globs_new(&scene->catalog->etc);

	SBX_EACH(name, &names)
		if (sbx_globs_match(wanted, *name) >= 0)
			sbx_scene_find(scene, "/etc", *name, "system");
	sbx_globs_free(wanted);
	return 0;
}

int sbx_scene_add_system(struct scene *scene, struct sbx_error *err)
{
	SBX_EACH(path, &scene->catalog->system)
		sbx_scene_find(scene, "/", *path, "system");
	SBX_EACH(path, &scene->catalog->system_hide)
		sbx_scene_guard(scene, "/", *path);
	return add_etc(scene, err);
}
