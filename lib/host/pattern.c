#include "base/text.h"
#include "host/host.h"

static unsigned offset_bits(const struct sbx_host_pattern *pattern)
{
	return IN6_IS_ADDR_V4MAPPED(&pattern->base.address) ? SBX_IPV4_OFFSET_BITS : 0;
}

/* The size of a range stands between its address and its port: "[fd00::/16]:22". */
static int parse_range(const char *text, const char *slash, struct sbx_host_pattern *pattern,
                       struct sbx_error *err)
{
	SBX_AUTO_FREE char *size = sbx_strndup(slash + 1, strspn(slash + 1, "0123456789"));
	SBX_AUTO_FREE char *rest =
		sbx_format("%.*s%s", (int)(slash - text), text, slash + 1 + strlen(size));
	const char *after = slash + 1 + strlen(size);
	int64_t bits;

	if (sbx_destination_parse(rest, strlen(rest), 0, &pattern->base, err) < 0 ||
	    !pattern->base.is_address || (*after && *after != (offset_bits(pattern) ? ':' : ']')) ||
	    !sbx_text_to_int(size, 0, SBX_ADDRESS_BITS - offset_bits(pattern), &bits))
		return sbx_fail(err, "bad_host", "'%s' is not a range, as 10.1.0.0/16 is", text);
	pattern->prefix_bits = offset_bits(pattern) + (unsigned)bits;

	struct in6_addr start = sbx_address_prefix(&pattern->base.address, pattern->prefix_bits);

	sbx_destination_set_address(&pattern->base, &start);
	return 0;
}

int sbx_host_pattern_parse(const char *text, struct sbx_host_pattern *pattern,
                           struct sbx_error *err)
{
	const char *domain = sbx_after(text, "*.");
	const char *host = domain ? domain : text;
	const char *slash = strchr(text, '/');

	*pattern =
		(struct sbx_host_pattern){ .subdomains = domain, .prefix_bits = SBX_ADDRESS_BITS };
	if (slash)
		return parse_range(text, slash, pattern, err);
	if (sbx_destination_parse(host, strlen(host), 0, &pattern->base, err) < 0)
		return -1;
	if (domain && pattern->base.is_address)
		return sbx_fail(err, "bad_host", "'%s' puts a wildcard before an address", text);
	return 0;
}

char *sbx_host_pattern_format(const struct sbx_host_pattern *pattern)
{
	struct sbx_destination shown = pattern->base;
	size_t length = strlen(shown.host);

	if (pattern->prefix_bits < SBX_ADDRESS_BITS)
		snprintf(shown.host + length, sizeof(shown.host) - length, "/%u",
		         pattern->prefix_bits - offset_bits(pattern));

	SBX_AUTO_FREE char *text = sbx_destination_format(&shown);

	return sbx_format("%s%s", pattern->subdomains ? "*." : "", text);
}
