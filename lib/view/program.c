/* The program that a sandbox is started for, which must be able to start. */
#include "base/file.h"
#include "base/path.h"
#include "base/places.h"
#include "base/process.h"
#include "view/scene.h"

#define SCRIPT_LINE_BYTES 256

char *sbx_scene_program(const struct scene *scene, const char *name)
{
	if (!name || !strchr(name, '/'))
		return name ? sbx_program_find(name, scene->request->search_path) : NULL;
	return sbx_path_join(*name == '/' ? "" : scene->request->project, name);
}

void sbx_script_interpreter(const char *path, struct sbx_strings *words)
{
	SBX_AUTO_FD int file =
		open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW);
	char line[SCRIPT_LINE_BYTES] = "";

	if (file < 0 || pread(file, line, sizeof(line) - 1, 0) < 0 || !sbx_after(line, "#!"))
		return;
	line[strcspn(line, "\n")] = '\0';
	for (char *tab; (tab = strchr(line, '\t'));)
		*tab = ' ';
	sbx_strings_split(words, line + 2, ' ');
}

static int refuse(const struct scene *scene, const struct spot *spot, const char *path,
                  struct sbx_error *err)
{
	SBX_AUTO_FREE char *shown = sbx_place_shorten(path);

	sbx_fail(err, "program_hidden", "%s needs %s, which a sandbox does not see",
	         scene->request->program, shown);
	if (spot->kind == SPOT_HIDDEN && spot->cause.rule)
		return sbx_hint(err, "%s hides it with %s", spot->cause.key, spot->cause.rule);
	return sbx_hint(err,
	                "if you trust it there, add it or its folder to filesystem.allow_read");
}

/* A program that the host lacks too is left to fail inside, as any shell would report it. */
static int check(struct scene *scene, const char *name, int depth, struct sbx_error *err)
{
	SBX_AUTO_FREE char *program = sbx_scene_program(scene, name);
	SBX_AUTO(sbx_route) route = { 0 };
	SBX_AUTO(sbx_strings) words = { 0 };
	const char *stop;

	if (!program || depth > MAX_INTERPRETERS)
		return 0;
	sbx_route_trace(program, &route);
	if (!route.exists)
		return 0;

	const struct spot *spot = sbx_scene_follow(scene, &route, &stop);

	if (!shows_host(spot))
		return refuse(scene, spot, stop, err);
	sbx_script_interpreter(route.end, &words);
	if (words.count > 1 && sbx_equal(sbx_path_name(words.items[0]), "env"))
		return check(scene, words.items[1], depth + 1, err);
	return words.count ? check(scene, words.items[0], depth + 1, err) : 0;
}

int sbx_scene_check_program(struct scene *scene, struct sbx_error *err)
{
	return scene->request->in_image ? 0 : check(scene, scene->request->program, 0, err);
}
