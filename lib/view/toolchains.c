/*
 * The programs on the user's PATH. A folder there can hold anything, so unless it belongs to a
 * toolchain that we know, only its programs show, each with what it links to and its interpreter.
 */
#include "base/file.h"
#include "base/path.h"
#include "view/scene.h"

#include <limits.h>

/* Above this many programs, a folder that holds nothing else is mounted whole, for speed. */
#define FEW_PROGRAMS 8

static const struct cause toolchain = { RANK_FOUND, "toolchain" };

static bool is_program(const char *path)
{
	struct stat status;

	return *sbx_path_name(path) != '.' && lstat(path, &status) == 0 &&
	       S_ISREG(status.st_mode) && (status.st_mode & S_IXUSR);
}

static void add_layout_around(struct scene *scene, const char *path)
{
	SBX_AUTO_FREE char *folder = sbx_path_parent(path);

	if (!shows_host(sbx_scene_cover(scene, path)))
		sbx_scene_add_layout(scene, folder, folder);
}

static void add_program(struct scene *scene, const char *path, int depth)
{
	SBX_AUTO(sbx_route) route = { 0 };
	SBX_AUTO(sbx_strings) words = { 0 };

	sbx_route_trace(path, &route);

	const struct spot *cover = sbx_scene_cover(scene, route.end);

	if (!sbx_scene_may_find(scene, &route) || !is_program(route.end))
		return;
	SBX_EACH(link, &route.links)
		add_layout_around(scene, *link);
	add_layout_around(scene, route.end);
	sbx_scene_put_links(scene, &route, toolchain);
	sbx_scene_put(scene, route.end, SPOT_READ_ONLY, toolchain);
	if (depth == MAX_INTERPRETERS || sbx_equal(cover->cause.key, "system"))
		return;

	SBX_AUTO_FREE char *folder = sbx_path_parent(route.end);

	sbx_script_interpreter(route.end, &words);
	if (words.count && *words.items[0] == '/' && !sbx_scene_distrusts(scene, folder))
		add_program(scene, words.items[0], depth + 1);
}

static bool is_plain_bin(const char *folder, const struct sbx_strings *paths)
{
	size_t programs = 0;
	char unused;

	if (!sbx_equal(sbx_path_name(folder), "bin") || paths->count <= FEW_PROGRAMS)
		return false;
	SBX_EACH(path, paths) {
		if (is_program(*path))
			programs++;
		else if (readlink(*path, &unused, 1) < 0)
			return false;
	}
	return programs > FEW_PROGRAMS;
}

static void add_programs_in(struct scene *scene, const char *folder)
{
	SBX_AUTO(sbx_strings) paths = { 0 };
	bool shown = shows_host(sbx_scene_cover(scene, folder));
	struct sbx_error unlisted;
	char text[PATH_MAX];

	if (sbx_folder_list(AT_FDCWD, folder, &paths, &unlisted) < 0)
		return;
	SBX_EACH(path, &paths)
		sbx_replace(path, sbx_path_join(folder, *path));
	if (!shown && is_plain_bin(folder, &paths))
		sbx_scene_put(scene, folder, SPOT_READ_ONLY, toolchain);
	/* In a folder that shows already, only a link can lead to something that does not. */
	SBX_EACH(path, &paths)
		if (!shown || readlink(*path, text, sizeof(text)) > 0)
			add_program(scene, *path, 0);
}

/* The distribution's own folders are large, and lead nowhere else. */
static bool is_worth_listing(struct scene *scene, const char *folder)
{
	const struct spot *cover = sbx_scene_cover(scene, folder);

	if (sbx_equal(cover->cause.key, "system"))
		return sbx_equal(folder, "/usr/local/bin");
	return cover->kind != SPOT_WRITABLE && !sbx_catalog_is_shared(scene->catalog, folder);
}

static void add_folder(struct scene *scene, const char *folder)
{
	SBX_AUTO(sbx_route) route = { 0 };

	sbx_route_trace(folder, &route);
	if (!sbx_scene_may_find(scene, &route))
		return;
	sbx_scene_put_links(scene, &route, toolchain);

	bool is_known = sbx_scene_add_layout(scene, folder, route.end);

	if (!(is_known && shows_host(sbx_scene_cover(scene, route.end))) &&
	    is_worth_listing(scene, route.end))
		add_programs_in(scene, route.end);
}

void sbx_scene_add_toolchains(struct scene *scene)
{
	SBX_AUTO(sbx_strings) folders = { 0 };
	SBX_AUTO_FREE char *program = sbx_scene_program(scene, scene->request->program);

	sbx_scene_add_named_layouts(scene);
	SBX_EACH(glob, &scene->catalog->always)
		sbx_scene_find(scene, "/", *glob, "toolchain");
	sbx_strings_split(&folders, scene->request->search_path, ':');
	sbx_strings_sort_unique(&folders);
	SBX_EACH(folder, &folders)
		if (**folder == '/')
			add_folder(scene, *folder);
	if (program)
		add_program(scene, program, 0);
}
