#include "base/text.h"

#include <ctype.h>

#define HEX_DIGITS "0123456789ABCDEF"
#define TYPO_MAX_BYTES 64

size_t sbx_utf8_next(const char *bytes, size_t length, uint32_t *codepoint)
{
	static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	uint32_t value = (unsigned char)bytes[0];
	size_t size = value >= 0xf0 ? 4 : value >= 0xe0 ? 3 : 2;

	*codepoint = value;
	if (value < 0x80)
		return 1;
	if (value < 0xc0 || value > 0xf4 || size > length)
		return 0;
	value &= 0x7fU >> size;
	for (size_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		value = value << 6 | (bytes[i] & 0x3f);
	}
	if (value < smallest[size] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
		return 0;
	*codepoint = value;
	return size;
}

bool sbx_utf8_valid(const char *bytes, size_t length)
{
	uint32_t codepoint;

	for (size_t at = 0, size; at < length; at += size) {
		size = sbx_utf8_next(bytes + at, length - at, &codepoint);
		if (size == 0)
			return false;
	}
	return true;
}

bool sbx_codepoint_shows(uint32_t codepoint)
{
	/*
	 * Controls, line separators, annotation marks, and Unicode's Default_Ignorable_Code_Point
	 * but for U+FE0E and U+FE0F, which ordinary emoji carry.
	 */
	static const struct {
		uint32_t first, last;
	} hidden[] = {
		{ 0x00, 0x1f },       { 0x7f, 0x9f },       { 0xad, 0xad },
		{ 0x034f, 0x034f },   { 0x061c, 0x061c },   { 0x115f, 0x1160 },
		{ 0x17b4, 0x17b5 },   { 0x180b, 0x180f },   { 0x200b, 0x200f },
		{ 0x2028, 0x202e },   { 0x2060, 0x206f },   { 0x3164, 0x3164 },
		{ 0xfe00, 0xfe0d },   { 0xfeff, 0xfeff },   { 0xffa0, 0xffa0 },
		{ 0xfff0, 0xfffb },   { 0x1bca0, 0x1bca3 }, { 0x1d173, 0x1d17a },
		{ 0xe0000, 0xe0fff },
	};

	for (size_t i = 0; i < SBX_COUNT(hidden) && codepoint >= hidden[i].first; i++)
		if (codepoint <= hidden[i].last)
			return false;
	return true;
}

void sbx_text_escape(struct sbx_buffer *out, const char *bytes, size_t length)
{
	for (size_t at = 0; at < length;) {
		size_t start = at, size;
		uint32_t codepoint;

		while (at < length && (size = sbx_utf8_next(bytes + at, length - at, &codepoint)) &&
		       sbx_codepoint_shows(codepoint))
			at += size;
		sbx_buffer_add(out, bytes + start, at - start);
		if (at < length)
			sbx_buffer_addf(out, "\\x%02x", (unsigned char)bytes[at++]);
	}
}

char *sbx_text_quote(const char *word)
{
	struct sbx_buffer quoted = { 0 };
	bool plain = *word;

	for (const char *c = word; *c; c++)
		plain &= isalnum((unsigned char)*c) || strchr("%+,-./:=@_", *c);
	if (plain)
		return sbx_strndup(word, strlen(word));
	sbx_buffer_add_text(&quoted, "'");
	for (const char *c = word; *c; c++)
		sbx_buffer_add(&quoted, *c == '\'' ? "'\\''" : c, *c == '\'' ? 4 : 1);
	sbx_buffer_add_text(&quoted, "'");
	return sbx_buffer_take(&quoted);
}

static bool travels_plain(unsigned char byte)
{
	return byte >= ' ' && byte <= '~' && byte != '%';
}

char *sbx_text_trim(const char *text)
{
	while (isspace((unsigned char)*text))
		text++;

	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	return sbx_strndup(text, length);
}

char *sbx_text_replace(const char *text, const char *old, const char *new)
{
	struct sbx_buffer replaced = { 0 };

	for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
		sbx_buffer_addf(&replaced, "%.*s%s", (int)(found - text), text, new);
	sbx_buffer_add_text(&replaced, text);
	return sbx_buffer_take(&replaced);
}

char *sbx_bytes_encode(const char *bytes)
{
	char *encoded = sbx_alloc(3 * strlen(bytes) + 1), *end = encoded;

	for (const unsigned char *byte = (const unsigned char *)bytes; *byte; byte++) {
		if (travels_plain(*byte)) {
			*end++ = (char)*byte;
			continue;
		}
		*end++ = '%';
		*end++ = HEX_DIGITS[*byte >> 4];
		*end++ = HEX_DIGITS[*byte & 15];
	}
	return encoded;
}

char *sbx_bytes_decode(const char *encoded)
{
	SBX_AUTO_FREE char *bytes = sbx_alloc(strlen(encoded) + 1);

	for (char *end = bytes; *encoded;) {
		if (travels_plain(*encoded)) {
			*end++ = *encoded++;
			continue;
		}
		if (*encoded != '%' || strspn(encoded + 1, HEX_DIGITS) < 2)
			return NULL;
		unsigned char byte = strtoul((char[]){ encoded[1], encoded[2], 0 }, NULL, 16);

		if (byte == 0 || travels_plain(byte))
			return NULL;
		*end++ = (char)byte;
		encoded += 3;
	}
	return SBX_TAKE(bytes);
}

bool sbx_text_to_int(const char *text, int64_t min, int64_t max, int64_t *value)
{
	char *end;

	if (!isdigit((unsigned char)text[text[0] == '-']))
		return false;
	errno = 0;
	int64_t parsed = strtoll(text, &end, 10);

	if (errno || *end || parsed < min || parsed > max)
		return false;
	*value = parsed;
	return true;
}

int sbx_text_index(const char *const *names, const char *word)
{
	for (int i = 0; names[i]; i++)
		if (sbx_equal(names[i], word))
			return i;
	return -1;
}

/* Levenshtein distance, blind to letter case. `b` is at most TYPO_MAX_BYTES long. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t row[TYPO_MAX_BYTES + 1], length = strlen(b);

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			bool differ =
				tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]);
			size_t replaced = diagonal + differ;

			diagonal = row[j];
			row[j] = SBX_MIN(replaced, SBX_MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

const char *sbx_text_nearest(const char *const *names, const char *word)
{
	size_t length = strlen(word), best = SBX_MAX(2, length / 3) + 1;
	const char *nearest = NULL;

	for (; length <= TYPO_MAX_BYTES && names && *names; names++) {
		size_t distance = edit_distance(*names, word);

		if (distance < best && distance < length) {
			best = distance;
			nearest = *names;
		}
	}
	return nearest;
}
