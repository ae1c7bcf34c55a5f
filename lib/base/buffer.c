#include "base/buffer.h"

#define READ_BYTES (16 * SBX_KIB)

/* Returns where `length` more bytes and the final NUL fit. */
static char *reserve(struct sbx_buffer *buffer, size_t length)
{
	if (length > SIZE_MAX / 4 - buffer->length)
		sbx_bug("buffer overflow");
	if (!buffer->data || buffer->length + length >= buffer->capacity) {
		buffer->capacity = SBX_MAX(2 * buffer->capacity, buffer->length + length + 64);
		buffer->data = sbx_resize(buffer->data, buffer->capacity, 1);
	}
	return buffer->data + buffer->length;
}

static void advance(struct sbx_buffer *buffer, size_t length)
{
	buffer->length += length;
	buffer->data[buffer->length] = '\0';
}

void sbx_buffer_add(struct sbx_buffer *buffer, const void *bytes, size_t length)
{
	char *end = reserve(buffer, length);

	if (length)
		memcpy(end, bytes, length);
	advance(buffer, length);
}

void sbx_buffer_add_text(struct sbx_buffer *buffer, const char *text)
{
	sbx_buffer_add(buffer, text, strlen(text));
}

void sbx_buffer_addf(struct sbx_buffer *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	SBX_AUTO_FREE char *text = sbx_vformat(format, arguments);
	va_end(arguments);
	sbx_buffer_add_text(buffer, text);
}

void sbx_buffer_consume(struct sbx_buffer *buffer, size_t length)
{
	if (length == 0)
		return;
	buffer->length -= length;
	memmove(buffer->data, buffer->data + length, buffer->length + 1);
}

ssize_t sbx_buffer_read(struct sbx_buffer *buffer, int fd)
{
	char *end = reserve(buffer, READ_BYTES);
	ssize_t got = SBX_RETRY(read(fd, end, buffer->capacity - buffer->length - 1));

	advance(buffer, SBX_MAX(got, 0));
	return got;
}

int sbx_buffer_read_all(struct sbx_buffer *buffer, int fd, size_t max_bytes, struct sbx_error *err)
{
	ssize_t got;

	while ((got = sbx_buffer_read(buffer, fd)) > 0)
		if (buffer->length > max_bytes)
			return sbx_fail(err, "too_large", "larger than the limit of %zu KiB",
			                max_bytes / SBX_KIB);
	return got < 0 ? sbx_fail_errno(err, "read") : 0;
}

char *sbx_buffer_take(struct sbx_buffer *buffer)
{
	sbx_buffer_add(buffer, NULL, 0);
	char *text = buffer->data;

	*buffer = (struct sbx_buffer){ 0 };
	return text;
}

void sbx_buffer_release(struct sbx_buffer *buffer)
{
	if (buffer->data)
		explicit_bzero(buffer->data, buffer->length);
	free(buffer->data);
	*buffer = (struct sbx_buffer){ 0 };
}
