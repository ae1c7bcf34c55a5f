#include "serve.h"

#include "egress/certificate.h"
#include "exchange.h"
#include "hello.h"
#include "refusal.h"
#include "ruled.h"
#include "tunnel.h"

#include <openssl/err.h>
#include <pthread.h>

#define LAST_HANDSHAKES_SECONDS 1

/* Shared by each handshake until its failure is on record: the client knows of that first. */
static pthread_rwlock_t handshakes = PTHREAD_RWLOCK_INITIALIZER;

void serve_await_handshakes(void)
{
	struct timespec deadline;

	clock_gettime(CLOCK_MONOTONIC, &deadline);
	deadline.tv_sec += LAST_HANDSHAKES_SECONDS;
	pthread_rwlock_clockwrlock(&handshakes, CLOCK_MONOTONIC, &deadline);
}

static int open_tls(struct connection *connection, SSL_CTX *context, struct sbx_error *err)
{
	struct stream *client = &connection->client;
	struct sbx_destination name;

	if (stream_accept_tls(client, context, stream_deadline(GREETING_SECONDS)) < 0) {
		if (!ERR_peek_error())
			return fail_abandoned(err);
		sbx_error_set_tls(err, "agree on TLS with the program inside");
		return sbx_hint(err,
		                "for a host with a credential or a request rule, it must speak "
		                "HTTP/1.1 and trust the file that SSL_CERT_FILE names");
	}

	const char *text = SSL_get_servername(client->tls, TLSEXT_NAMETYPE_host_name);

	if (text &&
	    (sbx_destination_parse(text, strlen(text), connection->wanted.port, &name, err) < 0 ||
	     connection_take_name(connection, &name, err) < 0))
		return -1;
	return 0;
}

static bool shake_hands(struct connection *connection, SSL_CTX *context)
{
	struct sbx_error err;

	pthread_rwlock_rdlock(&handshakes);

	bool is_open = open_tls(connection, context, &err) == 0;

	if (!is_open)
		refuse(connection,
		       SSL_is_init_finished(connection->client.tls) ? LANGUAGE_HTTP : LANGUAGE_NONE,
		       &err);
	pthread_rwlock_unlock(&handshakes);
	return is_open;
}

/* `context` is NULL unless the destination has a credential or a request rule. */
static void serve_opened(struct connection *connection, SSL_CTX *context)
{
	struct stream *client = &connection->client;
	struct sbx_error err;

	if (tunnel_confirm(connection) < 0)
		return;
	if (ruled_await_greeting(client, &connection->wanted, &err) < 0) {
		refuse(connection, LANGUAGE_NONE, &err);
		return;
	}
	if (!client->unread.length && stream_read(client, stream_deadline(IDLE_SECONDS)) <= 0)
		return;
	if (!context || client->unread.data[0] != HELLO_FIRST_BYTE ||
	    shake_hands(connection, context))
		exchange_all(connection);
}

static enum language guess_language(const struct connection *connection)
{
	if (!connection->is_direct || connection->wanted.port == SBX_HTTP_PORT)
		return LANGUAGE_HTTP;
	return connection->wanted.port == SBX_HTTPS_PORT ? LANGUAGE_TLS : LANGUAGE_NONE;
}

static int serve_admitted(struct connection *connection, struct sbx_error *err)
{
	HOLD_SETTINGS(settings);
	const struct sbx_destination *to = &connection->wanted;

	if (uploads_open(&connection->meter, &connection->route, err) < 0)
		return -1;
	if (secrets_are_bound(&settings->secrets, to)) {
		serve_opened(connection, settings->server);
	} else if (to->port == SBX_HTTP_PORT) {
		serve_opened(connection, NULL);
	} else if (sbx_request_rules_cover(settings->requests, to)) {
		SSL_CTX *context = ruled_server(&settings->config.ca, to, err);

		if (!context)
			return -1;
		serve_opened(connection, context);
		SSL_CTX_free(context);
	} else {
		return tunnel_serve(connection, err);
	}
	return 0;
}

static void serve_destination(struct connection *connection)
{
	struct sbx_error err;

	if (connection_admit(connection, connection->wanted.port == SBX_HTTP_PORT, &err) < 0 ||
	    serve_admitted(connection, &err) < 0)
		refuse(connection, guess_language(connection), &err);
}

/* True if another request may follow. */
static bool serve_as_proxy(struct connection *connection, int patience_seconds)
{
	SBX_AUTO(request) request = { 0 };
	struct sbx_destination *wanted = &connection->wanted;
	struct sbx_error err;
	int got = request_read(&request, &connection->client, patience_seconds, &err);
	bool tunnel = sbx_http_same(request.head.method, "CONNECT");

	*wanted = (struct sbx_destination){ 0 };
	if (got == 0)
		return false;
	if (got < 0 || (tunnel ? request_aim_tunnel(&request, wanted, &err)
	                       : request_aim_by_url(&request, wanted, &err)) < 0)
		refuse(connection, LANGUAGE_HTTP, &err);
	else if (tunnel)
		serve_destination(connection);
	else
		return exchange(connection, &request);
	return false;
}

void serve(struct connection *connection)
{
	if (connection->is_direct) {
		serve_destination(connection);
		return;
	}
	for (int patience = GREETING_SECONDS; serve_as_proxy(connection, patience);)
		patience = IDLE_SECONDS;
}
