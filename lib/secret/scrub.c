#include "secret/scrub.h"

#include "base/base64.h"
#include "secret/keys.h"

#define NEVER_ESCAPED "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~"
/* Shorter base64 would turn up by chance in any large reply. */
#define BASE64_MIN_BYTES 6
/*
 * A sandbox sees whether we hold the end of a reply back. If that depended on all of a value, it
 * could guess the value byte by byte; so it depends on no more than the first few.
 */
#define TELLTALE_BYTES 3

void sbx_spell_in_base64(struct sbx_buffer *out, const char *bytes, size_t length)
{
	size_t start = out->length;

	sbx_base64url_encode(out, bytes, length);
	sbx_buffer_add_text(out, length % 3 == 1 ? "==" : length % 3 == 2 ? "=" : "");
	for (char *digit = out->data + start; (digit = strpbrk(digit, "-_"));)
		*digit = *digit == '-' ? '+' : '/';
}

void sbx_spell_in_url(struct sbx_buffer *out, const char *text)
{
	for (; *text; text++)
		if (strchr(NEVER_ESCAPED, *text))
			sbx_buffer_add(out, text, 1);
		else
			sbx_buffer_addf(out, "%%%02X", (unsigned char)*text);
}

static void spell_escaped(struct sbx_strings *spellings, const char *value, const char *special)
{
	SBX_AUTO(sbx_buffer) text = { 0 };

	for (; *value; value++) {
		if (strchr(special, *value))
			sbx_buffer_add(&text, "\\", 1);
		sbx_buffer_add(&text, value, 1);
	}
	sbx_strings_add(spellings, text.data);
}

/* The digits that depend on the value alone, when `offset` other bytes come before it. */
static void spell_base64(struct sbx_strings *spellings, const char *value, int offset)
{
	SBX_AUTO_FREE char *shifted = sbx_format("%*s%s", offset, "", value);
	SBX_AUTO(sbx_buffer) text = { 0 };
	int first = (offset * 8 + 5) / 6, end = (int)strlen(shifted) * 8 / 6;

	sbx_spell_in_base64(&text, shifted, strlen(shifted));
	if (end - first >= BASE64_MIN_BYTES)
		sbx_strings_addf(spellings, "%.*s", end - first, text.data + first);
}

void sbx_spell(struct sbx_strings *spellings, const char *value)
{
	SBX_AUTO(sbx_buffer) in_url = { 0 };

	sbx_strings_add(spellings, value);
	sbx_spell_in_url(&in_url, value);
	sbx_strings_add(spellings, in_url.data);
	/* In JSON, a slash may be escaped or not. */
	spell_escaped(spellings, value, "\"\\");
	spell_escaped(spellings, value, "\"\\/");
	for (int offset = 0; offset < 3; offset++)
		spell_base64(spellings, value, offset);
	sbx_strings_sort_unique(spellings);
	sbx_strings_sort_longest_first(spellings);
}

/* Punctuation has more escapes than anyone could list, and they all leave what lies between. */
static void spell_pieces(struct sbx_strings *spellings, const char *value)
{
	for (size_t length; *(value += strcspn(value, NEVER_ESCAPED)); value += length) {
		length = strspn(value, NEVER_ESCAPED);
		if (sbx_key_looks_random(value, length))
			*SBX_PUSH(spellings) = sbx_strndup(value, length);
	}
}

void sbx_spell_secret(struct sbx_strings *spellings, const char *value)
{
	spell_pieces(spellings, value);
	sbx_spell(spellings, value);
}

/* Where an unfinished `spelling` may start, or `length`. None goes on past the end of a line. */
static size_t unfinished_at(const char *spelling, const char *bytes, size_t length)
{
	size_t size = strlen(spelling), start = length;

	for (size_t tail = 1; tail < size && tail <= length && bytes[length - tail] != '\n'; tail++)
		if (memcmp(bytes + length - tail, spelling, SBX_MIN(tail, TELLTALE_BYTES)) == 0)
			start = length - tail;
	return start;
}

size_t sbx_scrub(const struct sbx_strings *spellings, char *bytes, size_t length, bool is_last)
{
	size_t clear = length;

	if (!is_last)
		SBX_EACH(spelling, spellings) {
			size_t start = unfinished_at(*spelling, bytes, length);

			clear = SBX_MIN(clear, start);
		}
	SBX_EACH(spelling, spellings) {
		size_t size = strlen(*spelling);

		for (char *at = bytes;
		     clear && (at = memmem(at, bytes + length - at, *spelling, size)) &&
		     at < bytes + clear;
		     at += size)
			memset(at, '*', size);
	}
	return clear;
}
