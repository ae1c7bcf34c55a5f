/* The installations of the agents that the admin file keeps out of a sandbox. */
#include "base/file.h"
#include "base/path.h"
#include "base/places.h"
#include "view/scene.h"

#define PACKAGES "/node_modules/"

/* The folder of the npm package that a file is in, or NULL. */
static char *package_of(const char *path)
{
	const char *name = NULL;

	for (const char *at = path; (at = strstr(at, PACKAGES)); at++)
		name = at + strlen(PACKAGES);
	if (name && *name == '@')
		name = strchr(name, '/');

	const char *end = name && *name != '.' ? strchr(name + 1, '/') : NULL;

	return end ? sbx_strndup(path, end - path) : NULL;
}

/* A package's command may only launch the real program, which is in PACKAGE-PLATFORM beside it. */
static void add_package(const char *package, struct sbx_strings *paths)
{
	SBX_AUTO_FREE char *folder = sbx_path_parent(package);
	SBX_AUTO_FREE char *platforms = sbx_format("%s-linux-", sbx_path_name(package));
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error unlisted;

	sbx_strings_add(paths, package);
	if (sbx_folder_list(AT_FDCWD, folder, &names, &unlisted) == 0)
		SBX_EACH(name, &names)
			if (sbx_after(*name, platforms))
				*SBX_PUSH(paths) = sbx_path_join(folder, *name);
}

static void add_installation(const char *program, const char *command, struct sbx_strings *paths)
{
	SBX_AUTO_FREE char *home = sbx_place(SBX_PLACE_HOME, "");
	SBX_AUTO_FREE char *folder = sbx_path_parent(program);
	SBX_AUTO_FREE char *package = package_of(program);

	if (package)
		add_package(package, paths);
	else if (sbx_equal(sbx_path_name(folder), "versions"))
		sbx_strings_add(paths, folder);
	/* A link to a program of another name is a version manager's, which all its tools share. */
	else if (strstr(sbx_path_within(program, home) ?: program, command))
		sbx_strings_add(paths, program);
}

/* A link that a sandbox made must not take any of the system away from the next. */
static void add_program(struct scene *scene, const char *folder, const char *command,
                        struct sbx_strings *paths)
{
	SBX_AUTO_FREE char *path = sbx_path_join(folder, command);
	SBX_AUTO(sbx_route) route = { 0 };
	struct stat status;

	if (*path != '/' || stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return;
	sbx_route_trace(path, &route);
	if (!sbx_scene_planted_link(scene, &route) || sbx_scene_distrusts(scene, route.end))
		add_installation(route.end, command, paths);
}

void sbx_scene_find_barred(struct scene *scene, struct sbx_strings *paths)
{
	const struct sbx_strings *commands = &scene->request->policy->admin.barred_programs;
	SBX_AUTO(sbx_strings) folders = { 0 };

	if (!commands->count)
		return;
	/* The system's show whatever the user has made of PATH. */
	sbx_strings_split(&folders, "/usr/local/bin:/usr/bin", ':');
	sbx_strings_split(&folders, scene->request->search_path, ':');
	SBX_EACH(folder, &folders)
		SBX_EACH(command, commands)
			add_program(scene, *folder, *command, paths);
}
