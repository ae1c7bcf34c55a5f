/* From a scene to mounts, or to an answer about one path. */
#include "base/file.h"
#include "base/path.h"
#include "view/scene.h"

const char *const sbx_access_names[] = { "none", "read", "write", NULL };

// clang-format off
SBX_SHAPE(sbx_view,
	SBX_STRUCT_LIST(sbx_view, mounts, sbx_mount),
	SBX_BYTES_LIST(sbx_view, environment),
	SBX_BYTES_LIST(sbx_view, granted),
	SBX_BYTES_LIST(sbx_view, context),
	SBX_BYTES_LIST(sbx_view, notices));

SBX_SHAPE(sbx_sight,
	SBX_ENUM(sbx_sight, access, sbx_access_names),
	SBX_BYTES(sbx_sight, path),
	SBX_TEXT(sbx_sight, key),
	SBX_BYTES(sbx_sight, rule),
	SBX_BYTES(sbx_sight, granted),
	SBX_BOOL(sbx_sight, in_context));
// clang-format on

/* NULL for a folder in memory. */
static char *source_of_own(const struct scene *scene, const struct spot *spot)
{
	if (!sbx_equal(spot->cause.key, SBX_PNPM_STORE))
		return sbx_equal(spot->cause.key, "caches") ? sbx_strdup(scene->request->caches)
		                                            : NULL;

	SBX_AUTO_FREE char *folder = sbx_path_parent(scene->request->caches);
	char *store = sbx_path_join(folder, SBX_PNPM_STORE);

	/* If this fails, the runtime says what is missing. */
	mkdir(store, 0700);
	return store;
}

static void mount_own(const struct scene *scene, const struct spot *spot)
{
	struct sbx_mounts *mounts = &scene->view->mounts;
	SBX_AUTO_FREE char *source = source_of_own(scene, spot);
	struct sbx_mount *mount;

	if (!source) {
		sbx_mounts_add(mounts, SBX_MOUNT_SCRATCH, spot->path, NULL)->scaffold = true;
		return;
	}
	mount = sbx_mounts_add(mounts, SBX_MOUNT_WRITABLE, spot->path, source);
	mount->owned = mount->scaffold = true;
}

static void mount_hidden(const struct scene *scene, const struct spot *spot)
{
	if (!shows_host(sbx_scene_above(scene, spot->path)) || spot->link)
		return;

	struct sbx_mount *mount =
		sbx_mounts_add(&scene->view->mounts, SBX_MOUNT_HIDE, spot->path, NULL);

	mount->optional = true;
	mount->scaffold = spot->holds_spots;
}

static bool is_granted_folder(const struct spot *spot)
{
	struct stat status;

	return (spot->cause.rank == RANK_READ_GRANT || spot->cause.rank == RANK_WRITE_GRANT) &&
	       lstat(spot->path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void mount_host(const struct scene *scene, const struct spot *spot)
{
	enum sbx_mount_kind kind =
		spot->kind == SPOT_WRITABLE ? SBX_MOUNT_WRITABLE : SBX_MOUNT_READ_ONLY;

	sbx_mounts_add(&scene->view->mounts, kind, spot->path, spot->path)->owned =
		spot->cause.rank != RANK_FOUND;
	if (is_granted_folder(spot))
		sbx_strings_add(&scene->view->granted, spot->path);
}

static void add_mounts(const struct scene *scene)
{
	SBX_EACH(spot, &scene->spots)
		if ((*spot)->kind != SPOT_VOID && (*spot)->kind != SPOT_HIDDEN)
			for (struct spot *above = sbx_scene_above(scene, (*spot)->path);
			     above->kind == SPOT_HIDDEN;
			     above = sbx_scene_above(scene, above->path))
				above->holds_spots = true;
	SBX_EACH(each, &scene->spots) {
		const struct spot *spot = *each;

		if (spot->kind == SPOT_OWN && spot->cause.key)
			mount_own(scene, spot);
		else if (spot->kind == SPOT_HIDDEN)
			mount_hidden(scene, spot);
		else if (spot->kind == SPOT_LINK)
			sbx_mounts_add(&scene->view->mounts, SBX_MOUNT_LINK, spot->path,
			               spot->link);
		else if (shows_host(spot) && spot->cause.rank != RANK_GIVEN)
			mount_host(scene, spot);
	}
}

int sbx_view_build(const struct sbx_view_request *request, struct sbx_view *view,
                   struct sbx_error *err)
{
	SBX_AUTO(sbx_route) caches = { 0 };
	struct sbx_view_request resolved = *request;
	SBX_AUTO(scene) scene = { .request = &resolved, .view = view };

	if (sbx_folder_make(request->caches, err) < 0)
		return -1;
	sbx_route_trace(request->caches, &caches);
	resolved.caches = caches.end;
	if (sbx_scene_compose(&scene, err) < 0 || sbx_scene_check_program(&scene, err) < 0)
		return -1;
	sbx_scene_add_environment(&scene);
	add_mounts(&scene);
	return 0;
}

int sbx_view_look(const struct sbx_view_request *request, const char *path, struct sbx_sight *sight,
                  struct sbx_error *err)
{
	SBX_AUTO(sbx_view) view = { 0 };
	SBX_AUTO(scene) scene = { .request = request, .view = &view, .only_looking = true };
	SBX_AUTO(sbx_route) route = { 0 };

	if (sbx_scene_compose(&scene, err) < 0)
		return -1;
	sbx_route_trace(path, &route);

	const struct spot *spot = sbx_scene_follow(&scene, &route, &path);

	if (shows_host(spot))
		sight->access = spot->kind == SPOT_WRITABLE ? SBX_ACCESS_WRITE : SBX_ACCESS_READ;
	sight->path = sbx_strdup(path);
	sight->key = sbx_strdup(spot->kind == SPOT_OWN ? NULL : spot->cause.key);
	sight->rule = sbx_strdup(spot->cause.rule);
	sight->granted = is_granted_folder(spot) ? sbx_strdup(spot->path) : NULL;
	SBX_EACH(folder, &view.context) {
		if (sbx_path_within(path, *folder)) {
			sbx_replace(&sight->granted, sbx_strdup(*folder));
			sight->in_context = true;
		}
	}
	return 0;
}
