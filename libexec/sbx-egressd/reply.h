/* A reply on its way to the sandbox: scrubbed, and framed anew. */
#pragma once

#include "range.h"
#include "request.h"

/* Set the first two and zero the rest. */
struct reply {
	struct connection *connection;
	const struct request *request;

	bool has_begun;
	bool has_body;
	bool is_decoded; /* to be scrubbed, the body must lose its Content-Encoding */
	bool is_chunked;
	bool is_excerpt;
	struct excerpt excerpt;       /* what is left of it */
	bool keeps_alive;             /* another request may follow */
	struct sbx_buffer head, body; /* not yet sent */
};

SBX_MUST_CHECK int reply_begin(struct reply *reply, const struct sbx_http_head *head,
                               struct sbx_error *err);
/* Sends what has been added to `body`. With SCRUB_LAST, that completes the reply. */
SBX_MUST_CHECK int reply_flush(struct reply *reply, enum scrub_end end);
void reply_release(struct reply *reply);

/* Until some of its body has been decoded, it may yet have to become a 502. */
static inline bool reply_is_held(const struct reply *reply)
{
	return reply->is_decoded && reply->head.length && !reply->body.length;
}

/* Makes what a parser said of a reply the server's fault, and not the client's. */
#define fail_bad_reply(err) sbx_fail(err, "unreachable", "in its reply: %s", (err)->message)
