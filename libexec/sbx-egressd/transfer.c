#include "transfer.h"

#include "base/text.h"
#include "corporate.h"
#include "events.h"

#define FLUSH_BYTES (128 * SBX_KIB)

void transfer_release(struct transfer *transfer)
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

int transfer_flush(struct transfer *transfer, enum scrub_end end)
{
	struct reply *reply = transfer->reply;

	if (!reply->has_begun || (end != SCRUB_LAST && reply_is_held(reply)) ||
	    reply_flush(reply, end) == 0)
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
	return body->length < FLUSH_BYTES || transfer_flush(transfer, SCRUB_MORE_FOLLOWS) == 0
	               ? length
	               : 0;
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

int transfer_prepare(struct transfer *transfer)
{
	struct connection *connection = transfer->connection;
	struct request *request = transfer->request;

	if (body_open(&transfer->body, request, &connection->client, transfer->err) < 0)
		return -1;
	if (request_has_secrets(request) && request->body.framing != SBX_HTTP_UNFRAMED &&
	    (request->body.framing != SBX_HTTP_SIZED ||
	     request->body.left_bytes >= SBX_WORK_MIN_BYTES))
		events_report_work(&connection->route.to);
	set_request(transfer, connection->transfer);
	set_callbacks(transfer, connection->transfer);
	return 0;
}
