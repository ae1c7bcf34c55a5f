#include "source.h"

#include "base/path.h"
#include "base/places.h"
#include "harness/key.h"
#include "policy/owner.h"
#include "record/record.h"

#define VALUE_MAX_BYTES (64 * SBX_KIB)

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

static void list_writable(const struct reach *reach, struct sbx_strings *folders)
{
	SBX_AUTO(sbx_strings) state = { 0 };
	SBX_AUTO(sbx_strings) names = { 0 };
	SBX_AUTO_FREE char *sandboxes = sbx_sandbox_path("", "");
	struct sbx_error ignored;

	*SBX_PUSH(&state) = sbx_place(SBX_PLACE_STATE, "");
	add_folders(folders, &state);
	if (reach) {
		sbx_strings_add(folders, reach->project);
		add_folders(folders, &reach->policy->filesystem.allow_write);
	}
	if (sbx_folder_list(AT_FDCWD, sandboxes, &names, &ignored) < 0)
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

int source_check_file(const char *path, const struct reach *reach, struct sbx_error *err)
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
char *source_find_program(const struct sbx_strings *argv, const struct reach *reach,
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

/* Our stdin is the sandbox's; a password manager asks on the terminal itself. */
static int run_command(const struct sbx_strings *argv, const struct reach *reach,
                       struct sbx_buffer *out, struct sbx_error *err)
{
	SBX_AUTO_FREE char *program = source_find_program(argv, reach, err);
	SBX_AUTO(sbx_child) child = { 0 };
	struct sbx_spawn spawn = {
		.program = program,
		.argv = (const char *const *)argv->items,
		.directory = "/",
		.out = SBX_STREAM_PIPE,
		.errors = SBX_STREAM_INHERIT,
	};

	if (!program || sbx_child_start(&child, &spawn, err) < 0 ||
	    sbx_child_exchange(&child, NULL, 0, out, NULL, VALUE_MAX_BYTES, err) < 0)
		return -1;

	int status = sbx_child_wait(&child);

	if (status != 0)
		return sbx_fail(err, "no_credential", "%s ended with status %d", argv->items[0],
		                status);
	return 0;
}

int source_fetch(const struct sbx_value_source *source, const struct reach *reach, char **value,
                 struct sbx_error *err)
{
	const char *first = source->words.items[0];
	SBX_AUTO(sbx_buffer) text = { 0 };

	if (source->kind == SBX_VALUE_ENV)
		sbx_buffer_add_text(&text, getenv(first) ?: "");
	if (source->kind == SBX_VALUE_COMMAND && run_command(&source->words, reach, &text, err) < 0)
		return -1;
	if (source->kind == SBX_VALUE_FILE &&
	    (source_check_file(first, reach, err) < 0 ||
	     sbx_file_read(AT_FDCWD, first, VALUE_MAX_BYTES, &text, err) < 0))
		return -1;
	if (text.length && strlen(text.data) != text.length)
		return sbx_fail(err, "bad_value", "%s gives bytes that are no text in UTF-8",
		                first);
	*value = sbx_credential_clean(text.data);
	return 0;
}
