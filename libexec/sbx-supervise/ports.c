/*
 * Host ports and published ports. We hold the listeners, so that they outlast sbx-egressd, and hand
 * it each connection unread.
 */
#include "supervisor.h"

#include "host/loopback.h"
#include "init/client.h"

/* A port that is free in one family may be taken in the other. */
#define FREE_PORT_TRIES 8

/* Fresh sockets from the side where a server is, or where its clients are. */
static int make_sockets(const struct supervisor *self, bool inside, struct sbx_fds *sockets,
                        struct sbx_error *err)
{
	if (inside)
		return sbx_init_make_sockets(self->init, sockets, err);
	sbx_loopback_sockets(sockets);
	return sockets->count ? 0 : sbx_fail_errno(err, "make a socket");
}

static const struct port *port_with(const struct supervisor *self, int listener)
{
	SBX_EACH(port, &self->ports)
		for (size_t i = 0; i < port->listeners.count; i++)
			if (port->listeners.items[i] == listener)
				return port;
	sbx_bug("a listener of no port");
}

static void on_connection(struct supervisor *self, int listener)
{
	SBX_AUTO_FD int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	struct sbx_crossing crossing = port_with(self, listener)->crossing;
	SBX_AUTO(sbx_fds) fds = { 0 };
	struct sbx_error err;

	if (client < 0 ||
	    make_sockets(self, crossing.direction == SBX_PORT_PUBLISHED, &fds, &err) < 0)
		return;
	fds.items[fds.count++] = sbx_take_fd(&client);
	egress_hand_over(self, &crossing, &fds);
}

/* Sets *number, if that is 0, to the port that the kernel chose. */
static int listen_at(int socket, int family, uint16_t *number)
{
	union sbx_socket_address address = sbx_loopback_address(family, *number);
	socklen_t size = sizeof(address);

	setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	if (bind(socket, &address.any, size) < 0 || listen(socket, SOMAXCONN) < 0 ||
	    getsockname(socket, &address.any, &size) < 0)
		return -1;
	*number = ntohs(family == AF_INET ? address.v4.sin_port : address.v6.sin6_port);
	return 0;
}

static int listen_in_both(const struct supervisor *self, struct port *port, uint16_t number,
                          struct sbx_error *err)
{
	SBX_AUTO(sbx_fds) sockets = { 0 };

	if (make_sockets(self, port->crossing.direction == SBX_PORT_HOST, &sockets, err) < 0)
		return -1;
	for (size_t i = 0; i < sockets.count; i++) {
		if (listen_at(sockets.items[i], sbx_loopback_families[i], &number) == 0)
			continue;
		if (errno != EADDRNOTAVAIL || i == 0)
			return sbx_fail_errno(err, "listen there");
		sbx_close(&sockets.items[--sockets.count]); /* IPv6 is switched off */
	}
	port->number = number;
	port->listeners = sockets;
	sockets.count = 0;
	return 0;
}

static int open_port(struct supervisor *self, struct port *port, struct sbx_error *err)
{
	uint16_t number = port->crossing.port;

	if (sbx_port_check(&self->launch.policy, &port->crossing, err) < 0)
		return -1;

	int result = listen_in_both(self, port, number, err);

	if (port->crossing.direction == SBX_PORT_PUBLISHED)
		for (int n = 0; n < FREE_PORT_TRIES && result < 0; n++)
			result = listen_in_both(self, port, 0, err);
	for (size_t i = 0; i < port->listeners.count; i++)
		loop_watch(self, port->listeners.items[i], on_connection);
	return result;
}

/* One that fails stays on the list without listeners, so that it is reported once. */
static void add_port(struct supervisor *self, enum sbx_port_direction direction, int64_t number)
{
	struct port fresh = { { direction, (uint16_t)number } };
	struct sbx_error err;

	SBX_EACH(port, &self->ports)
		if (port->crossing.direction == direction && port->crossing.port == number)
			return;
	if (open_port(self, &fresh, &err) < 0) {
		sbx_prefix(&err, "%s port %u stays closed",
		           direction == SBX_PORT_HOST ? "host" : "published", fresh.crossing.port);
		sbx_strings_add(&self->session.notices, err.message);
		log_notice(self, "%s", err.message);
	}
	*SBX_PUSH(&self->ports) = fresh;
}

static void close_port(struct supervisor *self, struct port *port)
{
	for (size_t i = 0; i < port->listeners.count; i++)
		loop_unwatch(self, port->listeners.items[i]);
	sbx_fds_release(&port->listeners);
	*port = self->ports.items[--self->ports.count];
}

static void describe_ports(struct supervisor *self)
{
	struct sbx_session *session = &self->session;

	session->host_ports.count = session->published.count = 0;
	SBX_EACH(port, &self->ports) {
		if (port->listeners.count && port->crossing.direction == SBX_PORT_HOST)
			*SBX_PUSH(&session->host_ports) = port->number;
		else if (port->listeners.count)
			*SBX_PUSH(&session->published) =
				(struct sbx_publication){ port->crossing.port, port->number };
	}
}

void ports_update(struct supervisor *self)
{
	const struct sbx_policy *policy = &self->launch.policy;

	for (size_t i = self->ports.count; i-- > 0;)
		if (!sbx_port_is_open(policy, &self->ports.items[i].crossing))
			close_port(self, &self->ports.items[i]);
	SBX_EACH(number, &policy->ports.publish)
		add_port(self, SBX_PORT_PUBLISHED, *number);
	SBX_EACH(number, &policy->ports.host)
		add_port(self, SBX_PORT_HOST, *number);
	describe_ports(self);
}

void ports_close(struct supervisor *self)
{
	while (self->ports.count)
		close_port(self, self->ports.items);
}
