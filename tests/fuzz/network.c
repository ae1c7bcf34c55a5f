/* What a sandbox, or a server, sends to sbx-egressd. */
#include "../../libexec/sbx-egressd/dns.c"    // NOLINT(bugprone-suspicious-include)
#include "../../libexec/sbx-egressd/frames.c" // NOLINT(bugprone-suspicious-include)
#include "../../libexec/sbx-egressd/hello.c"  // NOLINT(bugprone-suspicious-include)
#include "fuzz.h"

#include "http/http.h"
#include "http/url.h"

#define HOST_BYTES "abcdefghijklmnopqrstuvwxyz0123456789-_.:"

static bool is_host(const char *name)
{
	return strlen(name) <= SBX_HOST_MAX_BYTES && !name[strspn(name, HOST_BYTES)];
}

/* Reads a body that arrives `step` bytes at a time. Returns where it ends, or -1. */
static ssize_t read_body(struct sbx_http_body body, const char *bytes, size_t length, size_t step,
                         struct sbx_buffer *data)
{
	SBX_AUTO(sbx_buffer) in = { 0 };
	struct sbx_error err;
	size_t at = 0;

	while (at < length && body.state != SBX_HTTP_BODY_DONE) {
		MUST(in.length == 0);
		sbx_buffer_add(&in, bytes + at, SBX_MIN(step, length - at));
		at += in.length;
		if (sbx_http_body_move(&body, &in, data, &err) < 0)
			return -1;
	}
	return (ssize_t)(at - in.length);
}

void fuzz_http(char *text, size_t length)
{
	size_t head_bytes = sbx_http_head_length(text, length, 0);
	SBX_AUTO(sbx_http_head) head = { 0 };
	SBX_AUTO(sbx_buffer) whole = { 0 };
	SBX_AUTO(sbx_buffer) pieces = { 0 };
	struct sbx_http_body body = { 0 };
	struct sbx_error err;

	if (!head_bytes ||
	    (sbx_after(text, "HTTP/") ? sbx_http_parse_reply
	                              : sbx_http_parse_request)(text, head_bytes, &head, &err) < 0)
		return;
	SBX_EACH(field, &head.fields)
		MUST(*field->name && !strpbrk(field->name, "\r\n :") &&
		     !strpbrk(field->value, "\r\n"));
	for (unsigned reading = 0; head.target && reading < SBX_URL_READINGS; reading++) {
		SBX_AUTO_FREE char *path = sbx_url_path(head.target, reading);

		MUST(!strpbrk(head.target, "\r\n ") && !(path && strstr(path, "/../")));
	}
	if (sbx_http_body_start(&head, &body, &err) < 0)
		return;
	/* Where a message ends must not depend on how its bytes arrive. */
	MUST(read_body(body, text + head_bytes, length - head_bytes, length, &whole) ==
	     read_body(body, text + head_bytes, length - head_bytes, 1, &pieces));
	MUST(are_same(&whole, &pieces));
}

void fuzz_hello(char *text, size_t length)
{
	struct sbx_destination name, earlier;

	if (hello_parse(text, length, SBX_HTTPS_PORT, &name) != HELLO_NAMED)
		return;
	MUST(is_host(name.host));

	/* Sending it slowly must not hide the name. */
	enum hello half = hello_parse(text, length / 2, SBX_HTTPS_PORT, &earlier);

	MUST(half == HELLO_INCOMPLETE ||
	     (half == HELLO_NAMED && sbx_equal(name.host, earlier.host)));
}

void fuzz_dns(char *text, size_t length)
{
	SBX_AUTO(sbx_buffer) reply = { 0 };
	struct dns_query query;

	if (!dns_parse_query(text, length, &query))
		return;
	MUST(query.length <= length && is_host(query.host));
	dns_print_reply(&query, query.wants_ipv4 ? &(struct in_addr){ 1 } : NULL, &reply);
	MUST(reply.length >= query.length && memcmp(reply.data, text, 2) == 0);
}

static ssize_t collect(void *payload, char *bytes, size_t length, SBX_UNUSED bool ends)
{
	sbx_buffer_add(payload, bytes, length);
	return (ssize_t)length;
}

static enum frames_result read_frames(const char *bytes, size_t length, size_t step,
                                      bool from_client, struct sbx_buffer *payload,
                                      struct sbx_buffer *out)
{
	SBX_AUTO(frames) frames = { collect, payload, from_client };
	SBX_AUTO(sbx_buffer) in = { 0 };
	enum frames_result result = FRAMES_NEED_MORE;

	for (size_t at = 0; at < length && result == FRAMES_NEED_MORE; at += step) {
		sbx_buffer_add(&in, bytes + at, SBX_MIN(step, length - at));
		result = frames_pass(&frames, &in, out);
	}
	return result;
}

void fuzz_websocket(char *text, size_t length)
{
	bool from_client = length > 1 && text[1] & MASKED;
	SBX_AUTO(sbx_buffer) screened = { 0 };
	SBX_AUTO(sbx_buffer) passed = { 0 };
	SBX_AUTO(sbx_buffer) received = { 0 };
	SBX_AUTO(sbx_buffer) ignored = { 0 };

	if (read_frames(text, length, 3, from_client, &screened, &passed) != FRAMES_NEED_MORE)
		return;
	/* The other end reads just what the screen saw. */
	MUST(read_frames(passed.data, passed.length, passed.length, from_client, &received,
	                 &ignored) == FRAMES_NEED_MORE);
	MUST(are_same(&screened, &received));
}

void fuzz_host(char *text, size_t length)
{
	struct sbx_destination destination, again;
	struct sbx_host_pattern pattern;
	struct sbx_error err;

	if (sbx_destination_parse(text, length, SBX_HTTPS_PORT, &destination, &err) == 0) {
		SBX_AUTO_FREE char *spelled = sbx_destination_format(&destination);

		MUST(is_host(destination.host));
		MUST(sbx_destination_parse(spelled, strlen(spelled), 1, &again, &err) == 0);
		MUST(sbx_destination_is(&again, destination.host, destination.port));
	}

	SBX_AUTO_FREE char *clean = sbx_host_pattern_clean(text, SBX_PATTERN_BLOCK, &err);

	if (!clean)
		return;
	MUST(sbx_host_pattern_parse(clean, &pattern, &err) == 0);

	SBX_AUTO_FREE char *formatted = sbx_host_pattern_format(&pattern);

	MUST(sbx_equal(clean, formatted));
}
