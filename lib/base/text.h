/* Text and bytes: UTF-8, escaping for display, and the encoding of file names in JSON. */
#pragma once

#include "base/buffer.h"

/* Some editors put it at the start of a file. */
#define SBX_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The size of the well-formed UTF-8 character at `bytes`, or 0 if there is none. */
size_t sbx_utf8_next(const char *bytes, size_t length, uint32_t *codepoint);
bool sbx_utf8_valid(const char *bytes, size_t length);

/* False for whatever a terminal would act on or hide: controls, bidi and zero-width marks. */
bool sbx_codepoint_shows(uint32_t codepoint);

/* Appends `bytes` with everything that does not show, newlines too, spelled as \xNN. */
void sbx_text_escape(struct sbx_buffer *out, const char *bytes, size_t length);

/* `word` as a shell reads it back, in quotes only when it needs them. The caller frees it. */
SBX_NEVER_NULL char *sbx_text_quote(const char *word);

/* `text` without the white space at its ends. The caller frees it. */
SBX_NEVER_NULL char *sbx_text_trim(const char *text);

/* `text` with `new` for each `old`, which is not empty. The caller frees it. */
SBX_NEVER_NULL char *sbx_text_replace(const char *text, const char *old, const char *new);

/* Spells '%' and each byte outside printable ASCII as %NN. The caller frees the result. */
SBX_NEVER_NULL char *sbx_bytes_encode(const char *bytes);
/* The reverse; NULL for %00 and for any spelling that sbx_bytes_encode() would not choose. */
SBX_MUST_CHECK char *sbx_bytes_decode(const char *encoded);

/* True if all of `text` is a decimal number from `min` to `max`. */
SBX_MUST_CHECK bool sbx_text_to_int(const char *text, int64_t min, int64_t max, int64_t *value);

/* The position of `word` in `names`, which ends with NULL, or -1. */
int sbx_text_index(const char *const *names, const char *word);

/* The one of `names`, which ends with NULL, that `word` looks like a typo of, or NULL. */
const char *sbx_text_nearest(const char *const *names, const char *word);

/* "" for one, else "s". */
static inline const char *sbx_plural(size_t count)
{
	return count == 1 ? "" : "s";
}
