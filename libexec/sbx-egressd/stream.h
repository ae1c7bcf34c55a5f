/* One end of a connection: a socket that never blocks, perhaps with TLS or libcurl on top. */
#pragma once

#include "base/buffer.h"

#include <curl/curl.h>
#include <openssl/ssl.h>

#define STREAM_READ_BYTES (16 * SBX_KIB)
#define STREAM_NO_DEADLINE INT64_MAX

struct stream {
	int fd;
	SSL *tls;                 /* we are its server */
	CURL *curl;               /* owns `fd` */
	struct sbx_buffer unread; /* received, and not yet used */
};

static inline bool stream_is_bare(const struct stream *stream)
{
	return !stream->tls && !stream->curl;
}

/* Makes a socket send at once, and probe for a peer that has vanished. */
void stream_tune(int fd);

/* These two do not wait. They return and set errno like read(2) and write(2). */
ssize_t stream_receive(struct stream *stream); /* into `unread` */
ssize_t stream_send(struct stream *stream, const void *bytes, size_t length);

/* A deadline is a time on the monotonic clock. Once it passes, errno is ETIMEDOUT. */
int64_t stream_deadline(int seconds);
SBX_MUST_CHECK int stream_wait(const struct stream *stream, short events, int64_t deadline_ms);
ssize_t stream_read(struct stream *stream, int64_t deadline_ms);
SBX_MUST_CHECK int stream_write(struct stream *stream, const void *bytes, size_t length);

/* Shakes hands as a TLS server. What is unread counts as the start of the handshake. */
SBX_MUST_CHECK int stream_accept_tls(struct stream *stream, SSL_CTX *context, int64_t deadline_ms);

/* Tells the peer that all has been sent. */
void stream_finish(struct stream *stream);
/* The same, and then discards input for a moment: closing on it would destroy our last words. */
void stream_linger(struct stream *stream);
/* Tells the peer that something broke. Any thread may call it; the owner's calls then fail. */
void stream_reset(const struct stream *stream);
void stream_release(struct stream *stream);
