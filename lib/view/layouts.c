/* Recognising the toolchain around a folder of programs. */
#include "base/path.h"
#include "view/scene.h"

static const char *root_of(const struct sbx_layout *layout)
{
	const char *chosen = layout->variable ? getenv(layout->variable) : NULL;

	return chosen && *chosen == '/' ? chosen : layout->root;
}

static bool holds(const char *folder, const char *name)
{
	SBX_AUTO_FREE char *path = sbx_path_join(folder, name);

	return access(path, F_OK) == 0;
}

static void add(struct scene *scene, const struct sbx_layout *layout, const char *root)
{
	if (sbx_strings_has(&scene->roots, root))
		return;
	sbx_strings_add(&scene->roots, root);
	if (!layout->show.count)
		sbx_scene_find(scene, root, "", "toolchain");
	SBX_EACH(glob, &layout->show)
		sbx_scene_find(scene, root, *glob, "toolchain");
	SBX_EACH(glob, &layout->hide)
		sbx_scene_guard(scene, root, *glob);
	if (layout->variable)
		sbx_view_pass(scene->view, layout->variable);
	SBX_EACH(other, &scene->catalog->toolchains)
		if (layout->with && sbx_equal(other->variable, layout->with))
			add(scene, other, root_of(other));
}

void sbx_scene_add_named_layouts(struct scene *scene)
{
	SBX_EACH(layout, &scene->catalog->toolchains)
		if (root_of(layout) != layout->root)
			add(scene, layout, root_of(layout));
}

/* The outermost folder called `name` that `path` is in, or NULL. */
static char *folder_named(const char *path, const char *name)
{
	SBX_AUTO_FREE char *part = sbx_format("/%s/", name);
	SBX_AUTO_FREE char *whole = sbx_format("%s/", path);
	const char *found = strstr(whole, part);

	return found ? sbx_strndup(whole, found - whole + strlen(part) - 1) : NULL;
}

static bool add_by_place(struct scene *scene, const char *path)
{
	SBX_EACH(layout, &scene->catalog->toolchains) {
		SBX_AUTO_FREE char *root = layout->named ? folder_named(path, layout->named)
		                                         : sbx_strdup(root_of(layout));

		if (root && sbx_path_within(path, root) &&
		    !sbx_catalog_is_shared(scene->catalog, root)) {
			add(scene, layout, root);
			return true;
		}
	}
	return false;
}

static bool is_in_repository(const struct scene *scene, const char *folder)
{
	SBX_AUTO_FREE char *parent = sbx_path_parent(folder);

	return !sbx_catalog_is_shared(scene->catalog, folder) &&
	       (holds(folder, ".git") || is_in_repository(scene, parent));
}

/*
 * Beside "bin" lies the rest of an installation, unless that folder is somebody's work. A sandbox
 * could have made any folder of its own look like a toolchain.
 */
static void add_prefix(struct scene *scene, const char *prefix)
{
	if (sbx_strings_has(&scene->roots, prefix) ||
	    sbx_catalog_is_shared(scene->catalog, prefix) || is_in_repository(scene, prefix) ||
	    sbx_scene_distrusts(scene, prefix))
		return;
	SBX_EACH(part, &scene->catalog->prefix)
		sbx_scene_find(scene, prefix, *part, "toolchain");
	SBX_EACH(layout, &scene->catalog->toolchains)
		if (layout->marker && holds(prefix, layout->marker))
			add(scene, layout, prefix);
	sbx_strings_add(&scene->roots, prefix);
}

bool sbx_scene_add_layout(struct scene *scene, const char *written, const char *resolved)
{
	SBX_AUTO_FREE char *prefix = sbx_path_parent(resolved);
	SBX_AUTO_FREE char *user_bin = sbx_path_join(scene->catalog->home, ".local/bin");
	const char *name = sbx_path_name(resolved);

	if (add_by_place(scene, written) ||
	    (!sbx_equal(written, resolved) && add_by_place(scene, resolved)))
		return true;
	if (sbx_equal(written, user_bin))
		SBX_EACH(glob, &scene->catalog->user_site)
			sbx_scene_find(scene, "/", *glob, "toolchain");
	if ((sbx_equal(name, "bin") || sbx_equal(name, "condabin")) &&
	    !shows_host(sbx_scene_cover(scene, prefix)))
		add_prefix(scene, prefix);
	return false;
}
