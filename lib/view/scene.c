#include "view/scene.h"

#include <search.h>

static int compare(const void *a, const void *b)
{
	return strcmp(((const struct spot *)a)->path, ((const struct spot *)b)->path);
}

struct spot *sbx_scene_at(const struct scene *scene, const char *path)
{
	struct spot **found = tfind(&(struct spot){ (char *)path }, &scene->by_path, compare);

	return found && (*found)->kind != SPOT_VOID ? *found : NULL;
}

struct spot *sbx_scene_put(struct scene *scene, const char *path, enum spot_kind kind,
                           struct cause cause)
{
	struct spot *old = sbx_scene_at(scene, path);

	if (old && old->cause.rank >= cause.rank)
		return NULL;
	if (old)
		old->kind = SPOT_VOID;

	struct spot *spot = sbx_alloc(sizeof(*spot));

	*spot = (struct spot){ sbx_strdup(path), kind, cause };
	*SBX_PUSH(&scene->spots) = spot;

	struct spot **slot = tsearch(spot, &scene->by_path, compare);

	if (!slot)
		sbx_bug("out of memory");
	return *slot = spot;
}

void sbx_scene_put_links(struct scene *scene, const struct sbx_route *route, struct cause cause)
{
	for (size_t i = 0; i < route->links.count; i++) {
		struct spot *spot = sbx_scene_put(scene, route->links.items[i], SPOT_LINK, cause);

		if (spot)
			spot->link = sbx_strdup(route->texts.items[i]);
	}
}

/* There is always a spot at the root. */
struct spot *sbx_scene_above(const struct scene *scene, const char *path)
{
	SBX_AUTO_FREE char *folder = sbx_strdup(path);
	struct spot *spot = NULL;

	for (char *slash; !spot && (slash = strrchr(folder, '/')) && slash > folder;) {
		*slash = '\0';
		spot = sbx_scene_at(scene, folder);
	}
	return spot ? spot : scene->spots.items[0];
}

struct spot *sbx_scene_cover(const struct scene *scene, const char *path)
{
	struct spot *spot = sbx_scene_at(scene, path);

	return spot ? spot : sbx_scene_above(scene, path);
}

struct spot *sbx_scene_follow(const struct scene *scene, const struct sbx_route *route,
                              const char **path)
{
	SBX_EACH(link, &route->links) {
		struct spot *spot = sbx_scene_cover(scene, *link);

		*path = *link;
		if (!shows_host(spot) && spot->kind != SPOT_LINK)
			return spot;
	}
	*path = route->end;
	return sbx_scene_cover(scene, route->end);
}

static void leave_alone(SBX_UNUSED void *spot)
{
}

void sbx_scene_release(struct scene *scene)
{
	tdestroy(scene->by_path, leave_alone);
	SBX_EACH(spot, &scene->spots) {
		free((*spot)->path);
		free((*spot)->link);
		free(*spot);
	}
	free(scene->spots.items);
	free(scene->pnpm_store);
	sbx_strings_release(&scene->writable);
	sbx_strings_release(&scene->vetted);
	sbx_strings_release(&scene->roots);
}
