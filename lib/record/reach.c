#include "record/reach.h"

#include "base/file.h"
#include "base/path.h"
#include "base/places.h"
#include "base/route.h"
#include "record/record.h"

/* Of a glob, the folder above its first wildcard. */
static void add_folders(struct sbx_strings *folders, const struct sbx_strings *globs)
{
	SBX_EACH(glob, globs) {
		size_t length = strcspn(*glob, "*?[");
		SBX_AUTO_FREE char *fixed = sbx_format("%.*sx", (int)length, *glob);
		SBX_AUTO_FREE char *folder = (*glob)[length] ? sbx_path_parent(fixed) : NULL;
		char *real = realpath(folder ?: *glob, NULL);

		if (real)
			*SBX_PUSH(folders) = real;
	}
}

static void list_writable(const struct sbx_reach *reach, struct sbx_strings *folders)
{
	SBX_AUTO(sbx_strings) state = { 0 };
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error ignored;

	*SBX_PUSH(&state) = sbx_place(SBX_PLACE_STATE, "");
	add_folders(folders, &state);
	if (reach) {
		sbx_strings_add(folders, reach->project);
		add_folders(folders, &reach->policy->filesystem.allow_write);
	}
	if (sbx_sandbox_names(&names, &ignored) < 0)
		return;
	SBX_EACH(name, &names) {
		SBX_AUTO(sbx_record) record = { 0 };

		if (sbx_record_load(*name, &record, &ignored) == 0)
			sbx_strings_add_all(folders, &record.writable);
	}
}

/* A project keeps its folder in our state when its sandboxes are long gone. */
static void add_projects_above(const char *path, struct sbx_strings *folders)
{
	SBX_AUTO_FREE char *above = sbx_strdup(path);

	while (above && *above == '/' && above[1]) {
		SBX_AUTO_FREE char *real = realpath(above, NULL);
		SBX_AUTO_FREE char *sign = real ? sbx_project_path(real, "") : NULL;

		if (sign && access(sign, F_OK) == 0)
			sbx_strings_add(folders, real);
		sbx_replace(&above, sbx_path_parent(above));
	}
}

static int check_outside(const char *path, const struct sbx_strings *folders, const char *verb,
                         struct sbx_error *err)
{
	SBX_AUTO_FREE char *real = realpath(path, NULL);

	SBX_EACH(folder, folders) {
		if (!sbx_path_leads_through(path, *folder) && !sbx_equal(real, *folder))
			continue;
		sbx_fail(err, "untrusted", "%s lies in %s, which a sandbox can %s", path, *folder,
		         verb);
		return sbx_hint(err, "move it out of there");
	}
	return 0;
}

static int check_unwritable(const char *path, struct sbx_strings *writable, struct sbx_error *err)
{
	SBX_AUTO_FREE char *real = realpath(path, NULL);

	add_projects_above(path, writable);
	add_projects_above(real, writable);
	return check_outside(path, writable, "write", err);
}

int sbx_reach_check_file(const char *path, const struct sbx_reach *reach, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) writable = { 0 };
	SBX_AUTO(sbx_strings) readable = { 0 };

	if (*path != '/')
		return sbx_fail(err, "bad_value", "%s must be an absolute path", path);
	list_writable(reach, &writable);
	add_folders(&readable, &reach->policy->filesystem.allow_read);
	add_folders(&readable, &reach->policy->filesystem.context);
	if (check_unwritable(path, &writable, err) < 0)
		return -1;
	return check_outside(path, &readable, "read", err);
}

/* An argument may be the script that really runs. */
char *sbx_reach_find_program(const struct sbx_strings *argv, const struct sbx_reach *reach,
                             struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) writable = { 0 };
	const char *name = argv->items[0];

	list_writable(reach, &writable);
	SBX_EACH(folder, &writable)
		sbx_program_distrust(*folder);

	SBX_AUTO_FREE char *program =
		*name == '/' ? sbx_strdup(name) : sbx_program_find(name, getenv("PATH"));

	if (!program) {
		sbx_fail(err, "not_installed",
		         "there is no '%s' in PATH, outside the folders that a sandbox can write",
		         name);
		return NULL;
	}
	SBX_EACH(word, argv) {
		const char *option_value = strstr(*word, "=/");
		const char *path = option_value && **word != '/' ? option_value + 1 : *word;

		if (*path == '/' && check_unwritable(path, &writable, err) < 0)
			return NULL;
	}
	return check_unwritable(program, &writable, err) < 0 ? NULL : SBX_TAKE(program);
}

int sbx_reach_open_page(const char *url, const struct sbx_reach *reach, struct sbx_error *err)
{
	const char *chosen = getenv("BROWSER") ?: "";
	SBX_AUTO(sbx_strings) command = { 0 };

	*SBX_PUSH(&command) =
		*chosen ? sbx_strndup(chosen, strcspn(chosen, ": ")) : sbx_strdup("xdg-open");

	SBX_AUTO_FREE char *program = sbx_reach_find_program(&command, reach, err);
	struct sbx_child child = { 0 };
	struct sbx_spawn spawn = {
		.program = program,
		.argv = (const char *[]){ program, url, NULL },
		.directory = "/",
		.new_session = true,
	};

	if (!program)
		return sbx_prefix(err, "open the page yourself");
	return sbx_child_start(&child, &spawn, err);
}
