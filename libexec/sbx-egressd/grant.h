/* The credential whose value expires. sbx-tokend renews it; the sandbox's placeholder never ends.
 */
#pragma once

#include "reply.h"

/* The secrets of one request, with the token of the moment among them. */
struct lease {
	struct sbx_credential current, previous;
	struct secrets secrets;
};

void lease_release(struct lease *lease);

/*
 * Sees to a request that has been admitted, and may lend it the lease's secrets. Returns 1 if it
 * was for the issuer and has been answered, 0 if it is to be passed on, or -1.
 */
SBX_MUST_CHECK int grant_attend(const struct sbx_egress_config *config, struct lease *lease,
                                struct request *request, struct reply *reply,
                                struct sbx_error *err);
