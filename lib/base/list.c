#include "base/list.h"

#include "base/buffer.h"

void *sbx_list_grow(void *items, size_t count, size_t item_bytes)
{
	/* The capacity follows from the count: it doubles whenever that reaches a power of two. */
	if ((count & (count - 1)) == 0)
		items = sbx_resize(items, 2 * count + 2, item_bytes);
	memset((char *)items + count * item_bytes, 0, 2 * item_bytes);
	return items;
}

void sbx_strings_add(struct sbx_strings *strings, const char *text)
{
	char *copy = sbx_strdup(text);

	*SBX_PUSH(strings) = copy;
}

void sbx_strings_addf(struct sbx_strings *strings, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = sbx_vformat(format, arguments);
	va_end(arguments);
	*SBX_PUSH(strings) = text;
}

void sbx_strings_add_all(struct sbx_strings *strings, const struct sbx_strings *more)
{
	SBX_EACH(text, more)
		sbx_strings_add(strings, *text);
}

void sbx_strings_split(struct sbx_strings *strings, const char *text, char separator)
{
	while (text && *text) {
		const char *end = strchrnul(text, separator);

		if (end > text)
			*SBX_PUSH(strings) = sbx_strndup(text, end - text);
		text = *end ? end + 1 : end;
	}
}

bool sbx_strings_has(const struct sbx_strings *strings, const char *text)
{
	SBX_EACH(item, strings)
		if (sbx_equal(*item, text))
			return true;
	return false;
}

static int compare(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void sbx_strings_sort_unique(struct sbx_strings *strings)
{
	size_t kept = 1;

	if (strings->count < 2)
		return;
	SBX_SORT(strings, compare);
	for (size_t i = 1; i < strings->count; i++) {
		SBX_AUTO_FREE char *text = SBX_TAKE(strings->items[i]);

		if (!sbx_equal(text, strings->items[kept - 1]))
			strings->items[kept++] = SBX_TAKE(text);
	}
	strings->count = kept;
}

static int longest_first(const void *a, const void *b)
{
	return (int)strlen(*(char *const *)b) - (int)strlen(*(char *const *)a);
}

void sbx_strings_sort_longest_first(struct sbx_strings *strings)
{
	SBX_SORT(strings, longest_first);
}

char *sbx_strings_join(const struct sbx_strings *strings, const char *separator)
{
	struct sbx_buffer joined = { 0 };

	SBX_EACH(text, strings) {
		sbx_buffer_add_text(&joined, text == strings->items ? "" : separator);
		sbx_buffer_add_text(&joined, *text);
	}
	return sbx_buffer_take(&joined);
}

void sbx_strings_release(struct sbx_strings *strings)
{
	SBX_EACH(text, strings)
		free(*text);
	free(strings->items);
	*strings = (struct sbx_strings){ 0 };
}
