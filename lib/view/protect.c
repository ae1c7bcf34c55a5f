/* What decides the next run must be out of this one's reach, wherever it lies. */
#include "base/file.h"
#include "base/path.h"
#include "base/places.h"
#include "view/scene.h"

static const struct cause ours = { RANK_PROTECTED, "our own programs and settings" };

static void add_place(struct routes *routes, enum sbx_place place, const char *name)
{
	SBX_AUTO_FREE char *path = sbx_place(place, name);

	sbx_route_trace(path, SBX_PUSH(routes));
}

static void list_ours(const struct scene *scene, struct routes *routes)
{
	SBX_AUTO_FREE char *config = sbx_place(SBX_PLACE_CONFIG, "");
	SBX_AUTO_FREE char *rules = sbx_path_join(scene->request->project, ".sandbox/rules");
	SBX_AUTO(sbx_strings) paths = { 0 };

	add_place(routes, SBX_PLACE_STATE, "");
	add_place(routes, SBX_PLACE_CONFIG, "");
	/* Dotfile managers fill it with links. */
	if (routes->items[routes->count - 1].exists) {
		sbx_route_expand(config, "*", routes);
		sbx_route_expand(config, "*/*", routes);
	}
	add_place(routes, SBX_PLACE_ADMIN, "");
	add_place(routes, SBX_PLACE_PREFIX, "bin/sandbox");
	add_place(routes, SBX_PLACE_LIBEXEC, "");
	add_place(routes, SBX_PLACE_PACKS, "");
	sbx_strings_split(&paths, getenv("SANDBOX_HELPER_PATH"), ':');
	sbx_strings_add_all(&paths, &scene->request->policy->admin.helpers);
	sbx_strings_add_all(&paths, &scene->request->policy->sources);
	if (access(rules, F_OK) == 0)
		sbx_strings_add(&paths, rules);
	SBX_EACH(path, &paths)
		if (**path == '/')
			sbx_route_trace(*path, SBX_PUSH(routes));
}

static bool is_writable(const struct scene *scene, const char *path)
{
	return sbx_scene_cover(scene, path)->kind == SPOT_WRITABLE;
}

static int make_read_only(struct scene *scene, const struct sbx_route *route, struct sbx_error *err)
{
	const char *path = route->end;

	if (sbx_path_within(scene->request->project, path))
		return sbx_fail(err, "bad_project", "the project lies in %s, which holds %s", path,
		                ours.key);
	SBX_EACH(spot, &scene->spots)
		if ((*spot)->kind == SPOT_WRITABLE && sbx_path_within((*spot)->path, path)) {
			(*spot)->kind = SPOT_READ_ONLY;
			(*spot)->cause.key = ours.key;
			(*spot)->cause.rule = NULL;
		}
	if (!is_writable(scene, path))
		return 0;
	/* A mount needs something to lie on, and nothing of ours is made in the project. */
	if (!route->exists && sbx_path_within(path, scene->request->project))
		return 0;
	if (!route->exists && !scene->only_looking && sbx_folder_make(path, err) < 0)
		return err->number == EACCES || err->number == EROFS ? 0 : -1;
	sbx_scene_put(scene, path, SPOT_READ_ONLY, ours);
	return 0;
}

/* No mount can lie on a link, so one that the sandbox could replace ends the run. */
static int check_links(const struct scene *scene, const struct sbx_route *route,
                       struct sbx_error *err)
{
	SBX_EACH(link, &route->links) {
		if (!is_writable(scene, *link))
			continue;
		sbx_fail(err, "unprotected",
		         "the sandbox could replace the link %s, which leads to %s", *link,
		         ours.key);
		return sbx_hint(err, "use %s itself, or grant a narrower folder", route->end);
	}
	return 0;
}

int sbx_scene_protect(struct scene *scene, struct sbx_error *err)
{
	SBX_AUTO(routes) routes = { 0 };

	list_ours(scene, &routes);
	SBX_EACH(route, &routes)
		if (make_read_only(scene, route, err) < 0)
			return -1;
	SBX_EACH(route, &routes)
		if (check_links(scene, route, err) < 0)
			return -1;
	return 0;
}
