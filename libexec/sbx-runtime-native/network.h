/* The network of a new namespace: loopback, and no way out but to sbx-init's listeners. */
#pragma once

#include "base/error.h"

struct network {
	/*
	 * The socket that set up the redirect, or -1 if the kernel could not. Closing it waits for
	 * an RCU grace period, so sbx-init keeps it open.
	 */
	int nftables;
	struct sbx_error why_not;
};

SBX_MUST_CHECK int network_build(struct network *network, struct sbx_error *err);

/* Returns the socket that set it up. */
SBX_MUST_CHECK int redirect_build(struct sbx_error *err);
