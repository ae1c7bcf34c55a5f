/* Asking the host's resolver. This sends the name out, so the policy comes first. */
#pragma once

#include "base/error.h"

#include <netinet/in.h>

#define MAX_ANSWERS 16

/* In the order to try them; IPv4 as ::ffff:a.b.c.d. */
struct answers {
	struct in6_addr items[MAX_ANSWERS];
	size_t count;
};

/* Fails with "unreachable". An answer is remembered for a few seconds. */
SBX_MUST_CHECK int resolve(const char *name, struct answers *answers, struct sbx_error *err);
