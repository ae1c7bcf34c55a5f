/* Large uploads: what the sandbox has sent to each host, domain and address, in all. */
#pragma once

#include "route.h"

enum upload_scope {
	UPLOAD_HOST,
	UPLOAD_DOMAIN,
	UPLOAD_ADDRESS,
	UPLOAD_SCOPES
};

/* Where one route's bytes are counted. A zeroed one counts nothing. */
struct meter {
	const struct sbx_destination *to;
	struct account *accounts[UPLOAD_SCOPES];
};

/* Borrows the route. Both fail with "large_upload" once nothing more may be sent along it. */
SBX_MUST_CHECK int uploads_open(struct meter *meter, const struct route *route,
                                struct sbx_error *err);
/* Call it before the bytes leave. */
SBX_MUST_CHECK int uploads_charge(const struct meter *meter, size_t bytes, struct sbx_error *err);
