#include "view/viewer.h"

#include "base/places.h"
#include "view/scene.h"

struct sbx_viewer {
	struct sbx_view view;
	struct scene scene;
	struct path_globs denied;
};

static void deny(struct sbx_viewer *viewer, const struct sbx_strings *globs, const char *objection)
{
	SBX_EACH(glob, globs)
		sbx_path_globs_add(&viewer->denied, "/", *glob,
		                   (struct cause){ RANK_DENIED, objection });
}

struct sbx_viewer *sbx_viewer_new(const struct sbx_view_request *request, struct sbx_error *err)
{
	struct sbx_viewer *viewer = sbx_alloc(sizeof(*viewer));
	SBX_AUTO_FREE char *state = sbx_place(SBX_PLACE_STATE, "");

	viewer->scene =
		(struct scene){ .request = request, .view = &viewer->view, .only_looking = true };
	if (sbx_scene_compose(&viewer->scene, err) < 0) {
		sbx_viewer_free(viewer);
		return NULL;
	}
	sbx_path_globs_add(&viewer->denied, state, "",
	                   (struct cause){ RANK_DENIED, "it leads into the state of sandboxes" });
	deny(viewer, &request->policy->admin.deny_read, "admin.deny_read hides it");
	deny(viewer, &request->policy->filesystem.deny_read, "filesystem.deny_read hides it");
	deny(viewer, &viewer->scene.catalog->secrets, "it leads into a folder of credentials");
	return viewer;
}

void sbx_viewer_free(struct sbx_viewer *viewer)
{
	if (!viewer)
		return;
	sbx_path_globs_release(&viewer->denied);
	sbx_scene_release(&viewer->scene);
	sbx_view_release(&viewer->view);
	free(viewer);
}

bool sbx_viewer_sees(const struct sbx_viewer *viewer, const char *path)
{
	SBX_AUTO(sbx_route) route = { 0 };

	sbx_route_trace(path, &route);
	return shows_host(sbx_scene_follow(&viewer->scene, &route, &path));
}

const char *sbx_viewer_vet_entry(struct sbx_viewer *viewer, const char *real)
{
	const struct path_glob *denial = sbx_path_globs_match(&viewer->denied, real);

	if (denial)
		return denial->cause.key;
	return sbx_catalog_is_shared(viewer->scene.catalog, real)
	               ? "it leads to a folder that holds much else"
	               : NULL;
}

static const char *denial_above(struct sbx_viewer *viewer, const char *path)
{
	const struct path_glob *denial = sbx_path_globs_cover(&viewer->denied, path);

	return denial ? denial->cause.key : NULL;
}

const char *sbx_viewer_vet(struct sbx_viewer *viewer, const char *path, char **real)
{
	SBX_AUTO(sbx_route) route = { 0 };

	sbx_route_trace(path, &route);
	sbx_replace(real, sbx_strdup(route.end));

	const char *objection = denial_above(viewer, route.end);

	SBX_EACH(link, &route.links)
		objection = objection ?: denial_above(viewer, *link);
	if (objection)
		return objection;
	if (!route.exists)
		return "it leads nowhere";
	if (sbx_scene_planted_link(&viewer->scene, &route))
		return "a sandbox could have made a link on the way to it";
	if (!sbx_scene_may_find(&viewer->scene, &route))
		return "it leads to the kernel's files";
	return sbx_viewer_vet_entry(viewer, route.end);
}

bool sbx_viewer_distrusts(struct sbx_viewer *viewer, const char *real)
{
	return sbx_scene_distrusts(&viewer->scene, real);
}
