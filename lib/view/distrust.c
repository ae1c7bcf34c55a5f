/* Where a sandbox, this one or an earlier one, could have written. */
#include "base/path.h"
#include "record/record.h"
#include "view/scene.h"

static bool was_project(struct scene *scene, const char *folder)
{
	if (sbx_catalog_is_shared(scene->catalog, folder) ||
	    sbx_strings_has(&scene->vetted, folder))
		return false;

	SBX_AUTO_FREE char *state = sbx_project_path(folder, "");
	SBX_AUTO_FREE char *parent = sbx_path_parent(folder);
	bool was = access(state, F_OK) == 0 || was_project(scene, parent);

	sbx_strings_add(was ? &scene->writable : &scene->vetted, folder);
	return was;
}

bool sbx_scene_distrusts(struct scene *scene, const char *path)
{
	return sbx_path_holder(&scene->writable, path) || was_project(scene, path);
}

const char *sbx_scene_planted_link(struct scene *scene, const struct sbx_route *route)
{
	SBX_EACH(link, &route->links) {
		SBX_AUTO_FREE char *folder = sbx_path_parent(*link);

		if (sbx_scene_distrusts(scene, folder))
			return *link;
	}
	return NULL;
}
