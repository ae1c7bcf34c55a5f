/* The sandbox's own home, and the files that let a harness start without asking questions. */
#include "supervisor.h"

#include "base/path.h"
#include "base/places.h"
#include "base/text.h"

#define KEY_TAIL_BYTES 20

/* As the inside of a quoted string, which JSON, TOML and YAML all read the same way. */
static void add_quoted(struct sbx_buffer *out, const char *value)
{
	for (const unsigned char *byte = (const unsigned char *)value; *byte; byte++) {
		if (*byte < ' ' || *byte == '"' || *byte == '\\' || *byte == 0x7f)
			sbx_buffer_addf(out, "\\u%04x", *byte);
		else
			sbx_buffer_add(out, byte, 1);
	}
}

char *fill_in(const struct supervisor *self, const char *text)
{
	const struct sbx_credential *key = model_credential(self);
	const char *project = sbx_record_project(&self->record);
	SBX_AUTO_FREE char *home = sbx_place(SBX_PLACE_HOME, "");
	const struct {
		const char *blank, *value;
	} blanks[] = {
		{ "{{project}}", sbx_utf8_valid(project, strlen(project)) ? project : "" },
		{ "{{home}}", sbx_utf8_valid(home, strlen(home)) ? home : "" },
		{ "{{api_url}}", self->launch.api_url ? self->launch.api_url : "" },
		{ "{{key_variable}}", key ? key->name : "" },
		{ "{{key}}", key ? key->placeholder : "" },
		{ "{{key_tail}}", key ? strchr(key->placeholder, '\0') - KEY_TAIL_BYTES : "" },
	};
	struct sbx_buffer filled = { 0 };

	while (*text) {
		size_t i = 0;

		while (i < SBX_COUNT(blanks) && !sbx_after(text, blanks[i].blank))
			i++;
		if (i == SBX_COUNT(blanks)) {
			sbx_buffer_add(&filled, text++, 1);
			continue;
		}
		add_quoted(&filled, blanks[i].value);
		text += strlen(blanks[i].blank);
	}
	return sbx_buffer_take(&filled);
}

static bool applies(const struct supervisor *self, const struct sbx_harness_file *file)
{
	if (file->llm && !sbx_equal(file->llm, self->launch.llm))
		return false;
	if (file->when == SBX_WHEN_KEYED)
		return model_credential(self);
	return file->when == SBX_WHEN_ALWAYS || !self->launch.policy.harness.yolo;
}

char *harness_file_text(const struct supervisor *self, const struct sbx_harness_file *file)
{
	return applies(self, file) ? fill_in(self, file->text) : NULL;
}

/* The home may have been the sandbox's before, so no link in it is followed. */
int make_parents(int home, const char *path)
{
	SBX_AUTO_FREE char *parent = sbx_path_parent(path);
	SBX_AUTO_FD int above = *parent ? make_parents(home, parent) : -1;

	if (above >= 0)
		mkdirat(above, sbx_path_name(parent), 0700);
	return sbx_open_beneath(home, parent, O_PATH | O_DIRECTORY, 0);
}

/* Whatever is at that name already, or in the way of it, is the agent's own and stays. */
static int seed_file(const char *home, const char *name, const char *text, struct sbx_error *err)
{
	SBX_AUTO_FD int root = open(home, O_PATH | O_DIRECTORY | O_CLOEXEC);
	SBX_AUTO_FD int folder = make_parents(root, name);
	SBX_AUTO_FD int file = folder < 0 ? -1
	                                  : sbx_open_beneath(folder, sbx_path_name(name),
	                                                     O_WRONLY | O_CREAT | O_EXCL, 0600);

	if (file < 0 && (errno == EEXIST || errno == ELOOP || errno == ENOTDIR || errno == EACCES))
		return 0;
	if (file < 0 || sbx_write_all(file, text, strlen(text)) < 0)
		return sbx_fail_errno(err, "write %s in %s", name, home);
	return 0;
}

/* What is there may be of an earlier login, or one that the agent has logged out of. */
static int restore_login(const struct supervisor *self, const char *home, struct sbx_error *err)
{
	SBX_EACH(file, &self->launch.login_files) {
		SBX_AUTO_FD int root = open(home, O_PATH | O_DIRECTORY | O_CLOEXEC);
		SBX_AUTO_FD int folder = make_parents(root, file->path);

		if (folder >= 0)
			unlinkat(folder, sbx_path_name(file->path), 0);
		if (seed_file(home, file->path, file->text, err) < 0)
			return -1;
	}
	return 0;
}

int furnish_home(struct supervisor *self, struct sbx_mounts *mounts, struct sbx_error *err)
{
	SBX_AUTO_FREE char *inside = sbx_place(SBX_PLACE_HOME, "");
	SBX_AUTO_FREE char *home = sbx_sandbox_path(self->record.name, SBX_HOME_FOLDER);
	struct sbx_mount *mount = sbx_mounts_add(mounts, SBX_MOUNT_WRITABLE, inside, home);

	mount->owned = mount->scaffold = true;
	if (sbx_folder_make(home, err) < 0 || restore_login(self, home, err) < 0)
		return -1;
	SBX_EACH(file, &self->harness.files) {
		const char *in_home = sbx_after(file->path, "~/");
		SBX_AUTO_FREE char *text = harness_file_text(self, file);

		if (text && !in_home)
			share_text(mounts, file->path, SBX_TAKE(text));
		else if (text && seed_file(home, in_home, text, err) < 0)
			return -1;
	}
	return 0;
}
