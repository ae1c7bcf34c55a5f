/*
 * The registries that a project's own files name, for setup to offer. A sandbox can write those
 * files, so they never choose where a secret of the user's goes.
 */
#include "registry.h"

#include "base/path.h"
#include "bring/document.h"

#include <fnmatch.h>

/* As deep as services/billing/pyproject.toml. */
#define MAX_DEPTH 2
#define MAX_FOLDERS 2000

/* `variable` is where the tool looks for a login by the registry's name; NULL if there is none. */
static void note_registry(struct job *job, const char *tool, const char *written,
                          const char *variable, bool has_token)
{
	SBX_AUTO(url) url = { 0 };

	if (!written || !url_parse(written, &url))
		return;
	registry_admit(job, tool, &url, has_token);
	if (!variable || sbx_policy_bound_hosts(job->policy, variable))
		return;

	SBX_AUTO_FREE char *host = registry_host(&url);
	SBX_AUTO_FREE char *what = sbx_format("your login for %s", host);
	SBX_AUTO_FREE char *fix = sbx_format(
		"if it belongs there, add to config.yaml: credentials: {%s: %s}", variable, host);

	leave_behind(job, what, "only the project says which host it is for", fix);
}

static void survey_npm(struct job *job, const char *path)
{
	SBX_AUTO_JSON jv entries = jv_object();

	read_ini(job, path, ANY_WRITER, INI_NPM, &entries);
	SBX_JSON_EACH(entry, entries) {
		const char *value = jv_string_value(entry.value);
		const char *name = sbx_after(value, "${");
		SBX_AUTO_FREE char *variable =
			name ? sbx_strndup(name, strcspn(name, "}:?-")) : NULL;
		SBX_AUTO_FREE char *login_url = npm_login_url(entry.key);

		if (npm_names_registry(entry.key))
			note_registry(job, "npm", value, NULL, false);
		else if (login_url)
			note_registry(job, "npm", login_url,
			              variable && getenv(variable) ? variable : NULL, !variable);
	}
}

static void survey_indexes(struct job *job, jv document, const char *tool, const char *member)
{
	SBX_AUTO_JSON jv indexes = sbx_document_get(document, member);

	SBX_JSON_EACH(index, indexes) {
		SBX_AUTO_FREE char *name = sbx_json_text(index.value, "name");
		SBX_AUTO_FREE char *url = sbx_json_text(index.value, "url");
		SBX_AUTO_FREE char *variable =
			registry_variable("UV_INDEX", name ?: "", "PASSWORD");

		note_registry(job, tool, url, getenv(variable) ? variable : NULL, false);
	}
}

static void survey_python(struct job *job, const char *path)
{
	SBX_AUTO_JSON jv document = read_document(job, path, ANY_WRITER);

	survey_indexes(job, document, "uv", "index");
	survey_indexes(job, document, "uv", "tool.uv.index");
	survey_indexes(job, document, "poetry", "tool.poetry.source");
}

static void survey_requirements(struct job *job, const char *path)
{
	SBX_AUTO(sbx_buffer) text = { 0 };
	SBX_AUTO(sbx_strings) lines = { 0 };

	if (read_text(job, path, ANY_WRITER, &text))
		sbx_strings_split(&lines, text.data, '\n');
	SBX_EACH(line, &lines) {
		char *url = (char *)(sbx_after(*line, "--index-url") ?: sbx_after(*line, "-i")
		                             ?: sbx_after(*line, "--extra-index-url"));

		if (url)
			url += strspn(url, " \t=");
		note_registry(job, "pip", strsep(&url, " \t\r"), NULL, false);
	}
}

static void survey_cargo(struct job *job, const char *folder)
{
	SBX_AUTO_FREE char *path = sbx_path_join(folder, "config.toml");
	SBX_AUTO_JSON jv document = read_document(job, path, ANY_WRITER);
	SBX_AUTO_JSON jv registries = sbx_json_member(document, "registries");

	SBX_JSON_EACH(each, registries) {
		SBX_AUTO_FREE char *index = sbx_json_text(each.value, "index");
		SBX_AUTO_FREE char *variable = cargo_token_variable(job, each.key ?: "");

		note_registry(job, "cargo", index, variable, false);
	}
}

static const struct {
	const char *name;
	void (*survey)(struct job *job, const char *path);
} files[] = {
	{ ".npmrc", survey_npm },     { "pyproject.toml", survey_python },
	{ "uv.toml", survey_python }, { "requirements*.txt", survey_requirements },
	{ ".cargo", survey_cargo },
};

static bool is_own_folder(const char *path, const char *name)
{
	struct stat status;

	return *name != '.' && !sbx_equal(name, "node_modules") && lstat(path, &status) == 0 &&
	       S_ISDIR(status.st_mode);
}

static void survey_folder(struct job *job, const char *folder, int depth, int *folders_left)
{
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error unreadable;

	if (--*folders_left < 0 || sbx_folder_list(AT_FDCWD, folder, &names, &unreadable) < 0)
		return;
	sbx_strings_sort_unique(&names);
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *path = sbx_path_join(folder, *name);

		for (size_t i = 0; i < SBX_COUNT(files); i++)
			if (fnmatch(files[i].name, *name, 0) == 0)
				files[i].survey(job, path);
		if (depth < MAX_DEPTH && is_own_folder(path, *name))
			survey_folder(job, path, depth + 1, folders_left);
	}
}

void survey_project(struct job *job)
{
	size_t users = job->survey->found.count;

	survey_folder(job, job->request->origin.project, 0, &(int){ MAX_FOLDERS });
	for (size_t i = users; i < job->survey->found.count; i++)
		job->survey->found.items[i].is_projects = true;
	survey_netrc(job);
}
