/* Host patterns as people write them. */
#include "host/host.h"

#include "base/text.h"

#include <ctype.h>
#include <dlfcn.h>
#include <idn2.h>
#include <libpsl.h>

#define WIDEST_IPV4_BITS 8
#define WIDEST_IPV6_BITS 16

/* Few patterns need these libraries, and linking them would slow every start. */
#define LIBIDN2 "libidn2.so.0"
#define LIBPSL "libpsl.so.5"
#define LOAD(library, function, err) ((__typeof__(function) *)load(library, #function, err))

static void *load(const char *library, const char *function, struct sbx_error *err)
{
	void *handle = dlopen(library, RTLD_LAZY);
	void *symbol = handle ? dlsym(handle, function) : NULL;

	if (!symbol)
		sbx_error_set(err, "unsupported", "cannot check a host pattern: %s", dlerror());
	return symbol;
}

static bool is_ascii(const char *text)
{
	while (*text && isascii(*text))
		text++;
	return !*text;
}

/* Respells the name in a pattern as DNS has it. */
static int to_ascii(char **text, struct sbx_error *err)
{
	__auto_type lookup = LOAD(LIBIDN2, idn2_lookup_u8, err);
	const char *start = sbx_after(*text, "*.") ? *text + 2 : *text;
	SBX_AUTO_FREE char *name = sbx_strndup(start, strcspn(start, ":"));
	SBX_AUTO_FREE uint8_t *ascii = NULL;

	if (!lookup)
		return -1;
	if (lookup((uint8_t *)name, &ascii, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL) != IDN2_OK)
		return sbx_fail(err, "bad_host", "'%s' is not a valid international name", name);
	sbx_replace(text, sbx_format("%.*s%s%s", (int)(start - *text), *text, (char *)ascii,
	                             start + strlen(name)));
	return 0;
}

/* The message leaves the URL out, since it may hold a password. */
static int refuse_url(const char *text, struct sbx_error *err)
{
	const char *scheme_end = strstr(text, "://");
	const char *start = scheme_end ? scheme_end + 3 : text;
	SBX_AUTO_FREE char *authority = sbx_strndup(start, strcspn(start, "/?#"));
	char *user_end = strrchr(authority, '@');
	char *host = user_end ? user_end + 1 : authority;
	char *colon = strrchr(host, ':');
	bool is_scp_style = user_end && !scheme_end && colon && !isdigit((unsigned char)colon[1]);

	if (is_scp_style)
		*colon = '\0';
	return sbx_fail(err, "bad_host", "this is a URL, not a host; write '%s%s'", host,
	                is_scp_style ? ":22" : "");
}

static bool is_url(const char *text)
{
	const char *slash = strchr(text, '/');
	bool is_range = slash && isdigit((unsigned char)slash[1]) &&
	                text + strspn(text, "0123456789abcdefABCDEF.:[") == slash;

	return strpbrk(text, "@?#") || (slash && !is_range);
}

static int check_form(const char *text, struct sbx_error *err)
{
	const char *domain = sbx_after(text, "*.");

	if (is_url(text))
		return refuse_url(text, err);
	if (*text == '*' && strchr(":", text[strspn(text, "*.")]))
		return sbx_fail(err, "bad_host",
		                "'%s' covers every host; name the hosts, or choose a network.mode",
		                text);
	if (strchr(domain ? domain : text, '*'))
		return sbx_fail(err, "bad_host",
		                "'%s' has a wildcard that is not its whole first label, as in "
		                "*.example.org",
		                text);
	if (*text == '.' && text[1])
		return sbx_fail(err, "bad_host", "'%s' starts with a dot; write '*%s'", text, text);
	return 0;
}

static const psl_ctx_t *public_suffixes(struct sbx_error *err)
{
	static psl_ctx_t *suffixes;
	__auto_type latest = suffixes ? NULL : LOAD(LIBPSL, psl_latest, err);

	if (latest && !(suffixes = latest(NULL)))
		sbx_error_set(err, "unsupported", "the list of public suffixes is not installed");
	return suffixes;
}

const char *sbx_name_domain(const char *name)
{
	static __typeof__(psl_registrable_domain) *find;
	struct sbx_error ignored;
	const psl_ctx_t *suffixes = public_suffixes(&ignored);

	if (suffixes && !find)
		find = LOAD(LIBPSL, psl_registrable_domain, &ignored);
	return (find ? find(suffixes, name) : NULL) ?: name;
}

/* Only registries' suffixes count: a company's own, like githubusercontent.com, can be allowed. */
static int check_not_public_suffix(const char *domain, struct sbx_error *err)
{
	const psl_ctx_t *suffixes = public_suffixes(err);
	__auto_type is_suffix = LOAD(LIBPSL, psl_is_public_suffix2, err);

	if (!suffixes || !is_suffix)
		return -1;
	if (is_suffix(suffixes, domain, PSL_TYPE_ICANN))
		return sbx_fail(err, "bad_host",
		                "'*.%s' covers a public suffix, where anyone can register a name; "
		                "name a domain below it",
		                domain);
	return 0;
}

static bool is_huge_range(const struct sbx_host_pattern *pattern)
{
	struct in6_addr ipv4 = sbx_address_from_ipv4((struct in_addr){ 0 });
	struct in6_addr around_ipv4 = sbx_address_prefix(&ipv4, pattern->prefix_bits);

	if (IN6_IS_ADDR_V4MAPPED(&pattern->base.address))
		return pattern->prefix_bits < SBX_IPV4_OFFSET_BITS + WIDEST_IPV4_BITS;
	return pattern->prefix_bits < WIDEST_IPV6_BITS ||
	       IN6_ARE_ADDR_EQUAL(&around_ipv4, &pattern->base.address);
}

static int check_reach(const char *text, const struct sbx_host_pattern *pattern,
                       enum sbx_pattern_use use, struct sbx_error *err)
{
	bool is_range = pattern->prefix_bits < SBX_ADDRESS_BITS;

	if (use == SBX_PATTERN_BLOCK)
		return 0;
	if (use == SBX_PATTERN_EXACT && (is_range || pattern->subdomains))
		return sbx_fail(err, "bad_host", "'%s' covers many hosts; name exactly one", text);
	if (is_range && is_huge_range(pattern))
		return sbx_fail(err, "bad_host",
		                "'%s' is too wide; a range is at most /%d, or /%d in IPv6", text,
		                WIDEST_IPV4_BITS, WIDEST_IPV6_BITS);
	return pattern->subdomains ? check_not_public_suffix(pattern->base.host, err) : 0;
}

char *sbx_host_pattern_clean(const char *written, enum sbx_pattern_use use, struct sbx_error *err)
{
	SBX_AUTO_FREE char *text = sbx_text_trim(written);
	struct sbx_host_pattern pattern;

	if (check_form(text, err) < 0 || (!is_ascii(text) && to_ascii(&text, err) < 0) ||
	    sbx_host_pattern_parse(text, &pattern, err) < 0 ||
	    check_reach(text, &pattern, use, err) < 0)
		return NULL;
	return sbx_host_pattern_format(&pattern);
}
