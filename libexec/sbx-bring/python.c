/* pip and uv, and the logins that ~/.netrc has for their indexes. */
#include "registry.h"

#include "base/places.h"
#include "base/text.h"
#include "toml/toml.h"

#include <fnmatch.h>

#define NETRC_INSIDE "/run/sandbox/netrc"
#define SPACE " \t\r\n"

struct python {
	struct job *job;
	struct sbx_strings netrc; /* the words of the user's */
	struct sbx_buffer netrc_inside;
};

static void python_release(struct python *python)
{
	sbx_strings_release(&python->netrc);
	sbx_buffer_release(&python->netrc_inside);
}

static void split_words(struct sbx_strings *words, const char *text)
{
	for (size_t length; text && *(text += strspn(text, SPACE)); text += length) {
		bool is_quoted = *text == '"' && strchr(text + 1, '"');

		length = is_quoted ? strcspn(text + 1, "\"") + 2 : strcspn(text, SPACE);
		*SBX_PUSH(words) = sbx_strndup(text + is_quoted, length - (is_quoted ? 2 : 0));
	}
}

static void read_netrc(struct python *python)
{
	SBX_AUTO_FREE char *usual = sbx_place(SBX_PLACE_HOME, ".netrc");
	SBX_AUTO(sbx_buffer) text = { 0 };
	SBX_AUTO(sbx_strings) lines = { 0 };

	if (read_text(python->job, getenv("NETRC") ?: usual, USER_ONLY, &text))
		sbx_strings_split(&lines, text.data, '\n');
	SBX_EACH(line, &lines)
		if ((*line)[strspn(*line, SPACE)] != '#')
			split_words(&python->netrc, *line);
}

static const char *netrc_field(const struct python *python, const char *host, const char *field)
{
	char *const *words = python->netrc.items;
	bool is_ours = false;

	for (size_t i = 0; words && words[i] && words[i + 1]; i++) {
		if (sbx_equal(words[i], "machine") || sbx_equal(words[i], "default"))
			is_ours = strcasecmp(words[i + 1], host) == 0;
		else if (is_ours && sbx_equal(words[i], field))
			return words[i + 1];
	}
	return NULL;
}

static void add_netrc_login(struct python *python, const char *tool, const struct url *url)
{
	const char *host = url->destination.host, *user = netrc_field(python, host, "login");
	SBX_AUTO_FREE char *password =
		registry_token(python->job, tool, url, netrc_field(python, host, "password"));
	SBX_AUTO_FREE char *disguised = user && sbx_secret_in_value(NULL, user)
	                                        ? registry_token(python->job, tool, url, user)
	                                        : NULL;

	if (!password || !user || (!disguised && sbx_secret_in_value(NULL, user)))
		return;

	SBX_AUTO_FREE char *line =
		sbx_format("machine %s login %s password %s\n", host, disguised ?: user, password);

	if (!strstr(python->netrc_inside.data ?: "", line))
		sbx_buffer_add_text(&python->netrc_inside, line);
}

static char *adapt_url(struct python *python, const char *tool, const char *written)
{
	SBX_AUTO(url) url = { 0 };

	if (url_parse(written, &url) && !url.user)
		add_netrc_login(python, tool, &url);
	return registry_url(python->job, tool, written);
}

/* Words, each a URL with perhaps "NAME=" before it. The caller frees the result. */
static char *adapt_urls(struct python *python, const char *tool, const char *text)
{
	SBX_AUTO(sbx_strings) words = { 0 };
	SBX_AUTO(sbx_strings) adapted = { 0 };

	split_words(&words, text);
	SBX_EACH(word, &words) {
		int length = (int)strcspn(*word, "=:");
		int name_length = (*word)[length] == '=' ? length + 1 : 0;
		SBX_AUTO_FREE char *url = adapt_url(python, tool, *word + name_length);

		if (url)
			sbx_strings_addf(&adapted, "%.*s%s", name_length, *word, url);
	}
	return sbx_strings_join(&adapted, " ");
}

static void pass_variables(struct python *python, const char *tool, const char *const *names)
{
	for (; *names; names++) {
		SBX_AUTO_FREE char *urls = adapt_urls(python, tool, getenv(*names));

		if (*urls)
			sbx_strings_addf(&python->job->brought->luggage.environment, "%s=%s",
			                 *names, urls);
	}
}

static jv read_pip_entries(struct job *job)
{
	SBX_AUTO_FREE char *old = sbx_place(SBX_PLACE_HOME, ".pip/pip.conf");
	SBX_AUTO_FREE char *usual = config_path("pip/pip.conf");
	const char *paths[] = { "/etc/xdg/pip/pip.conf", "/etc/pip.conf", old, usual,
		                getenv("PIP_CONFIG_FILE") };
	jv entries = jv_object();

	for (size_t i = 0; i < SBX_COUNT(paths); i++)
		read_ini(job, paths[i], USER_ONLY, INI_PIP, &entries);
	return entries;
}

static void bring_pip(struct python *python)
{
	static const char *const keys[] = { "index-url", "extra-index-url", "trusted-host", NULL };
	SBX_AUTO_JSON jv entries = read_pip_entries(python->job);
	SBX_AUTO(sbx_buffer) text = { 0 };

	for (const char *const *key = keys; *key; key++) {
		SBX_AUTO_FREE char *for_install = sbx_format("install.%s", *key);
		SBX_AUTO_FREE char *for_all = sbx_format("global.%s", *key);
		SBX_AUTO_FREE char *value =
			sbx_json_text(entries, for_install) ?: sbx_json_text(entries, for_all);
		SBX_AUTO_FREE char *urls = adapt_urls(python, "pip", value);

		if (*urls)
			sbx_buffer_addf(&text, "%s%s = %s\n", text.length ? "" : "[global]\n", *key,
			                urls);
	}
	add_file(python->job, "/etc/pip.conf", text.data);
	pass_variables(python, "pip",
	               (const char *[]){ "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", NULL });
}

