#include "ports.h"

#include "relay.h"
#include "settings.h"

#include <poll.h>

#define CONNECT_SECONDS 30

int ports_check(const struct sbx_crossing *crossing, struct sbx_error *err)
{
	HOLD_SETTINGS(settings);

	if (sbx_port_is_open(&settings->config.policy, crossing))
		return 0;
	return sbx_fail(err, "port_not_allowed", "the port has been closed");
}

static bool connects(struct stream *server, int family, uint16_t port)
{
	union sbx_socket_address address = sbx_loopback_address(family, port);
	socklen_t size = sizeof(errno);

	if (connect(server->fd, &address.any, sizeof(address)) < 0 && errno != EINPROGRESS)
		return false;
	return stream_wait(server, POLLOUT, stream_deadline(CONNECT_SECONDS)) == 0 &&
	       getsockopt(server->fd, SOL_SOCKET, SO_ERROR, &errno, &size) == 0 && errno == 0;
}

/* A server may listen on either family alone. */
static int dial(struct connection *connection, struct stream *server, struct sbx_error *err)
{
	SBX_AUTO(sbx_fds) sockets = connection->far_sockets;

	for (size_t i = 0; i < sockets.count; i++) {
		sbx_close(&server->fd);
		server->fd = sbx_take_fd(&sockets.items[i]);
		if (connects(server, sbx_loopback_families[i], connection->crossing.port))
			return 0;
	}
	return sbx_fail(err, "unreachable", "nothing listens on this port %s",
	                connection->crossing.direction == SBX_PORT_PUBLISHED ? "in the sandbox"
	                                                                     : "of the host");
}

static void serve_port(void *argument)
{
	struct connection *connection = argument;
	SBX_AUTO(stream) server = { .fd = -1 };
	struct sbx_error err;

	if (dial(connection, &server, &err) < 0 || ports_check(&connection->crossing, &err) < 0) {
		connection_report(connection, &err);
		stream_reset(&connection->client);
	} else {
		stream_tune(server.fd);
		connection_reached(connection);
		relay(connection, &server, (struct filter){ 0 }, (struct filter){ 0 });
	}
	connection_end(connection);
}

void ports_accept(int supervisor)
{
	struct connection fresh = { .wanted.host = "localhost" };
	SBX_AUTO(sbx_fds) fds = { 0 };
	struct sbx_error err;

	if (sbx_socket_receive(supervisor, &fresh.crossing, sizeof(fresh.crossing), &fds) <= 0 ||
	    !fds.count)
		return;
	fresh.client.fd = fds.items[fds.count - 1];
	fresh.far_sockets = fds;
	fresh.far_sockets.count--;
	fresh.wanted.port = fresh.crossing.port;
	fresh.route.to = fresh.wanted;
	stream_tune(fresh.client.fd);
	if (ports_check(&fresh.crossing, &err) < 0 ||
	    connection_start(&fresh, serve_port, &err) < 0)
		connection_report(&fresh, &err);
	else
		fds.count = 0;
}
