/* Reading JSON Lines from a pipe or a log. */
#pragma once

#include "json/shape.h"

/* Set `fd`, which it borrows, and zero the rest. */
struct sbx_lines {
	int fd;
	struct sbx_buffer pending;
	size_t consumed, searched; /* offsets into pending */
};

/* Reads once, for a poll loop. Returns 1, 0 at the end of the input, or -1. */
SBX_MUST_CHECK int sbx_lines_fill(struct sbx_lines *lines, struct sbx_error *err);
/* The next whole line that has been read, or NULL. It is valid until the next fill. */
const char *sbx_lines_next(struct sbx_lines *lines);
/* Waits for a line and sets *line. Returns 1, 0 at the end of the input, or -1. */
SBX_MUST_CHECK int sbx_lines_wait(struct sbx_lines *lines, const char **line,
                                  struct sbx_error *err);
void sbx_lines_release(struct sbx_lines *lines);
