#include "egress/ports.h"

#include "init/listener.h"

#define MAX_PORTS 128

SBX_SHAPE(sbx_publication, SBX_INT(sbx_publication, port), SBX_INT(sbx_publication, host_port));

bool sbx_port_is_open(const struct sbx_policy *policy, const struct sbx_crossing *crossing)
{
	bool is_host = crossing->direction == SBX_PORT_HOST;
	const int64_t *ports = is_host ? policy->ports.host.items : policy->ports.publish.items;

	for (size_t i = is_host ? policy->ports.host.count : policy->ports.publish.count; i-- > 0;)
		if (ports[i] == crossing->port)
			return true;
	return false;
}

int sbx_port_check(const struct sbx_policy *policy, const struct sbx_crossing *crossing,
                   struct sbx_error *err)
{
	uint16_t port = crossing->port;

	if (policy->ports.host.count + policy->ports.publish.count > MAX_PORTS)
		return sbx_fail(err, "too_large", "at most %d ports can be open", MAX_PORTS);
	/* Published, they would lend the sandbox's credentials to every user of the machine. */
	if (port == SBX_PROXY_PORT || port == SBX_DIRECT_PORT)
		return sbx_fail(err, "bad_value", "the sandbox's own proxy has port %u", port);
	if (crossing->direction == SBX_PORT_PUBLISHED &&
	    sbx_port_is_open(policy, &(struct sbx_crossing){ SBX_PORT_HOST, port }))
		return sbx_fail(err, "bad_value", "port %u is a host port, which leads back out",
		                port);
	return 0;
}
