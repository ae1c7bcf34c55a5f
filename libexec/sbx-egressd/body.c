#include "body.h"

#include "packed.h"

#include <poll.h>

#define CONTINUE "HTTP/1.1 100 Continue\r\n\r\n"
#define PACKED_MAX_BYTES (32 * SBX_MIB)
#define ALL_PACKED_MAX_BYTES (128 * SBX_MIB)
#define SILENCE_SECONDS 60

static _Atomic size_t all_packed_bytes;

static bool has_ended(const struct body *body)
{
	return body->request->body.state == SBX_HTTP_BODY_DONE;
}

int body_invite(struct body *body, struct sbx_error *err)
{
	if (body->owes_continue && stream_write(body->client, CONTINUE, strlen(CONTINUE)) < 0)
		return fail_abandoned(err);
	body->owes_continue = false;
	return 0;
}

/* Adds to what is held, and searches that. It may leave the body starved instead. */
static int hold_more(struct body *body, struct sbx_error *err)
{
	struct stream *client = body->client;
	struct sbx_buffer *held = &body->held;
	size_t searched = held->length;
	ssize_t got = client->unread.length ? 1 : stream_receive(client);

	body->starved = got < 0 && errno == EAGAIN;
	if (got <= 0)
		return body->starved ? 0 : fail_abandoned(err);
	if (sbx_http_body_move(&body->request->body, &client->unread, held, err) < 0)
		return -1;
	return search_bytes(body->request->search, held->data, held->length, searched, err);
}

static int await_more(struct body *body, struct sbx_error *err)
{
	if (body_invite(body, err) < 0)
		return -1;
	if (body->starved &&
	    stream_wait(body->client, POLLIN, stream_deadline(SILENCE_SECONDS)) < 0)
		return sbx_fail(err, "too_slow", "its body stalled for %d seconds",
		                SILENCE_SECONDS);
	return hold_more(body, err);
}

int body_hold_all(struct body *body, size_t max_bytes, struct sbx_error *err)
{
	sbx_buffer_add_text(&body->held, "");
	while (!has_ended(body) && body->held.length <= max_bytes)
		if (await_more(body, err) < 0)
			return -1;
	return body->held.length <= max_bytes
	               ? 0
	               : sbx_fail(err, "malformed", "its body is over %zu KiB",
	                          max_bytes / SBX_KIB);
}

static int hold_packed(struct body *body, struct sbx_error *err)
{
	while (!has_ended(body)) {
		if (await_more(body, err) < 0)
			return -1;
		all_packed_bytes += body->held.length - body->packed_bytes;
		body->packed_bytes = body->held.length;
		if (body->packed_bytes > PACKED_MAX_BYTES)
			return search_give_up(body->request->search,
			                      "its compressed body is over 32 MiB", err);
		if (all_packed_bytes > ALL_PACKED_MAX_BYTES)
			return sbx_fail(err, "overloaded",
			                "too many compressed bodies wait to be searched");
	}
	return 0;
}

struct content {
	const struct search *search;
	struct sbx_error *err;
	struct sbx_buffer end; /* of what came so far */
};

static bool search_piece(void *state, const char *bytes, size_t length)
{
	struct content *content = state;
	struct sbx_buffer *end = &content->end;

	sbx_buffer_consume(end, end->length - SBX_MIN(end->length, LEAKS_HOLD_BYTES));
	sbx_buffer_add(end, bytes, length);
	return search_bytes(content->search, end->data, end->length, end->length - length,
	                    content->err) == 0;
}

static int search_packed(const struct body *body, enum packing packing, struct sbx_error *err)
{
	struct content content = { body->request->search, err };
	enum unpacking result =
		unpack(packing, body->held.data, body->held.length, search_piece, &content);

	sbx_buffer_release(&content.end);
	if (result == UNPACKING_DAMAGED)
		return search_give_up(content.search, "its body does not unpack", err);
	if (result == UNPACKING_TOO_LARGE)
		return search_give_up(content.search, "its body unpacks to over 256 MiB", err);
	return result == UNPACKING_DONE ? 0 : -1;
}

int body_open(struct body *body, struct request *request, struct stream *client,
              struct sbx_error *err)
{
	enum packing packing = request->search->leaks ? packing_of(&request->head) : PACKING_NONE;

	*body = (struct body){ request, client };
	body->owes_continue =
		!request->head.is_1_0 && sbx_http_lists(&request->head, "Expect", "100-continue");
	if (packing == PACKING_NONE || has_ended(body))
		return 0;
	if (packing == PACKING_UNKNOWN)
		return search_give_up(
			request->search,
			"its Content-Encoding is not one of gzip, deflate, zstd and br", err);
	if (hold_packed(body, err) < 0)
		return -1;
	return body->held.length ? search_packed(body, packing, err) : 0;
}

int64_t body_size_bytes(const struct body *body)
{
	const struct sbx_http_body *framing = &body->request->body;

	return framing->framing == SBX_HTTP_SIZED ? (int64_t)body->held.length + framing->left_bytes
	                                          : -1;
}

ssize_t body_read(struct body *body, char *bytes, size_t capacity, struct sbx_error *err)
{
	struct sbx_buffer *held = &body->held;
	/* The end waits until what follows shows that no key starts there. */
	size_t kept = body->request->search->leaks ? LEAKS_HOLD_BYTES : 0;

	body->starved = false;
	while (held->length <= kept && !has_ended(body)) {
		if (hold_more(body, err) < 0)
			return -1;
		if (body->starved)
			return 0;
	}

	size_t clear = held->length - (has_ended(body) ? 0 : kept);
	size_t length = SBX_MIN(clear - body->sent_bytes, capacity);

	if (length)
		memcpy(bytes, held->data + body->sent_bytes, length);
	if (has_ended(body))
		body->sent_bytes += length;
	else
		sbx_buffer_consume(held, length);
	return (ssize_t)length;
}

void body_release(struct body *body)
{
	all_packed_bytes -= body->packed_bytes;
	sbx_buffer_release(&body->held);
}
