/* Request rules as people write them. */
#include "base/text.h"
#include "host/host.h"
#include "http/url.h"
#include "policy/requests.h"
#include "policy/setting.h"

#include <ctype.h>

#define RULE_MAX_BYTES 1024

#define refuse(err, ...) (sbx_error_set(err, "bad_value", __VA_ARGS__), (char *)NULL)

/* A misspelled method would block nothing. */
static const char *const known_methods[] = {
	SBX_ANY,  SBX_WEBSOCKET, "GET",    "HEAD",   "OPTIONS",  "POST",      "PUT",   "PATCH",
	"DELETE", "TRACE",       "QUERY",  "REPORT", "PROPFIND", "PROPPATCH", "MKCOL", "COPY",
	"MOVE",   "LOCK",        "UNLOCK", "MERGE",  "PURGE",    NULL,
};

bool sbx_method_is_known(const char *method)
{
	return sbx_text_index(known_methods, method) >= 0;
}

void sbx_request_rules_hosts(const struct sbx_policy *policy, struct sbx_strings *hosts)
{
	sbx_strings_add_all(hosts, &policy->requests.read_only);
	sbx_strings_add_all(hosts, &policy->egress.registries);
	SBX_EACH(entry, &policy->requests.block) {
		SBX_AUTO(sbx_strings) words = { 0 };

		sbx_strings_split(&words, *entry, ' ');
		if (words.count > 1)
			sbx_strings_add(hosts, words.items[1]);
	}
}

char *sbx_clean_host_alone(const char *written, struct sbx_error *err)
{
	SBX_AUTO_FREE char *host = sbx_host_pattern_clean(written, SBX_PATTERN_EXACT, err);
	struct sbx_host_pattern pattern;

	if (!host || sbx_host_pattern_parse(host, &pattern, err) < 0)
		return NULL;
	return pattern.base.port ? refuse(err, "'%.80s': name the host without a port", written)
	                         : SBX_TAKE(host);
}

char *sbx_clean_key_exception(const char *written, struct sbx_error *err)
{
	const char *start = written + strspn(written, " ");
	size_t length = strcspn(start, " ");
	const char *file = start + length + strspn(start + length, " ");
	SBX_AUTO_FREE char *word = sbx_strndup(start, length);

	if (!*file)
		return refuse(err, "write it as HOST FILE: api.example.org .env");
	if (*file == '/' || sbx_after(file, "~/") || sbx_after(file, "../"))
		return refuse(
			err,
			"name the masked file by its path within the project, such as app/.env");

	SBX_AUTO_FREE char *host = sbx_clean_host_alone(word, err);

	return host ? sbx_format("%s %s", host, sbx_after(file, "./") ?: file) : NULL;
}

char *sbx_clean_ruled_host(const char *written, struct sbx_error *err)
{
	return sbx_equal(written, SBX_ANY) ? sbx_strdup(written)
	                                   : sbx_clean_blocked_host(written, err);
}

static char *clean_methods(char *written, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) methods = { 0 };

	for (char *at = written; *at; at++)
		*at = (char)toupper((unsigned char)*at);
	sbx_strings_split(&methods, written, ',');
	SBX_EACH(method, &methods)
		if (!sbx_method_is_known(*method))
			return refuse(err,
			              "'%.80s' is no HTTP method; a rule is METHODS HOST [/PATH]",
			              *method);
	return methods.count ? sbx_strings_join(&methods, ",")
	                     : refuse(err, "a rule starts with its methods, or with *");
}

static bool is_plain_path(const char *written)
{
	SBX_AUTO_FREE char *path =
		sbx_url_path(written, SBX_URL_SPLITS_ESCAPES | SBX_URL_DROPS_PARAMETERS);

	return path && *written == '/' && !strchr(written, '?');
}

/* Space after a comma stays within the list of methods. */
static void split_words(const char *written, struct sbx_strings *words)
{
	SBX_AUTO(sbx_buffer) text = { 0 };

	for (; *written; written++)
		if (!isspace((unsigned char)*written))
			sbx_buffer_add(&text, written, 1);
		else if (text.length && text.data[text.length - 1] != ',')
			sbx_buffer_add_text(&text, " ");
	sbx_strings_split(words, text.data, ' ');
}

char *sbx_clean_request_rule(const char *written, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) words = { 0 };

	if (strlen(written) > RULE_MAX_BYTES)
		return refuse(err, "a rule has at most %d bytes", RULE_MAX_BYTES);
	split_words(written, &words);
	if (words.count < 2 || words.count > 3 || (strstr(words.items[1], "://")))
		return refuse(err,
		              "write a rule as METHODS HOST [/PATH]: POST,PUT example.org /v1/**");
	if (words.count == 3 && !is_plain_path(words.items[2]))
		return refuse(err, "'%.200s': a path starts with /, and has no query, . or ..",
		              words.items[2]);

	SBX_AUTO_FREE char *methods = clean_methods(words.items[0], err);
	SBX_AUTO_FREE char *host = methods ? sbx_clean_ruled_host(words.items[1], err) : NULL;

	if (!host)
		return NULL;
	sbx_replace(&words.items[0], SBX_TAKE(methods));
	sbx_replace(&words.items[1], SBX_TAKE(host));
	return sbx_strings_join(&words, " ");
}
