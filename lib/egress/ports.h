/* Ports that cross between the host's loopback and a sandbox's. */
#pragma once

#include "policy/policy.h"

enum sbx_port_direction {
	SBX_PORT_HOST,      /* the server is on the host */
	SBX_PORT_PUBLISHED, /* the server is in the sandbox */
};

/*
 * A packet from the supervisor to sbx-egressd. It brings a fresh socket of each family from the
 * server's side, and then the client's connection. One for port 0 brings none, and says that a step
 * of the agent's begins.
 */
struct sbx_crossing {
	enum sbx_port_direction direction;
	uint16_t port; /* the server's */
};

bool sbx_port_is_open(const struct sbx_policy *policy, const struct sbx_crossing *crossing);
/* Fails for a port that must stay closed although the policy names it. */
SBX_MUST_CHECK int sbx_port_check(const struct sbx_policy *policy,
                                  const struct sbx_crossing *crossing, struct sbx_error *err);

/* A published port, and where the host has it. */
struct sbx_publication {
	int64_t port, host_port;
};
SBX_SHAPED(sbx_publication)
