/* An HTML page that is being written. Foreign text reaches it only as text, and without secrets. */
#pragma once

#include "secrets.h"

struct page {
	struct sbx_buffer html;
	struct secrets secrets;
};
void page_release(struct page *page);

/*
 * Adds `markup`. It takes %s, which is text and may be NULL, %zu, %'zu, %.2f and %%. A secret in
 * text becomes an element, which would end an unquoted attribute, or a picture.
 */
SBX_PRINTF(2) void put(struct page *page, const char *markup, ...);
/* Text as for %s, cut short after `max_bytes`. */
void put_text(struct page *page, const char *text, size_t max_bytes);

/* "1 file", "2,000 files". */
void put_count(struct page *page, size_t count, const char *noun);
void put_size(struct page *page, int64_t bytes);
void put_duration(struct page *page, int64_t duration_ms);
/* In the local zone. `format` is that of strftime(3). */
void put_time(struct page *page, const char *format, int64_t time_ms);

/* Says how many things a limit has left out, if any, and which command shows them all. */
void put_omitted(struct page *page, size_t count, const char *noun, const char *command);
