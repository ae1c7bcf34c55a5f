/* Host names, addresses and patterns for them. Nothing here does I/O. */
#pragma once

#include "base/error.h"

#include <netinet/in.h>

#define SBX_HOST_MAX_BYTES 253

struct sbx_destination {
	char host[SBX_HOST_MAX_BYTES + 1]; /* lowercase, no final dot; or a canonical address */
	uint16_t port;
	bool is_address;
	struct in6_addr address; /* IPv4 as ::ffff:a.b.c.d */
};

/*
 * Parses "host", "host:port" or "[v6]:port" as a sandbox sent it. Any byte outside the alphabet of
 * DNS is refused, and so is every spelling of an address but the usual one.
 */
SBX_MUST_CHECK int sbx_destination_parse(const char *text, size_t length, uint16_t default_port,
                                         struct sbx_destination *destination,
                                         struct sbx_error *err);

enum sbx_pattern_use {
	SBX_PATTERN_ALLOW, /* may not cover a public suffix or a huge range */
	SBX_PATTERN_BLOCK,
	SBX_PATTERN_EXACT, /* one host, as a credential is bound to */
};

/* The canonical spelling of a pattern that a person wrote, or NULL. The caller frees it. */
SBX_MUST_CHECK char *sbx_host_pattern_clean(const char *written, enum sbx_pattern_use use,
                                            struct sbx_error *err);
