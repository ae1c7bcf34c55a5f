/* Connections from the sandbox. Each has a thread, and at most one route that policy allows. */
#pragma once

#include "egress/ports.h"
#include "host/loopback.h"
#include "uploads.h"

#include <sys/queue.h>

struct connection {
	struct stream client;
	struct sbx_destination wanted; /* what it last asked for; the port is 0 before that */
	bool is_direct;               /* it knows of no proxy, and `wanted` is where it was going */
	struct sbx_crossing crossing; /* its port is 0 unless it stays on this machine */
	struct sbx_fds far_sockets;   /* for such a one to reach its server with */

	struct route route;
	bool reached;                    /* by that route */
	struct sbx_destination tls_name; /* the port is 0 unless a handshake has named a host */
	_Atomic int64_t sent_bytes, received_bytes;
	struct meter meter;
	_Atomic bool is_tunnel; /* we read none of what it carries */
	_Atomic bool is_cut;

	/* Keeps the connection upstream open between requests; all go with the route. */
	CURLM *pool;
	CURL *transfer;
	int kept_fd;       /* the pool's socket, or -1 */
	bool offers_http2; /* since the server has refused a handshake without it */

	LIST_ENTRY(connection) link;
};

/* For a client that has begun a connection, and for one that is between requests. */
#define GREETING_SECONDS 10
#define IDLE_SECONDS 600

/* There is nothing to tell the client, or no client to tell. */
#define fail_abandoned(err) sbx_fail(err, "abandoned", "the connection ended")

/* Raises the limit on descriptors as far as it goes. */
void connections_init(void);

SBX_MUST_CHECK int connections_check_room(struct sbx_error *err);

/* Between these two, changes of the settings reach it. The second closes its socket. */
void connection_begin(struct connection *connection);
void connection_end(struct connection *connection);

/* Decides on `wanted`, resolves it, decides on every answer, and makes that the route. */
SBX_MUST_CHECK int connection_admit(struct connection *connection, bool plain_http,
                                    struct sbx_error *err);
/* Decides on the host that its TLS handshake names, now and whenever the settings change. */
SBX_MUST_CHECK int connection_take_name(struct connection *connection,
                                        const struct sbx_destination *name, struct sbx_error *err);
/* Puts on record that bytes can now flow along the route. */
void connection_reached(struct connection *connection);
/* Puts on record why it did not get what it wanted. */
void connection_report(const struct connection *connection, const struct sbx_error *why);

/* Cuts those that the current settings refuse. */
void connections_review(void);
void connections_report_traffic(void);
