#include "http/url.h"

#include "base/list.h"

#include <ctype.h>

static bool is_escape(const char *text, size_t length)
{
	return length >= 3 && *text == '%' && isxdigit((uint8_t)text[1]) &&
	       isxdigit((uint8_t)text[2]);
}

void sbx_url_decode(const char *text, size_t length, struct sbx_buffer *out)
{
	for (size_t i = 0; i < length; i++) {
		char byte = text[i];

		if (is_escape(text + i, length - i)) {
			byte = (char)strtol((char[]){ text[i + 1], text[i + 2], 0 }, NULL, 16);
			i += 2;
		}
		sbx_buffer_add(out, &byte, 1);
	}
}

static bool is_settled(const struct sbx_buffer *text)
{
	for (size_t i = 0; i < text->length; i++)
		if (iscntrl((uint8_t)text->data[i]) || strchr("?#", text->data[i]) ||
		    is_escape(text->data + i, text->length - i))
			return false;
	return true;
}

static bool add_segment(struct sbx_buffer *path, char *segment, unsigned reading)
{
	if (reading & SBX_URL_DROPS_PARAMETERS)
		*strchrnul(segment, ';') = '\0';
	if (*segment && path->length)
		sbx_buffer_add_text(path, "/");
	for (const char *at = segment; *at; at++)
		sbx_buffer_add_text(path, *at == '/' ? "%2F" : (char[]){ *at, 0 });
	return !sbx_equal(segment, ".") && !sbx_equal(segment, "..");
}

static bool add_written(struct sbx_buffer *path, const char *written, unsigned reading)
{
	const char *separators = reading & SBX_URL_SPLITS_ESCAPES ? "/\\" : "";
	SBX_AUTO(sbx_buffer) decoded = { 0 };

	sbx_url_decode(written, strlen(written), &decoded);
	if (!is_settled(&decoded))
		return false;
	for (char *rest = decoded.data; rest;)
		if (!add_segment(path, strsep(&rest, separators), reading))
			return false;
	return true;
}

char *sbx_url_path(const char *target, unsigned reading)
{
	SBX_AUTO_FREE char *whole = sbx_strndup(target, strcspn(target, "?"));
	SBX_AUTO(sbx_strings) segments = { 0 };
	SBX_AUTO(sbx_buffer) path = { 0 };

	sbx_strings_split(&segments, whole, '/');
	SBX_EACH(segment, &segments)
		if (!add_written(&path, *segment, reading))
			return NULL;
	return sbx_buffer_take(&path);
}