/* uv looks for the login of an index that has a name in variables of that name. */
static void pass_named_login(struct job *job, jv index)
{
	SBX_AUTO_FREE char *name = sbx_json_text(index, "name");
	SBX_AUTO_FREE char *written = sbx_json_text(index, "url");
	SBX_AUTO(url) url = { 0 };

	if (!name || !written || !url_parse(written, &url))
		return;
	for (int is_password = 0; is_password < 2; is_password++) {
		SBX_AUTO_FREE char *variable =
			registry_variable("UV_INDEX", name, is_password ? "PASSWORD" : "USERNAME");
		const char *value =
			sbx_policy_bound_hosts(job->policy, variable) ? NULL : getenv(variable);
		SBX_AUTO_FREE char *inside =
			value && (is_password || sbx_secret_in_value(NULL, value))
				? registry_token(job, "uv", &url, value)
				: sbx_strdup(value);

		if (inside)
			sbx_strings_addf(&job->brought->luggage.environment, "%s=%s", variable,
			                 inside);
	}
}

/* Of a table, only what says where packages come from. */
static jv adapt_uv(struct python *python, jv value)
{
	static const char *const keys[] = {
		"index", "index-url", "extra-index-url", "index-strategy", "pip",          "name",
		"url",   "default",   "explicit",        "format",         "authenticate", NULL,
	};
	jv_kind kind = jv_get_kind(value);

	if (kind == JV_KIND_STRING) {
		SBX_AUTO_FREE char *text = adapt_url(python, "uv", jv_string_value(value));

		return text ? jv_string(text) : jv_null();
	}
	if (kind != JV_KIND_ARRAY && kind != JV_KIND_OBJECT)
		return jv_copy(value);

	jv kept = kind == JV_KIND_ARRAY ? jv_array() : jv_object();

	pass_named_login(python->job, value);
	SBX_JSON_EACH(each, value) {
		if (!each.key)
			kept = jv_array_append(kept, adapt_uv(python, each.value));
		else if (sbx_text_index(keys, each.key) >= 0)
			sbx_json_set(&kept, each.key, adapt_uv(python, each.value));
	}
	return kept;
}

static void bring_uv(struct python *python)
{
	SBX_AUTO_FREE char *usual = config_path("uv/uv.toml");
	const char *paths[] = { "/etc/uv/uv.toml", getenv("UV_CONFIG_FILE") ?: usual };
	const char *places[] = { "/etc/uv/uv.toml", "~/.config/uv/uv.toml" };

	for (size_t i = 0; i < SBX_COUNT(paths); i++) {
		SBX_AUTO_JSON jv document = read_document(python->job, paths[i], USER_ONLY);
		SBX_AUTO_JSON jv kept = adapt_uv(python, document);
		SBX_AUTO(sbx_buffer) text = { 0 };

		sbx_toml_print(&text, kept);
		add_file(python->job, places[i], text.length ? text.data : NULL);
	}
	pass_variables(python, "uv",
	               (const char *[]){ "UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL",
	                                 "UV_EXTRA_INDEX_URL", NULL });
}

/* For the indexes that only the project names: the logins that the user has tied to a host. */
static void bring_logins(struct python *python)
{
	const struct sbx_policy *policy = python->job->policy;

	SBX_EACH(host, &policy->egress.registries) {
		SBX_AUTO_FREE char *written = sbx_format("https://%s/", *host);
		SBX_AUTO(url) url = { 0 };

		if (url_parse(written, &url))
			add_netrc_login(python, "netrc", &url);
	}
	SBX_EACH(binding, &policy->credentials) {
		if (fnmatch("UV_INDEX_*_PASSWORD", binding->name, 0) != 0)
			continue;

		int stem_length = (int)(strrchr(binding->name, '_') - binding->name);
		SBX_AUTO_FREE char *variable =
			sbx_format("%.*s_USERNAME", stem_length, binding->name);
		const char *user = sbx_policy_bound_hosts(python->job->policy, variable)
		                           ? NULL
		                           : getenv(variable);

		if (user && !sbx_secret_in_value(NULL, user))
			sbx_strings_addf(&python->job->brought->luggage.environment, "%s=%s",
			                 variable, user);
	}
}

void survey_netrc(struct job *job)
{
	SBX_AUTO(python) python = { job };

	read_netrc(&python);
	SBX_EACH(registry, &job->survey->found) {
		SBX_AUTO_FREE char *host =
			sbx_strndup(registry->host, strcspn(registry->host, ":"));

		registry->has_token |= netrc_field(&python, host, "password") != NULL;
	}
}

void bring_python(struct job *job)
{
	SBX_AUTO(python) python = { job };

	read_netrc(&python);
	bring_pip(&python);
	bring_uv(&python);
	if (!job->survey)
		bring_logins(&python);
	add_file(job, NETRC_INSIDE, python.netrc_inside.data);
	if (python.netrc_inside.data)
		sbx_strings_add(&job->brought->luggage.environment, "NETRC=" NETRC_INSIDE);
}
