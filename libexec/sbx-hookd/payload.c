/*
 * An agent's JSON. It carries whatever a tool printed, cut anywhere, so unlike our own it may have
 * a NUL, bad UTF-8 or half of a surrogate pair. Each of those becomes U+FFFD or '?'.
 */
#include "hookd.h"

#include "base/text.h"

#include <ctype.h>

#define ESCAPE_BYTES 6
#define NO_ESCAPE (-1)

static long code_unit(const char *at, const char *end)
{
	char digits[5] = "";

	if (end - at < ESCAPE_BYTES || at[0] != '\\' || at[1] != 'u')
		return NO_ESCAPE;
	memcpy(digits, at + 2, 4);
	return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : NO_ESCAPE;
}

static bool is_half(long unit, long first)
{
	return unit >= first && unit < first + 0x400;
}

/* Returns how many bytes the escape at `at` takes up. */
static size_t mend_escape(char *at, const char *end)
{
	static const char replacement[] = { 'f', 'f', 'f', 'd' };
	long unit = code_unit(at, end);

	if (unit == NO_ESCAPE)
		return SBX_MIN(2, end - at);
	if (is_half(unit, 0xd800) && is_half(code_unit(at + ESCAPE_BYTES, end), 0xdc00))
		return (size_t)2 * ESCAPE_BYTES;
	if (unit == 0 || is_half(unit, 0xd800) || is_half(unit, 0xdc00))
		memcpy(at + 2, replacement, sizeof(replacement));
	return ESCAPE_BYTES;
}

/* The same for a character. */
static size_t mend_character(char *at, const char *end)
{
	uint32_t codepoint;
	size_t size = sbx_utf8_next(at, end - at, &codepoint);

	if (!size || (codepoint < ' ' && !isspace(*at)))
		*at = '?';
	return size ?: 1;
}

int payload_parse(char *text, size_t length, jv *payload, struct sbx_error *err)
{
	char *end = text + length;

	*payload = jv_invalid();
	if (length > SBX_HOOK_PAYLOAD_MAX_BYTES)
		return sbx_fail(err, "too_large", "it is larger than %zu MiB",
		                SBX_HOOK_PAYLOAD_MAX_BYTES / SBX_MIB);
	for (char *at = text; (at = memchr(at, '\\', end - at));)
		at += mend_escape(at, end);
	for (char *at = text; at < end;)
		at += (signed char)*at >= ' ' ? 1 : mend_character(at, end);
	return sbx_json_parse(text, length, payload, err);
}
