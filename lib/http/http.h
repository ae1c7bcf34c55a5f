/* HTTP/1.1 heads and body framing. Nothing here does I/O. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

#define SBX_HTTP_HEAD_MAX_BYTES (64 * SBX_KIB)
#define SBX_HTTP_MAX_FIELDS 256

enum sbx_http_status {
	SBX_HTTP_CONTINUE = 100,
	SBX_HTTP_SWITCHING_PROTOCOLS = 101,
	SBX_HTTP_OK = 200,
	SBX_HTTP_NO_CONTENT = 204,
	SBX_HTTP_PARTIAL_CONTENT = 206,
	SBX_HTTP_NOT_MODIFIED = 304,
	SBX_HTTP_FORBIDDEN = 403,
	SBX_HTTP_PROXY_WANTS_LOGIN = 407,
	SBX_HTTP_RANGE_NOT_SATISFIABLE = 416,
};

struct sbx_http_field {
	const char *name, *value;
};

struct sbx_http_head {
	char *text;                  /* what all the strings point into */
	const char *method, *target; /* of a request */
	bool is_1_0;
	int status; /* of a reply */
	const char *reason;
	struct {
		SBX_LIST(struct sbx_http_field);
	} fields;
};

/* The length of the head at `bytes`, or 0 if it goes on. No head ended in the first `searched`. */
size_t sbx_http_head_length(const char *bytes, size_t length, size_t searched);

/* Both take one whole head, and fail with "malformed" or "too_large". */
SBX_MUST_CHECK int sbx_http_parse_request(const char *bytes, size_t length,
                                          struct sbx_http_head *head, struct sbx_error *err);
SBX_MUST_CHECK int sbx_http_parse_reply(const char *bytes, size_t length,
                                        struct sbx_http_head *head, struct sbx_error *err);
void sbx_http_head_release(struct sbx_http_head *head);

/* Names and tokens are compared without regard to case. */
bool sbx_http_same(const char *a, const char *b);
/* The value of the first field of that name, or NULL. */
const char *sbx_http_value(const struct sbx_http_head *head, const char *name);
bool sbx_http_lists(const struct sbx_http_head *head, const char *name, const char *token);
/* True for a field about one connection or its framing, which is never passed on. */
bool sbx_http_is_local(const struct sbx_http_head *head, const char *name);

enum sbx_http_framing {
	SBX_HTTP_UNFRAMED, /* a request has no body; a reply's lasts until the connection ends */
	SBX_HTTP_SIZED,
	SBX_HTTP_CHUNKED,
};

enum sbx_http_body_state {
	SBX_HTTP_BODY_DONE,
	SBX_HTTP_BODY_DATA,
	SBX_HTTP_BODY_DATA_END,
	SBX_HTTP_BODY_SIZE_START,
	SBX_HTTP_BODY_SIZE,
	SBX_HTTP_BODY_SIZE_END,
	SBX_HTTP_BODY_EXTENSION,
	SBX_HTTP_BODY_TRAILER_START,
	SBX_HTTP_BODY_TRAILER,
};

struct sbx_http_body {
	enum sbx_http_framing framing;
	enum sbx_http_body_state state;
	int64_t left_bytes; /* of the body, or of this chunk */
	bool after_cr;
	size_t framing_bytes; /* since the last data */
};

/* Refuses any framing that two readers could take differently. */
SBX_MUST_CHECK int sbx_http_body_start(const struct sbx_http_head *head, struct sbx_http_body *body,
                                       struct sbx_error *err);
/* Moves the body's data from `in` to `out`, without its framing. What follows it stays in `in`. */
SBX_MUST_CHECK int sbx_http_body_move(struct sbx_http_body *body, struct sbx_buffer *in,
                                      struct sbx_buffer *out, struct sbx_error *err);
