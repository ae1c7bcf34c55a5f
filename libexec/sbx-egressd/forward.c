/* libcurl speaks to the server. It follows no redirect, and a transfer has no time limit. */
#include "forward.h"

#include "base/text.h"
#include "body.h"
#include "corporate.h"
#include "events.h"

#include <limits.h>
#include <poll.h>

#define FLUSH_BYTES (128 * SBX_KIB)
#define READ_AHEAD_BYTES (64 * SBX_KIB)

struct transfer {
	struct connection *connection;
	struct request *request;
	struct reply *reply;
	struct sbx_error *err;
	bool failed; /* on our side, and *err says why */

	struct curl_slist *addresses, *fields;
	struct sbx_buffer head; /* of the reply, so far */
	struct body body;       /* of the request; the upload pauses while it is starved */
	CURLcode result;        /* once it has ended */
	bool was_sent;
	bool client_finished;
	bool in_full_flow; /* the last piece of the reply was so large that more is likely there */
};

static void transfer_release(struct transfer *transfer)
{
	curl_multi_remove_handle(transfer->connection->pool, transfer->connection->transfer);
	curl_easy_reset(transfer->connection->transfer);
	curl_slist_free_all(transfer->addresses);
	curl_slist_free_all(transfer->fields);
	sbx_buffer_release(&transfer->head);
	body_release(&transfer->body);
}

/*
 * libcurl asks again by itself when a kept connection ends with no reply. The server may have acted
 * all the same, so only the client can repeat what is not a read.
 */
static int on_connected(void *data, SBX_UNUSED char *peer, SBX_UNUSED char *local,
                        SBX_UNUSED int peer_port, SBX_UNUSED int local_port)
{
	static const char *const reads[] = { "GET", "HEAD", "OPTIONS", NULL };
	struct transfer *transfer = data;

	if (transfer->connection->is_cut || transfer->reply->has_begun ||
	    (transfer->was_sent && sbx_text_index(reads, transfer->request->head.method) < 0))
		return CURL_PREREQFUNC_ABORT;
	transfer->was_sent = true;
	connection_reached(transfer->connection);
	return CURL_PREREQFUNC_OK;
}

static size_t on_upload(char *bytes, SBX_UNUSED size_t one, size_t capacity, void *data)
{
	struct transfer *transfer = data;
	ssize_t length = body_read(&transfer->body, bytes, capacity, transfer->err);

	if (length < 0 || uploads_charge(&transfer->connection->meter, length, transfer->err) < 0) {
		transfer->failed = true;
		return CURL_READFUNC_ABORT;
	}
	transfer->connection->sent_bytes += length;
	return transfer->body.starved ? CURL_READFUNC_PAUSE : (size_t)length;
}

/* An interim reply that was not asked for ends here, since many clients trip on one. */
static int begin_reply(struct transfer *transfer)
{
	const struct route *route = &transfer->connection->route;
	SBX_AUTO(sbx_http_head) head = { 0 };
	struct sbx_buffer *text = &transfer->head;

	if (sbx_http_parse_reply(text->data, text->length, &head, transfer->err) < 0)
		return fail_bad_reply(transfer->err);
	sbx_buffer_consume(text, text->length);
	if (route->proxy && head.status == SBX_HTTP_PROXY_WANTS_LOGIN)
		return corporate_explain(head.status, transfer->err);
	if (head.status == SBX_HTTP_CONTINUE)
		return body_invite(&transfer->body, transfer->err);
	if (head.status >= SBX_HTTP_OK && reply_begin(transfer->reply, &head, transfer->err) < 0)
		return fail_bad_reply(transfer->err);
	return 0;
}

static size_t on_header(char *line, SBX_UNUSED size_t one, size_t length, void *data)
{
	struct transfer *transfer = data;
	size_t text_length = length;

	if (transfer->reply->has_begun) /* a trailer */
		return length;
	while (text_length && (line[text_length - 1] == '\n' || line[text_length - 1] == '\r'))
		text_length--;
	sbx_buffer_add(&transfer->head, line, text_length);
	sbx_buffer_add_text(&transfer->head, "\r\n");
	if ((text_length && transfer->head.length <= SBX_HTTP_HEAD_MAX_BYTES) ||
	    begin_reply(transfer) == 0)
		return length;
	transfer->failed = true;
	return 0;
}

