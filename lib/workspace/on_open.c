#include "workspace/on_open.h"

#include "base/file.h"
#include "base/path.h"
#include "base/places.h"
#include "yaml/yaml.h"

/* Read as a tree: a shape would bring libjq into sbx-gitdir, and so into every start. */
int sbx_on_open_load(struct sbx_strings *globs, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_PACKS, "on-open.yaml");
	SBX_AUTO(sbx_buffer) text = { 0 };
	SBX_AUTO(sbx_yaml) root = { 0 };

	if (sbx_file_read(AT_FDCWD, path, SBX_YAML_MAX_BYTES, &text, err) < 0 ||
	    sbx_yaml_parse(path, text.data, text.length, &root, err) < 0)
		return -1;

	const struct sbx_yaml *version = sbx_yaml_member(&root, "version");
	const struct sbx_yaml *paths = sbx_yaml_member(&root, "paths");

	if (!version || !sbx_equal(version->text, "1") || !paths || paths->kind != SBX_YAML_LIST)
		return sbx_fail(err, "format",
		                "%s: this release reads only version 1, with a list of paths",
		                path);
	SBX_EACH(glob, paths) {
		if (sbx_glob_check((*glob)->text ?: "", err) < 0)
			return sbx_prefix(err, "%s:%d", path, (*glob)->line);
		sbx_strings_add(globs, (*glob)->text);
	}
	return 0;
}

int sbx_on_open_init(struct sbx_on_open *on_open, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) patterns = { 0 };

	if (sbx_on_open_load(&patterns, err) < 0)
		return -1;
	on_open->globs = sbx_globs_new(&patterns);
	return 0;
}

static void add_link(struct sbx_on_open *on_open, const char *project, const char *path)
{
	SBX_AUTO_FREE char *absolute = sbx_path_join(project, path);
	SBX_AUTO_FREE char *resolved = realpath(absolute, NULL);
	const char *target = resolved ? sbx_path_within(resolved, project) : NULL;

	if (!target || sbx_equal(target, path))
		return;
	sbx_strings_add(&on_open->links, path);
	sbx_strings_add(&on_open->targets, target);
}

static void add_links_in(struct sbx_on_open *on_open, const char *project, const char *folder)
{
	SBX_AUTO_FREE char *absolute = sbx_path_join(project, folder);
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error ignored;

	if (sbx_folder_list(AT_FDCWD, absolute, &names, &ignored) < 0)
		return;
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *path = sbx_path_join(folder, *name);

		if (sbx_globs_match(on_open->globs, path) >= 0)
			add_link(on_open, project, path);
		if (!*folder && **name == '.' && !sbx_equal(*name, ".git"))
			add_links_in(on_open, project, path);
	}
}

void sbx_on_open_add_links(struct sbx_on_open *on_open, const char *project)
{
	SBX_AUTO_FREE char *resolved = realpath(project, NULL);

	if (resolved)
		add_links_in(on_open, resolved, "");
}

bool sbx_on_open_matches(const struct sbx_on_open *on_open, const char *path)
{
	for (size_t i = 0; i < on_open->links.count; i++) {
		const char *target = on_open->targets.items[i];
		const char *below = *target ? sbx_path_within(path, target) : path;
		SBX_AUTO_FREE char *alias =
			below ? sbx_path_join(on_open->links.items[i], below) : NULL;

		if (alias && sbx_globs_match(on_open->globs, alias) >= 0)
			return true;
	}
	return sbx_globs_match(on_open->globs, path) >= 0;
}

void sbx_on_open_release(struct sbx_on_open *on_open)
{
	if (on_open->globs)
		sbx_globs_free(on_open->globs);
	sbx_strings_release(&on_open->links);
	sbx_strings_release(&on_open->targets);
}
