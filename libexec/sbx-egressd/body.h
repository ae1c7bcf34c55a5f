/* Reading a request's body from the sandbox, and keeping back what may be a masked key. */
#pragma once

#include "request.h"

struct body {
	struct request *request;
	struct stream *client;
	bool owes_continue;     /* the client waits for status 100 */
	bool starved;           /* the last read found that the client has yet to send more */
	struct sbx_buffer held; /* searched, and sent up to `sent_bytes` */
	size_t sent_bytes;
	size_t packed_bytes; /* of `held`, if that is all of a compressed body */
};

/* A compressed one that must be searched is read whole, here. */
SBX_MUST_CHECK int body_open(struct body *body, struct request *request, struct stream *client,
                             struct sbx_error *err);
/* Tells the client to send it, if it waits for that. */
SBX_MUST_CHECK int body_invite(struct body *body, struct sbx_error *err);
/* Reads all of a small one into `held`. */
SBX_MUST_CHECK int body_hold_all(struct body *body, size_t max_bytes, struct sbx_error *err);
/* Before the first read; -1 if it is not known. */
int64_t body_size_bytes(const struct body *body);
/* Returns how many bytes may go on, 0 at the end or if it is starved, or -1. It does not invite. */
SBX_MUST_CHECK ssize_t body_read(struct body *body, char *bytes, size_t capacity,
                                 struct sbx_error *err);
void body_release(struct body *body);
