#include "host/loopback.h"

const int sbx_loopback_families[] = { AF_INET, AF_INET6 };

union sbx_socket_address sbx_loopback_address(int family, uint16_t port)
{
	union sbx_socket_address address = {
		.v6 = { AF_INET6, htons(port), .sin6_addr = IN6ADDR_LOOPBACK_INIT },
	};

	if (family == AF_INET)
		address.v4 =
			(struct sockaddr_in){ AF_INET, htons(port), { htonl(INADDR_LOOPBACK) } };
	return address;
}

void sbx_loopback_sockets(struct sbx_fds *sockets)
{
	for (size_t i = 0; i < SBX_COUNT(sbx_loopback_families); i++) {
		int fd = socket(sbx_loopback_families[i],
		                SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

		if (fd < 0)
			return;
		sockets->items[sockets->count++] = fd;
	}
}
