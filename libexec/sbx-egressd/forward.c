/* libcurl speaks to the server. It follows no redirect, and a transfer has no time limit. */
#include "forward.h"

#include "transfer.h"

#include <limits.h>
#include <poll.h>

#define READ_AHEAD_BYTES (64 * SBX_KIB)

static void resume_upload(struct transfer *transfer)
{
	transfer->body.starved = false;
	curl_easy_pause(transfer->connection->transfer, CURLPAUSE_CONT);
}

static bool perform(const struct transfer *transfer)
{
	int running;

	return curl_multi_perform(transfer->connection->pool, &running) == CURLM_OK && running;
}

/* False at the end. libcurl ends no paused transfer, even if the reply has cut the upload short. */
static bool advance(struct transfer *transfer)
{
	if (!perform(transfer))
		return false;
	if (!transfer->body.starved || !transfer->reply->has_begun)
		return true;
	resume_upload(transfer);
	return perform(transfer);
}

/* Reading ahead is how we learn that the client has gone, and stop the server's work for it. */
static int attend_client(struct transfer *transfer)
{
	struct stream *client = &transfer->connection->client;

	if (transfer->body.starved) {
		resume_upload(transfer);
		return 0;
	}

	ssize_t got = stream_receive(client);

	/* Without TLS, a client may close its half and still want the reply. */
	transfer->client_finished = got == 0;
	if (got == 0 ? client->tls != NULL : got < 0 && errno != EAGAIN)
		return fail_abandoned(transfer->err);
	return 0;
}

static int wait_for_either(struct transfer *transfer)
{
	struct stream *client = &transfer->connection->client;
	bool listens = transfer->body.starved ||
	               (!transfer->client_finished && client->unread.length < READ_AHEAD_BYTES);
	struct curl_waitfd watched = { client->fd, listens ? CURL_WAIT_POLLIN : 0 };

	if (curl_multi_poll(transfer->connection->pool, &watched, 1, INT_MAX, NULL) != CURLM_OK ||
	    transfer->connection->is_cut || (watched.revents && !listens))
		return fail_abandoned(transfer->err);
	return watched.revents ? attend_client(transfer) : 0;
}

/* HTTP/2 is the last resort: in it, libcurl 7.88 loses a reply that comes during the upload. */
static int attempt(struct transfer *transfer)
{
	struct connection *connection = transfer->connection;
	long version = connection->offers_http2 ? CURL_HTTP_VERSION_2TLS : CURL_HTTP_VERSION_1_1;

	curl_easy_setopt(connection->transfer, CURLOPT_HTTP_VERSION, version);
	curl_multi_add_handle(connection->pool, connection->transfer);
	while (advance(transfer)) {
		if (!transfer->in_full_flow && (transfer_flush(transfer, SCRUB_MORE_FOLLOWS) < 0 ||
		                                wait_for_either(transfer) < 0))
			return -1;
		transfer->in_full_flow = false;
	}

	const CURLMsg *message = curl_multi_info_read(connection->pool, &(int){ 0 });

	transfer->result = message ? message->data.result : CURLE_FAILED_INIT;
	curl_easy_getinfo(connection->transfer, CURLINFO_ACTIVESOCKET, &connection->kept_fd);
	return 0;
}

/* A server that has only HTTP/2 ends a handshake that does not offer it (RFC 7301, 3.2). */
static int fall_back(struct transfer *transfer)
{
	struct connection *connection = transfer->connection;

	if (transfer->result != CURLE_SSL_CONNECT_ERROR || transfer->was_sent ||
	    connection->offers_http2)
		return 0;
	connection->offers_http2 = true;
	curl_multi_remove_handle(connection->pool, connection->transfer);
	/* Each attempt uses the option up, and no address but these may be dialled. */
	curl_easy_setopt(connection->transfer, CURLOPT_RESOLVE, transfer->addresses);
	return attempt(transfer);
}

static int finish(struct transfer *transfer)
{
	struct connection *connection = transfer->connection;
	CURLcode code = transfer->result;

	if (transfer->failed)
		return -1;
	/* A kept connection ended under the request. Clients know when that is safe to repeat. */
	if (!transfer->reply->has_begun &&
	    (code == CURLE_SEND_FAIL_REWIND || code == CURLE_ABORTED_BY_CALLBACK))
		return fail_abandoned(transfer->err);
	if (code == CURLE_OK && transfer->reply->has_begun)
		return transfer_flush(transfer, SCRUB_LAST);
	if (reply_is_held(transfer->reply))
		transfer->reply->has_begun = false;
	if (transfer_flush(transfer, SCRUB_MORE_FOLLOWS) < 0)
		return -1;
	return route_explain(&connection->route, connection->transfer, code ?: CURLE_GOT_NOTHING,
	                     transfer->err);
}

/*
 * What a server says between requests is most likely its farewell. libcurl 7.88 takes that for a
 * sign of life, and the request that it then sends is lost, or gets the farewell as its reply.
 */
static int open_pool(struct connection *connection, struct sbx_error *err)
{
	if (connection->pool && poll(&(struct pollfd){ connection->kept_fd, POLLIN }, 1, 0) > 0)
		curl_multi_cleanup(SBX_TAKE(connection->pool));
	connection->kept_fd = -1;
	if (!connection->pool)
		connection->pool = curl_multi_init();
	if (!connection->transfer)
		connection->transfer = curl_easy_init();
	if (!connection->pool || !connection->transfer)
		return sbx_fail(err, "overloaded", "too many connections are open");
	return 0;
}

int forward_http(struct request *request, struct reply *reply, struct sbx_error *err)
{
	struct connection *connection = reply->connection;

	if (open_pool(connection, err) < 0)
		return -1;

	SBX_AUTO(transfer) transfer = { connection, request, reply, err };

	if (transfer_prepare(&transfer) < 0 || attempt(&transfer) < 0 || fall_back(&transfer) < 0)
		return -1;
	return finish(&transfer);
}
