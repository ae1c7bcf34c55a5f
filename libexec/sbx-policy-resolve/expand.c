/* Makes "~/x" and "x" absolute, in the settings that name paths on the host. */
#include "resolver.h"

#include "base/path.h"
#include "base/places.h"

#include <pwd.h>

/* `folder` as a glob that matches only itself. */
static char *escape(const char *folder)
{
	struct sbx_buffer glob = { 0 };

	for (const char *c = folder; *c; c++)
		sbx_buffer_addf(&glob, strchr("*?[", *c) ? "[%c]" : "%c", *c);
	return sbx_buffer_take(&glob);
}

static char *expand(const struct sbx_setting *setting, const char *written, const char *home,
                    const char *project)
{
	const char *base = *written == '~' ? home : *written == '/' ? "/" : project;
	char *path = setting->clean == sbx_clean_host_glob ? escape(base) : sbx_strdup(base);
	SBX_AUTO(sbx_strings) parts = { 0 };

	sbx_strings_split(&parts, written + (*written == '~'), '/');
	SBX_EACH(part, &parts) {
		if (sbx_equal(*part, ".."))
			sbx_replace(&path, sbx_path_parent(path));
		else if (!sbx_equal(*part, "."))
			sbx_replace(&path, sbx_path_join(path, *part));
	}
	return path;
}

/* Users choose $HOME, so what the admin closes there is closed in their account's home as well. */
static void add_for_account(struct sbx_assignment *assignment, const char *home)
{
	for (size_t i = 0, count = assignment->count; i < count; i++) {
		struct sbx_entry entry = assignment->items[i];
		const struct passwd *account = *entry.text == '~' ? getpwuid(getuid()) : NULL;

		if (account && *account->pw_dir == '/' && !sbx_equal(account->pw_dir, home)) {
			entry.text = expand(assignment->setting, entry.text, account->pw_dir, "/");
			*SBX_PUSH(assignment) = entry;
		}
	}
}

static void expand_assignment(struct sbx_assignment *assignment, const char *project)
{
	const struct sbx_setting *setting = assignment->setting;
	enum sbx_source source = assignment->whence.source;
	SBX_AUTO_FREE char *home = sbx_place(SBX_PLACE_HOME, "");

	if (setting->loosens != SBX_MORE &&
	    (source < SBX_SOURCE_USER || source == SBX_SOURCE_ADMIN))
		add_for_account(assignment, home);
	SBX_EACH(entry, assignment)
		sbx_replace(&entry->text, expand(setting, entry->text, home, project));
}

void expand_paths(struct sbx_layers *layers, const char *project)
{
	SBX_EACH(layer, layers)
		SBX_EACH(assignment, layer)
			if (assignment->setting->clean == sbx_clean_host_glob ||
			    assignment->setting->clean == sbx_clean_host_path)
				expand_assignment(assignment, project);
}
