/* One MCP server. It is gone through twice: first to judge it, and then to bind its tokens. */
#include "job.h"

#include "base/places.h"
#include "base/process.h"
#include "base/text.h"

#include <fnmatch.h>

/* In pieces, which make no trigraph. */
// clang-format off
#define UUID "*/????????" "-????" "-????" "-????" "-????????????*"
// clang-format on

struct server {
	struct job *job;
	const char *name;
	char *what;
	jv definition;
	struct url url; /* zeroed if it is a command */
	bool binds;     /* this is the second time */
};

static void server_release(struct server *server)
{
	free(server->what);
	jv_free(server->definition);
	url_release(&server->url);
}

static SBX_PRINTF(3) bool leave(const struct server *server, const char *fix, const char *format,
                                ...)
{
	va_list arguments;

	va_start(arguments, format);

	SBX_AUTO_FREE char *why = sbx_vformat(format, arguments);

	va_end(arguments);
	leave_behind(server->job, server->what, why, fix);
	return false;
}

const char *url_member(const struct job *job, jv definition)
{
	const struct sbx_strings *names = &job->harness.bring.mcp.fields.url;

	SBX_JSON_EACH(member, definition)
		if (jv_get_kind(member.value) == JV_KIND_STRING &&
		    (sbx_equal(member.key, "url") ||
		     (member.key && sbx_strings_has(names, member.key))))
			return member.key;
	return NULL;
}

static const char *env_member(const struct server *server)
{
	return server->job->harness.bring.mcp.fields.env ?: "env";
}

static const char *headers_member(const struct server *server)
{
	return server->job->harness.bring.mcp.fields.headers ?: "headers";
}

/* JIRA_TOKEN belongs to the host in JIRA_URL, if that is the only such variable. */
static void find_sibling_host(const struct server *server, const char *variable,
                              struct sbx_strings *hosts)
{
	SBX_AUTO_JSON jv env = sbx_json_member(server->definition, env_member(server));

	SBX_JSON_EACH(other, env) {
		SBX_AUTO(url) url = { 0 };

		if (other.key && jv_get_kind(other.value) == JV_KIND_STRING &&
		    strncmp(other.key, variable, strcspn(variable, "_") + 1) == 0 &&
		    !sbx_secret_in_value(other.key, jv_string_value(other.value)) &&
		    url_parse(jv_string_value(other.value), &url) && url.is_secure)
			*SBX_PUSH(hosts) = sbx_destination_format(&url.destination);
	}
	sbx_strings_sort_unique(hosts);
	if (hosts->count > 1)
		sbx_strings_release(hosts);
}

static bool find_hosts(struct server *server, const char *name, struct sbx_strings *hosts)
{
	const struct sbx_strings *bound = sbx_policy_bound_hosts(server->job->policy, name);
	SBX_AUTO_FREE char *fix =
		sbx_format("bind it in config.yaml: credentials: {%s: HOST}", name);

	if (server->url.scheme && !server->url.is_secure)
		return leave(server, "serve it over HTTPS",
		             "%s is a secret, which goes only over TLS", name);
	if (server->url.scheme) {
		*SBX_PUSH(hosts) = sbx_destination_format(&server->url.destination);
	} else if (bound) {
		sbx_strings_add_all(hosts, bound);
		sbx_strings_add(&server->job->brought->lent, name);
	} else {
		find_sibling_host(server, name, hosts);
	}
	return hosts->count || leave(server, fix, "nothing says which host its %s is for", name);
}

static bool admit_all(const struct server *server, const struct sbx_strings *hosts)
{
	SBX_EACH(host, hosts) {
		struct sbx_destination destination;
		struct sbx_error err;

		if (sbx_destination_parse(*host, strlen(*host), 0, &destination, &err) < 0)
			return leave(server, NULL, "%s", err.message);
		if (!admit_host(server->job, server->what, &destination, IMPLIED))
			return false;
	}
	return true;
}

/* Changes *value into what stands for it inside. */
static bool disguise(struct server *server, const char *name, char **value)
{
	SBX_AUTO(sbx_strings) hosts = { 0 };
	SBX_AUTO_FREE char *label = sbx_format("MCP_%s_%s", server->name, name);

	if (!fits_request(*value) || strstr(*value, "://"))
		return leave(server, NULL, "its %s holds a secret that is no token for HTTPS",
		             name);
	if (!find_hosts(server, name, &hosts) || !admit_all(server, &hosts))
		return false;
	if (server->binds)
		sbx_replace(value, bind_secret(server->job, label, *value, &hosts));
	return true;
}

