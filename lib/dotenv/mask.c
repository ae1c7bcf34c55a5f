#include "dotenv/mask.h"

#include "base/digest.h"
#include "base/text.h"
#include "dotenv/harmless.h"
#include "http/url.h"

#define PREAMBLE "# Masked by sandbox: secrets are placeholders, and comments are left out.\n"
#define SCHEME_BYTES "abcdefghijklmnopqrstuvwxyz0123456789+:"
#define SCHEME_MAX_BYTES 24
#define DIGITS "0123456789"
#define PASSWORD_MIN_BYTES 8
#define PORT_MAX_DIGITS 5

/* The path of a URL elsewhere may be all that guards it, as with a webhook. */
static const char *const common_segments[] = {
	"api", "graphql", "rest", "auth", "oauth", "callback", "v1", "v2", "v3", "0", "1", NULL,
};

/* Each part is NULL if it is missing. */
struct url {
	char *scheme; /* the start of the text that all the others point into */
	char *user, *password, *host, *port, *path, *query;
};

static void url_release(struct url *url)
{
	free(url->scheme);
}

/* Ends the text at `separator`, which may be NULL, and returns what follows. */
static char *cut(char *separator)
{
	if (separator)
		*separator++ = '\0';
	return separator;
}

/* An @ after the host may mean a password with a slash in it, so that makes it no URL. */
static bool url_parse(const struct sbx_dotenv_entry *entry, struct url *url)
{
	const char *value = entry->value, *mark = strstr(value, "://");

	if (!mark || mark == value || mark - value > SCHEME_MAX_BYTES ||
	    value + strspn(value, SCHEME_BYTES) < mark || strpbrk(value, " \t\n#\"'`\\") ||
	    strchr(mark + 3 + strcspn(mark + 3, "/?"), '@') || sbx_name_says_secret(entry->name))
		return false;
	url->scheme = sbx_strdup(value);
	url->host = cut(url->scheme + (mark - value)) + 2;
	url->query = cut(strchr(url->host, '?'));
	url->path = cut(strchr(url->host, '/'));
	if (strchr(url->host, '@')) {
		url->user = url->host;
		url->host = cut(strrchr(url->user, '@'));
		url->password = cut(strchr(url->user, ':'));
	}
	url->port = cut(strchr(strchr(url->host, ']') ?: url->host, ':'));
	return !url->port || sbx_value_is_reference(url->port) ||
	       (!url->port[strspn(url->port, DIGITS)] && strlen(url->port) <= PORT_MAX_DIGITS);
}

char *sbx_placeholder(const char *seed, const char *name)
{
	SBX_AUTO_FREE char *source = sbx_format("%s %s", seed, name);
	SBX_AUTO_FREE char *digest = sbx_digest_hex(source, strlen(source));

	return sbx_format("sandbox-placeholder-%.32s", digest);
}

struct masking {
	struct sbx_buffer out;
	const char *seed;
	const char *name; /* of the entry */
};

/* Only the entry's own placeholder can be bound, so any other `part` gets a different one. */
static void add_placeholder(struct masking *masking, const char *part)
{
	SBX_AUTO_FREE char *name = sbx_format("%s%s", masking->name, part);
	SBX_AUTO_FREE char *placeholder = sbx_placeholder(masking->seed, name);

	sbx_buffer_add_text(&masking->out, placeholder);
}

static void add_part(struct masking *masking, const char *text, bool is_harmless, const char *part)
{
	if (is_harmless || !*text || sbx_value_is_reference(text))
		sbx_buffer_add_text(&masking->out, text);
	else
		add_placeholder(masking, part);
}

/* On the web, the user may be a token and the password a formality. */
static bool has_real_password(const struct url *url, bool is_web)
{
	return url->password && (!is_web || (strlen(url->password) >= PASSWORD_MIN_BYTES &&
	                                     !sbx_value_is_plain(url->password)));
}

static void add_login(struct masking *masking, const struct url *url, bool is_web)
{
	add_part(masking, url->user,
	         has_real_password(url, is_web) && sbx_value_is_plain(url->user), " user");
	if (url->password) {
		sbx_buffer_add_text(&masking->out, ":");
		add_part(masking, url->password, false, "");
	}
	sbx_buffer_add_text(&masking->out, "@");
}

static bool is_loopback(const char *host)
{
	return sbx_text_index(
		       (const char *[]){ "localhost", "127.0.0.1", "0.0.0.0", "[::1]", NULL },
		       host) >= 0;
}

