#include "ports.h"

#include "dial.h"
#include "events.h"
#include "relay.h"
#include "settings.h"

#include <poll.h>
#include <pthread.h>

/* Held from a look at the supervisor's next packet until that has been taken. */
static pthread_mutex_t receiving = PTHREAD_MUTEX_INITIALIZER;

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
	return stream_wait(server, POLLOUT, stream_deadline(DIAL_SECONDS)) == 0 &&
	       getsockopt(server->fd, SOL_SOCKET, SO_ERROR, &errno, &size) == 0 && errno == 0;
}

/* A server may listen on either family alone. */
static int reach(struct connection *connection, struct stream *server, struct sbx_error *err)
{
	struct sbx_fds *sockets = &connection->far_sockets;

	for (size_t i = 0; i < sockets->count; i++) {
		sbx_close(&server->fd);
		server->fd = sbx_take_fd(&sockets->items[i]);
		if (connects(server, sbx_loopback_families[i], connection->crossing.port))
			return 0;
	}
	return sbx_fail(err, "unreachable", "nothing listens on this port %s",
	                connection->crossing.direction == SBX_PORT_PUBLISHED ? "in the sandbox"
	                                                                     : "of the host");
}

static void fail(struct connection *connection, const struct sbx_error *why)
{
	connection_report(connection, why);
	stream_reset(&connection->client);
	sbx_fds_release(&connection->far_sockets);
}

static void serve_port(struct connection *connection)
{
	SBX_AUTO(stream) server = { .fd = -1 };
	struct sbx_error err;

	if (ports_check(&connection->crossing, &err) < 0 || reach(connection, &server, &err) < 0) {
		fail(connection, &err);
		return;
	}
	sbx_fds_release(&connection->far_sockets);
	stream_tune(connection->client.fd);
	stream_tune(server.fd);
	connection_reached(connection);
	relay(connection, &server, (struct filter){ 0 }, (struct filter){ 0 });
}

static void turn_away(struct connection *connection, const struct sbx_error *why)
{
	fail(connection, why);
	stream_release(&connection->client);
}

/* Returns false if nothing else waits. */
static bool take_steps(int supervisor)
{
	struct sbx_crossing next = { 0 };
	ssize_t length;

	while ((length = recv(supervisor, &next, sizeof(next), MSG_PEEK | MSG_DONTWAIT)) > 0 &&
	       !next.port) {
		recv(supervisor, &next, sizeof(next), MSG_DONTWAIT);
		events_begin_step();
	}
	return length >= 0;
}

void ports_take_steps(int supervisor)
{
	pthread_mutex_lock(&receiving);
	take_steps(supervisor);
	pthread_mutex_unlock(&receiving);
}

static bool take(const struct door *door, struct connection *connection)
{
	struct sbx_crossing *crossing = &connection->crossing;
	struct sbx_fds *fds = &connection->far_sockets;
	ssize_t length = -1;

	poll(&(struct pollfd){ door->fd, POLLIN }, 1, -1);
	pthread_mutex_lock(&receiving);
	if (take_steps(door->fd))
		length = sbx_socket_receive(door->fd, crossing, sizeof(*crossing), fds);
	pthread_mutex_unlock(&receiving);
	if (length == 0)
		poll(NULL, 0, -1); /* The supervisor has gone, as the main thread will find. */
	if (length <= 0 || !fds->count)
		return false;
	connection->client.fd = fds->items[--fds->count];
	connection->wanted = (struct sbx_destination){ "localhost", crossing->port };
	connection->route.to = connection->wanted;
	return true;
}

struct door ports_door(int supervisor)
{
	return (struct door){ take, serve_port, turn_away, supervisor };
}
