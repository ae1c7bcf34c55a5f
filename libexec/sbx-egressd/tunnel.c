#include "tunnel.h"

#include "dial.h"
#include "guard.h"
#include "hello.h"
#include "refusal.h"
#include "relay.h"

#define ESTABLISHED "HTTP/1.1 200 Connection established\r\n\r\n"

struct screening {
	struct connection *connection;
	struct sbx_error *err;
};

/* Nothing leaves until the hello is whole and has been checked. */
static enum filter_verdict screen_hello(void *state, struct sbx_buffer *in,
                                        SBX_UNUSED struct sbx_buffer *out)
{
	const struct screening *screening = state;
	struct sbx_destination name;

	switch (hello_parse(in->data, in->length, screening->connection->wanted.port, &name)) {
	case HELLO_INCOMPLETE:
		return FILTER_GO_ON;
	case HELLO_NOT_TLS:
	case HELLO_NAMELESS:
		return FILTER_DONE;
	case HELLO_NAMED:
		return connection_take_name(screening->connection, &name, screening->err) < 0
		               ? FILTER_REFUSE
		               : FILTER_DONE;
	default:
		sbx_fail(screening->err, "malformed", "its TLS handshake is malformed");
		return FILTER_REFUSE;
	}
}

int tunnel_confirm(struct connection *connection)
{
	return connection->is_direct
	               ? 0
	               : stream_write(&connection->client, ESTABLISHED, strlen(ESTABLISHED));
}

int tunnel_serve(struct connection *connection, struct sbx_error *err)
{
	SBX_AUTO(stream) server = { .fd = -1 };
	struct screening screening = { connection, err };

	/* In this order, new rules either are seen here or see this tunnel. */
	connection->is_tunnel = true;
	if (guard_tunnel(&connection->wanted, err) < 0 ||
	    route_connect(&connection->route, ROUTE_PLAIN, &server, err) < 0)
		return -1;
	connection_reached(connection);
	if (tunnel_confirm(connection) < 0)
		return 0;
	/* Only now, while the client wakes up. */
	dial_prepare();
	if (!relay(connection, &server, (struct filter){ screen_hello, &screening },
	           (struct filter){ 0 }))
		refuse(connection, LANGUAGE_TLS, err);
	return 0;
}