/* Sets one entry of the environment or of the headers. */
static bool put(struct server *server, const char *member, const char *name, const char *written)
{
	bool has_secret = false;
	SBX_AUTO_FREE char *value = expand_variables(server->job, written, &has_secret);
	SBX_AUTO_JSON jv old = sbx_json_member(server->definition, member);

	if ((has_secret || sbx_secret_in_value(name, value)) && !disguise(server, name, &value))
		return false;

	jv entries = jv_get_kind(old) == JV_KIND_OBJECT ? jv_copy(old) : jv_object();

	sbx_json_set(&entries, name, jv_string(value));
	sbx_json_set(&server->definition, member, entries);
	return true;
}

static bool adapt_entries(struct server *server, const char *member, jv entries)
{
	SBX_JSON_EACH(entry, entries) {
		if (!entry.key || jv_get_kind(entry.value) != JV_KIND_STRING)
			return leave(server, "mend it", "its %s is no map of texts", member);
		if (!put(server, member, entry.key, jv_string_value(entry.value)))
			return false;
	}
	return true;
}

/* Spells out a variable of the host's. Sets *stays if the agent has to look for it itself. */
static bool put_variable(struct server *server, const char *member, const char *name,
                         const char *scheme, jv variable, bool *stays)
{
	const char *text = jv_get_kind(variable) == JV_KIND_STRING ? jv_string_value(variable) : "";
	SBX_AUTO_FREE char *written = sbx_format("%s${%s}", scheme, text);

	*stays = !getenv(text) || sbx_policy_bound_hosts(server->job->policy, text);
	return *stays || put(server, member, name ?: text, written);
}

static bool adapt_variables(struct server *server, const char *member, jv variables)
{
	bool is_list = jv_get_kind(variables) == JV_KIND_ARRAY, stays = false;
	SBX_AUTO_JSON jv rest = is_list ? jv_array() : jv_object();

	SBX_JSON_EACH(each, variables) {
		if (!put_variable(server, is_list ? env_member(server) : headers_member(server),
		                  each.key, "", each.value, &stays))
			return false;
		if (stays)
			rest = is_list ? jv_array_append(rest, jv_copy(each.value))
			               : jv_object_set(rest, jv_string(each.key),
			                               jv_copy(each.value));
	}
	sbx_json_set(&server->definition, member, jv_copy(rest));
	return true;
}

static bool adapt_token_variable(struct server *server, const char *member, jv variable)
{
	bool stays = true;
	bool ok = put_variable(server, headers_member(server), "Authorization", "Bearer ", variable,
	                       &stays);

	if (!stays)
		server->definition = jv_object_delete(server->definition, jv_string(member));
	return ok;
}

static bool adapt_parameter(struct server *server, const char *pair, struct sbx_buffer *out)
{
	const char *equals = strchrnul(pair, '='), *written = *equals ? equals + 1 : "";
	SBX_AUTO_FREE char *name = sbx_strndup(pair, equals - pair);
	SBX_AUTO_FREE char *decoded = url_decode(written, strlen(written));
	bool has_secret = false;
	SBX_AUTO_FREE char *value = expand_variables(server->job, decoded, &has_secret);

	has_secret |= sbx_secret_in_value(name, value);
	if (sbx_secret_in_value(NULL, name))
		return leave(server, "send it in a header", "its URL holds a secret");
	if (has_secret && !disguise(server, name, &value))
		return false;

	SBX_AUTO_FREE char *encoded = sbx_equal(value, decoded) ? NULL : url_encode(value);

	sbx_buffer_addf(out, "%s%.1s%s", name, equals, encoded ?: written);
	return true;
}

static bool reach_localhost(const struct server *server)
{
	const struct sbx_policy *policy = server->job->policy;
	int port = server->url.destination.port;
	SBX_AUTO_FREE char *fix = sbx_format("if the agent may use it, pass --host-port %d", port);

	if (!policy->mcp.host_ports)
		return leave(server, NULL, "it runs on this machine, and mcp.host_ports is off");
	SBX_EACH(open, &policy->ports.host)
		if (*open == port)
			return true;
	return leave(server, fix, "it runs on this machine, outside the sandbox");
}

static bool adapt_url(struct server *server, const char *member)
{
	static const char *const loopback[] = { "localhost", "127.0.0.1", "::1", NULL };
	SBX_AUTO_FREE char *written = sbx_json_text(server->definition, member);
	SBX_AUTO(sbx_strings) pairs = { 0 };
	SBX_AUTO(sbx_buffer) text = { 0 };
	char *query = written;
	bool has_secret = false;
	SBX_AUTO_FREE char *base = expand_variables(server->job, strsep(&query, "?"), &has_secret);

	if (!url_parse(base, &server->url))
		return leave(server, NULL, "its URL is not one of HTTP or HTTPS");
	if (has_secret || server->url.user || sbx_secret_in_value(NULL, server->url.rest) ||
	    fnmatch(UUID, server->url.rest, 0) == 0)
		return leave(server, "send it in a header or the query", "its URL holds a secret");
	if (sbx_text_index(loopback, server->url.destination.host) >= 0
	            ? !reach_localhost(server)
	            : !admit_host(server->job, server->what, &server->url.destination, IMPLIED))
		return false;
	sbx_buffer_add_text(&text, base);
	sbx_strings_split(&pairs, query, '&');
	SBX_EACH(pair, &pairs) {
		sbx_buffer_add_text(&text, pair == pairs.items ? "?" : "&");
		if (!adapt_parameter(server, *pair, &text))
			return false;
	}
	sbx_json_set(&server->definition, member, jv_string(text.data));
	return true;
}

