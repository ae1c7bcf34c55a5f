/* The server name in the first bytes of a TLS connection. Nothing here does I/O. */
#pragma once

#include "host/host.h"

#define HELLO_MAX_BYTES (32 * SBX_KIB)
#define HELLO_FIRST_BYTE 22

enum hello {
	HELLO_MALFORMED,
	HELLO_INCOMPLETE,
	HELLO_NOT_TLS,
	HELLO_NAMELESS,
	HELLO_NAMED,
};

/* With HELLO_NAMED, *name is filled in, with `port`. */
enum hello hello_parse(const void *bytes, size_t length, uint16_t port,
                       struct sbx_destination *name);