static void add_path(struct masking *masking, char *path, bool is_guarded)
{
	for (char *segment; (segment = strsep(&path, "/"));) {
		bool is_harmless = sbx_text_index(common_segments, segment) >= 0 ||
		                   (is_guarded && sbx_value_is_plain(segment));

		sbx_buffer_add_text(&masking->out, "/");
		add_part(masking, segment, is_harmless, " path");
	}
}

static void add_query(struct masking *masking, char *query)
{
	const char *separator = "?";

	for (char *name; (name = strsep(&query, "&"));) {
		const char *value = cut(strchr(name, '='));

		if (!value || !sbx_value_is_plain(name))
			continue;
		sbx_buffer_addf(&masking->out, "%s%s=", separator, name);
		add_part(masking, value, sbx_value_is_harmless(name, value), " query");
		separator = "&";
	}
}

static bool is_web_url(const struct url *url)
{
	return sbx_after(url->scheme, "http") || sbx_after(url->scheme, "ws");
}

/* A program must still be able to parse it, and to find a server that runs beside it. */
static void add_url(struct masking *masking, const struct url *url)
{
	bool is_web = is_web_url(url);
	bool is_database = !is_web && url->password;

	sbx_buffer_addf(&masking->out, "%s://", url->scheme);
	if (url->user)
		add_login(masking, url, is_web);
	add_part(masking, url->host, is_loopback(url->host) || sbx_value_is_plain(url->host),
	         " host");
	if (url->port)
		sbx_buffer_addf(&masking->out, ":%s", url->port);
	add_path(masking, url->path,
	         is_database || is_loopback(url->host) || (!is_web && !strchr(url->host, '.')));
	add_query(masking, url->query);
}

static void add_entry(struct masking *masking, const struct sbx_dotenv_entry *entry,
                      bool is_unmasked)
{
	const char quote[] = { entry->quote, '\0' };
	SBX_AUTO(url) url = { 0 };

	masking->name = entry->name;
	sbx_buffer_addf(&masking->out, "%s%s=%s", entry->exported ? "export " : "", entry->name,
	                quote);
	if (is_unmasked || sbx_value_is_harmless(entry->name, entry->value))
		sbx_buffer_add_text(&masking->out, entry->value);
	else if (url_parse(entry, &url))
		add_url(masking, &url);
	else
		add_placeholder(masking, "");
	sbx_buffer_addf(&masking->out, "%s\n", quote);
}

char *sbx_dotenv_mask(const struct sbx_dotenv *dotenv, const struct sbx_strings *unmasked,
                      const char *seed)
{
	struct masking masking = { .seed = seed };

	if (!dotenv->count)
		return NULL;
	sbx_buffer_add_text(&masking.out, PREAMBLE);
	SBX_EACH(entry, dotenv)
		add_entry(&masking, entry, sbx_strings_has(unmasked, entry->name));
	return sbx_buffer_take(&masking.out);
}

bool sbx_dotenv_is_url(const struct sbx_dotenv_entry *entry)
{
	SBX_AUTO(url) url = { 0 };

	return url_parse(entry, &url);
}

char *sbx_dotenv_secret(const struct sbx_dotenv_entry *entry)
{
	SBX_AUTO(url) url = { 0 };
	struct sbx_buffer password = { 0 };

	if (!url_parse(entry, &url))
		return *entry->value && !sbx_value_is_reference(entry->value)
		               ? sbx_strdup(entry->value)
		               : NULL;
	if (!url.password || !*url.password || sbx_value_is_reference(url.password))
		return NULL;
	sbx_url_decode(url.password, strlen(url.password), &password);
	return sbx_buffer_take(&password);
}

uint16_t sbx_dotenv_local_database(const struct sbx_dotenv_entry *entry)
{
	static const struct {
		const char *scheme;
		uint16_t port;
	} usual[] = {
		{ "postgres", 5432 }, { "mysql", 3306 }, { "redis", 6379 },
		{ "mongodb", 27017 }, { "amqp", 5672 },
	};
	SBX_AUTO(url) url = { 0 };

	if (!url_parse(entry, &url) || is_web_url(&url) || !is_loopback(url.host))
		return 0;
	if (url.port) {
		unsigned long port = strtoul(url.port, NULL, 10);

		return port <= UINT16_MAX ? port : 0;
	}
	for (size_t i = 0; i < SBX_COUNT(usual); i++)
		if (sbx_after(url.scheme, usual[i].scheme))
			return usual[i].port;
	return 0;
}
