/* TCP on the loopback interface, in both families. */
#pragma once

#include "base/socket.h"

#include <netinet/in.h>

union sbx_socket_address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

extern const int sbx_loopback_families[2]; /* IPv4 first */

union sbx_socket_address sbx_loopback_address(int family, uint16_t port);

/* Adds a socket that never blocks for each of those families, up to the first that is missing. */
void sbx_loopback_sockets(struct sbx_fds *sockets);
