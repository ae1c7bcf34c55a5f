#include "base/text.h"
#include "host/host.h"

#include <arpa/inet.h>
#include <ctype.h>

#define LABEL_MAX_BYTES 63
#define TEXT_MAX_BYTES (SBX_HOST_MAX_BYTES + sizeof(".:65535") - 1)
#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyz"

void sbx_destination_set_address(struct sbx_destination *destination,
                                 const struct in6_addr *address)
{
	bool is_ipv4 = IN6_IS_ADDR_V4MAPPED(address);

	destination->is_address = true;
	destination->address = *address;
	inet_ntop(is_ipv4 ? AF_INET : AF_INET6, &address->s6_addr32[is_ipv4 ? 3 : 0],
	          destination->host, sizeof(destination->host));
}

/* Cuts `text` down to its host, which it returns, and points at the port if there is one. */
static char *split_port(char *text, const char **port)
{
	char *bracket = *text == '[' ? strchr(text, ']') : NULL;
	char *colon = strchr(text, ':');

	if (bracket && colon && colon < bracket && (!bracket[1] || bracket[1] == ':')) {
		*port = bracket[1] ? bracket + 2 : NULL;
		*bracket = '\0';
		return text + 1;
	}
	if (colon && !strchr(colon + 1, ':')) {
		*port = colon + 1;
		*colon = '\0';
	}
	return text;
}

static bool parse_port(const char *text, uint16_t *port)
{
	int64_t number;

	if (text[strspn(text, DIGITS)] || !sbx_text_to_int(text, 1, UINT16_MAX, &number))
		return false;
	*port = (uint16_t)number;
	return true;
}

static bool parse_address(const char *text, struct in6_addr *address)
{
	struct in_addr ipv4;

	if (inet_pton(AF_INET, text, &ipv4) != 1)
		return inet_pton(AF_INET6, text, address) == 1 && !IN6_IS_ADDR_V4MAPPED(address);
	*address = sbx_address_from_ipv4(ipv4);
	return true;
}

/* The last label starts with a letter, or a resolver could take the name for an address. */
static bool is_name(const char *label)
{
	for (;;) {
		size_t length = strspn(label, LETTERS DIGITS "-_");

		if (length == 0 || length > LABEL_MAX_BYTES)
			return false;
		if (label[length] != '.')
			return !label[length] && strchr(LETTERS, *label);
		label += length + 1;
	}
}

static bool parse_name(const char *text, char name[SBX_HOST_MAX_BYTES + 1])
{
	size_t length = strlen(text);

	if (length && text[length - 1] == '.')
		length--;
	if (length > SBX_HOST_MAX_BYTES)
		return false;
	for (size_t i = 0; i < length; i++)
		name[i] = (char)tolower((unsigned char)text[i]);
	name[length] = '\0';
	return is_name(name);
}

int sbx_destination_parse(const char *text, size_t length, uint16_t default_port,
                          struct sbx_destination *destination, struct sbx_error *err)
{
	char copy[TEXT_MAX_BYTES + 1] = "";
	const char *port = NULL;
	struct in6_addr address;

	*destination = (struct sbx_destination){ .port = default_port };
	if (length > TEXT_MAX_BYTES)
		return sbx_fail(err, "bad_host", "a host has at most %d bytes", SBX_HOST_MAX_BYTES);
	if (memchr(text, '\0', length))
		return sbx_fail(err, "bad_host", "a host cannot hold a NUL byte");
	memcpy(copy, text, length);

	const char *host = split_port(copy, &port);

	if (port && !parse_port(port, &destination->port))
		return sbx_fail(err, "bad_host", "'%s' is not a port from 1 to 65535", port);
	if (parse_address(host, &address))
		sbx_destination_set_address(destination, &address);
	else if (!parse_name(host, destination->host))
		return sbx_fail(err, "bad_host", "'%s' is not a host name or an address", host);
	return 0;
}

char *sbx_destination_format(const struct sbx_destination *destination)
{
	const char *host = destination->host;

	if (!destination->port)
		return sbx_format("%s", host);
	return sbx_format(strchr(host, ':') ? "[%s]:%u" : "%s:%u", host, destination->port);
}
