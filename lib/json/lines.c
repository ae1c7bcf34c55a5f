#include "json/lines.h"

int sbx_lines_fill(struct sbx_lines *lines, struct sbx_error *err)
{
	sbx_buffer_consume(&lines->pending, lines->consumed);
	lines->searched -= lines->consumed;
	lines->consumed = 0;
	if (lines->pending.length > SBX_JSON_MAX_BYTES)
		return sbx_fail(err, "too_large", "a line of JSON is too long");

	ssize_t got = sbx_buffer_read(&lines->pending, lines->fd);

	if (got < 0 && errno != EAGAIN)
		return sbx_fail_errno(err, "read a line of JSON");
	return got != 0;
}

const char *sbx_lines_next(struct sbx_lines *lines)
{
	if (lines->searched == lines->pending.length)
		return NULL;

	char *data = lines->pending.data, *line = data + lines->consumed;
	char *end = memchr(data + lines->searched, '\n', lines->pending.length - lines->searched);

	if (!end) {
		lines->searched = lines->pending.length;
		return NULL;
	}
	*end = '\0';
	lines->consumed = lines->searched = end + 1 - data;
	return line;
}

int sbx_lines_wait(struct sbx_lines *lines, const char **line, struct sbx_error *err)
{
	int more = 1;

	while (more > 0 && !(*line = sbx_lines_next(lines)))
		more = sbx_lines_fill(lines, err);
	return more;
}

void sbx_lines_release(struct sbx_lines *lines)
{
	sbx_buffer_release(&lines->pending);
	lines->consumed = lines->searched = 0;
}
