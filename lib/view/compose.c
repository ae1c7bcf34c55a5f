/* From a request to a scene. */
#include "base/path.h"
#include "base/places.h"
#include "view/scene.h"

#define CACHES ".cache"

/* A grant may take the place of those that hold nothing of ours. */
static const struct {
	const char *path;
	enum spot_rank rank;
} scratch[] = {
	{ "/etc", RANK_GIVEN },
	{ "/run", RANK_GIVEN },
	{ "/tmp", RANK_GUARDED },
	{ "/var/tmp", RANK_GUARDED },
};

static void add_scratch(struct scene *scene)
{
	struct spot *old_run =
		sbx_scene_put(scene, "/var/run", SPOT_LINK, (struct cause){ RANK_FOUND, "system" });

	old_run->link = sbx_strdup("/run");
	for (size_t i = 0; i < SBX_COUNT(scratch); i++)
		sbx_scene_put(scene, scratch[i].path, SPOT_OWN,
		              (struct cause){ scratch[i].rank, "scratch" });
	SBX_EACH(path, &scene->catalog->scratch)
		sbx_scene_put(scene, *path, SPOT_OWN, (struct cause){ RANK_GUARDED, "scratch" });
}

static void add_givens(struct scene *scene)
{
	SBX_AUTO_FREE char *caches = sbx_path_join(scene->catalog->home, CACHES);
	const char *project = scene->request->project;

	sbx_scene_put(scene, "/", SPOT_OWN, (struct cause){ RANK_GIVEN });
	sbx_scene_put(scene, scene->catalog->home, SPOT_OWN, (struct cause){ RANK_GIVEN });
	sbx_scene_put(scene, project, SPOT_WRITABLE, (struct cause){ RANK_GIVEN, "project" });
	sbx_scene_put(scene, caches, SPOT_OWN, (struct cause){ RANK_GUARDED, "caches" });
	add_scratch(scene);
	sbx_strings_add(&scene->writable, project);
	*SBX_PUSH(&scene->writable) = sbx_place(SBX_PLACE_STATE, "");
}

/* Showing something takes no right away, and what shows already needs no mount. */
static bool is_needless(const struct spot *spot, const struct spot *above)
{
	if (spot->cause.rank == RANK_GIVEN || spot->kind == SPOT_HIDDEN || spot->kind == SPOT_OWN)
		return false;
	if (spot->cause.rank == RANK_FOUND && above->kind == SPOT_HIDDEN)
		return true;
	return spot->kind == SPOT_WRITABLE ? above->kind == SPOT_WRITABLE : shows_host(above);
}

static void withdraw_needless(struct scene *scene)
{
	SBX_EACH(spot, &scene->spots)
		if (is_needless(*spot, sbx_scene_above(scene, (*spot)->path)))
			(*spot)->kind = SPOT_VOID;
}

static int add_programs(struct scene *scene, struct sbx_error *err)
{
	if (scene->request->in_image)
		return 0;
	if (sbx_scene_add_system(scene, err) < 0)
		return -1;
	sbx_scene_add_toolchains(scene);
	sbx_scene_add_pnpm_store(scene);
	return 0;
}

int sbx_scene_compose(struct scene *scene, struct sbx_error *err)
{
	if (!(scene->catalog = sbx_catalog(err)))
		return -1;
	add_givens(scene);
	if (sbx_scene_add_grants(scene, err) < 0 || add_programs(scene, err) < 0 ||
	    sbx_scene_apply_denials(scene, err) < 0)
		return -1;
	withdraw_needless(scene);
	return sbx_scene_protect(scene, err);
}