static int flush(struct transfer *transfer, enum scrub_end end)
{
	if (!transfer->reply->has_begun || reply_flush(transfer->reply, end) == 0)
		return 0;
	transfer->failed = true;
	return fail_abandoned(transfer->err);
}

static size_t on_download(char *bytes, SBX_UNUSED size_t one, size_t length, void *data)
{
	struct transfer *transfer = data;
	struct sbx_buffer *body = &transfer->reply->body;

	if (!transfer->reply->has_begun)
		return 0;
	sbx_buffer_add(body, bytes, length);
	transfer->in_full_flow = length >= CURL_MAX_WRITE_SIZE / 2;
	return body->length < FLUSH_BYTES || flush(transfer, SCRUB_MORE_FOLLOWS) == 0 ? length : 0;
}

static void add_field(struct transfer *transfer, const char *line)
{
	transfer->fields = curl_slist_append(transfer->fields, line);
	if (!transfer->fields)
		sbx_bug("out of memory");
	transfer->connection->sent_bytes += (int64_t)strlen(line);
}

/* To libcurl, "Name:" means to leave out a field of its own, and "Name;" is an empty one. */
static void set_fields(struct transfer *transfer, CURL *curl)
{
	const struct sbx_http_head *head = &transfer->request->head;
	SBX_AUTO(sbx_strings) lines = { 0 };

	/*
	 * libcurl heeds only the first of these, and so leaves the client's own to the client. It
	 * would take a 417 for a reason to ask again, and drop the body of that.
	 */
	add_field(transfer, "Expect:");
	request_swap_fields(transfer->request, &transfer->connection->route.to, &lines);
	SBX_EACH(line, &lines) {
		char *colon = strchr(*line, ':');

		if (sbx_equal(colon, ": "))
			memcpy(colon, ";", sizeof(";"));
		add_field(transfer, *line);
	}
	if (!sbx_http_value(head, "Accept"))
		add_field(transfer, "Accept:");
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, transfer->fields);
}

static void set_request(struct transfer *transfer, CURL *curl)
{
	const struct request *request = transfer->request;
	const struct route *route = &transfer->connection->route;
	SBX_AUTO(sbx_buffer) path = { 0 };

	secrets_swap_target(request->secrets, &route->to, request->path, &path);
	transfer->connection->sent_bytes += (int64_t)path.length;
	transfer->addresses = route_aim(route, request->security, path.data, curl);
	curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->head.method);
	if (sbx_equal(request->head.method, "HEAD")) {
		curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
	} else if (request->body.framing != SBX_HTTP_UNFRAMED) {
		curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
		curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE,
		                 (curl_off_t)body_size_bytes(&transfer->body));
	}
	/* With this set, libcurl also decodes what comes compressed regardless, or fails. */
	if (request_has_secrets(request))
		curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "identity");
	set_fields(transfer, curl);
}

static void set_callbacks(struct transfer *transfer, CURL *curl)
{
	curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, on_connected);
	curl_easy_setopt(curl, CURLOPT_PREREQDATA, transfer);
	curl_easy_setopt(curl, CURLOPT_READFUNCTION, on_upload);
	curl_easy_setopt(curl, CURLOPT_READDATA, transfer);
	curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
	curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_download);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
}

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
		if (!transfer->in_full_flow &&
		    (flush(transfer, SCRUB_MORE_FOLLOWS) < 0 || wait_for_either(transfer) < 0))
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
		return flush(transfer, SCRUB_LAST);
	if (flush(transfer, SCRUB_MORE_FOLLOWS) < 0)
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

	if (body_open(&transfer.body, request, &connection->client, err) < 0)
		return -1;
	if (request_has_secrets(request) && request->body.framing != SBX_HTTP_UNFRAMED &&
	    (request->body.framing != SBX_HTTP_SIZED ||
	     request->body.left_bytes >= SBX_WORK_MIN_BYTES))
		events_report_work(&connection->route.to);
	set_request(&transfer, connection->transfer);
	set_callbacks(&transfer, connection->transfer);
	return attempt(&transfer) < 0 || fall_back(&transfer) < 0 ? -1 : finish(&transfer);
}
