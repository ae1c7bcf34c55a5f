/* A growing run of bytes. A zeroed buffer is empty; once it holds anything, a NUL follows it. */
#pragma once

#include "base/error.h"

struct sbx_buffer {
	char *data;
	size_t length;
	size_t capacity;
};

void sbx_buffer_add(struct sbx_buffer *buffer, const void *bytes, size_t length);
void sbx_buffer_add_text(struct sbx_buffer *buffer, const char *text);
SBX_PRINTF(2) void sbx_buffer_addf(struct sbx_buffer *buffer, const char *format, ...);
/* Drops bytes from the front. */
void sbx_buffer_consume(struct sbx_buffer *buffer, size_t length);

/* Appends the result of one read(2), and returns what that returned. */
ssize_t sbx_buffer_read(struct sbx_buffer *buffer, int fd);
/* Appends until the end of the input, and fails with "too_large" once past `max_bytes`. */
SBX_MUST_CHECK int sbx_buffer_read_all(struct sbx_buffer *buffer, int fd, size_t max_bytes,
                                       struct sbx_error *err);

/* The content as a string that the caller frees. The buffer is left empty. */
SBX_NEVER_NULL char *sbx_buffer_take(struct sbx_buffer *buffer);
/* Wipes the content first: a buffer may have carried a credential. */
void sbx_buffer_release(struct sbx_buffer *buffer);