/* Adds its texts to `words`, with their variables filled in as they are in the result. */
static jv expand_all(const struct server *server, const char *key, jv value,
                     struct sbx_strings *words, bool *has_secret)
{
	jv expanded = jv_copy(value);

	if (jv_get_kind(value) == JV_KIND_STRING) {
		char *text = expand_variables(server->job, jv_string_value(value), has_secret);

		*has_secret |= sbx_secret_in_value(key, text);
		*SBX_PUSH(words) = text;
		jv_free(expanded);
		return jv_string(text);
	}
	SBX_JSON_EACH(each, value) {
		jv inner = expand_all(server, each.key, each.value, words, has_secret);

		expanded = each.key ? jv_object_set(expanded, jv_string(each.key), inner)
		                    : jv_array_set(expanded, each.position, inner);
	}
	return expanded;
}

static bool check_shown(const struct server *server, const char *path)
{
	SBX_AUTO_FREE char *shown = sbx_place_shorten(path);

	if (*path != '/' || access(path, F_OK) < 0 || sbx_viewer_sees(viewer_of(server->job), path))
		return true;
	return leave(server, "add it, or its folder, to filesystem.allow_read",
	             "it needs %s, which a sandbox does not see", shown);
}

static bool check_program(const struct server *server, const char *name)
{
	SBX_AUTO_FREE char *found =
		strchr(name, '/') ? sbx_strdup(name)
				  : sbx_program_find(name, server->job->request->search_path);

	return found ? check_shown(server, found)
	             : leave(server, NULL, "there is no %s in PATH", name);
}

static bool adapt_other(struct server *server, const char *member, jv value)
{
	SBX_AUTO(sbx_strings) words = { 0 };
	bool has_secret = false;

	sbx_json_set(&server->definition, member,
	             expand_all(server, member, value, &words, &has_secret));
	if (has_secret || sbx_secret_in_words(&words))
		return leave(server, "write ${NAME} there, and bind NAME with `credentials`",
		             "a secret seems to be in its %s", member);
	if (sbx_equal(member, "command") && words.count && !check_program(server, words.items[0]))
		return false;
	SBX_EACH(word, &words)
		if (!check_shown(server, *word))
			return false;
	return true;
}

static bool adapt_member(struct server *server, const char *member, jv value)
{
	const struct sbx_bring_fields *fields = &server->job->harness.bring.mcp.fields;

	if (sbx_equal(member, env_member(server)) || sbx_equal(member, headers_member(server)))
		return adapt_entries(server, member, value);
	if (sbx_equal(member, fields->header_variables) ||
	    sbx_equal(member, fields->passed_variables))
		return adapt_variables(server, member, value);
	if (sbx_equal(member, fields->token_variable))
		return adapt_token_variable(server, member, value);
	return adapt_other(server, member, value);
}

static jv adapt(struct job *job, const char *name, jv definition, bool binds)
{
	SBX_AUTO(server) server = { job, name, sbx_format("MCP server %s", name),
		                    jv_copy(definition), .binds = binds };
	SBX_AUTO_JSON jv command = sbx_json_member(definition, "command");
	const char *url = url_member(job, definition);
	bool ok =
		url ? adapt_url(&server, url)
		    : jv_is_valid(command) || leave(&server, "mend it", "it has no command or URL");

	SBX_JSON_EACH(member, definition)
		ok = ok && (sbx_equal(member.key, url) ||
		            adapt_member(&server, member.key, member.value));
	return ok ? jv_copy(server.definition) : jv_invalid();
}

/* A server that stays behind opens no host. */
jv adapt_server(struct job *job, const char *name, jv definition)
{
	struct sbx_flag_settings *needs = &job->brought->needs;
	size_t needs_before = needs->count;
	SBX_AUTO_JSON jv trial = adapt(job, name, definition, false);

	if (jv_is_valid(trial))
		return adapt(job, name, definition, true);
	while (needs->count > needs_before)
		sbx_flag_setting_release(&needs->items[--needs->count]);
	return jv_invalid();
}
