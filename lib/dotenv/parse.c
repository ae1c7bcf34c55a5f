#include "dotenv/dotenv.h"

#include "base/text.h"

#include <ctype.h>

#define BLANK " \t"
#define QUOTES "\"'`"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define ALPHANUMERIC CAPITALS "abcdefghijklmnopqrstuvwxyz0123456789"
#define JOINERS "_.-"
#define NAME_MAX_BYTES 128
#define WORD_MAX_BYTES 32
#define LONE_WORD_MAX_BYTES 12

static const char *next_line(const char *at)
{
	at = strchrnul(at, '\n');
	return at + (*at == '\n');
}

/* NULL unless it has a closing quote with no more than a comment after it. */
static const char *find_closing(const char *opening)
{
	const char *at = opening + 1;

	for (; *at; at++) {
		const char *rest = *at == *opening ? at + 1 + strspn(at + 1, BLANK) : NULL;
		bool ends_line = rest && strchr("#\n", *rest);

		if (rest && (at[-1] != '\\' || (ends_line && *opening != '"')))
			return ends_line ? at : NULL;
	}
	return NULL;
}

/* Returns where the next line starts. As in a shell, a comment needs a space before it. */
static const char *read_value(const char *at, struct sbx_dotenv_entry *entry)
{
	const char *start = at + strspn(at, BLANK);
	const char *end = *start && strchr(QUOTES, *start) ? find_closing(start) : NULL;

	if (end) {
		entry->quote = *start;
		entry->value = sbx_strndup(start + 1, end - start - 1);
		return next_line(end);
	}
	for (end = start; *end && *end != '\n' && !(*end == '#' && isblank((uint8_t)end[-1]));)
		end++;
	while (end > start && isblank((uint8_t)end[-1]))
		end--;
	entry->value = sbx_strndup(start, end - start);
	return next_line(end);
}

/* The last line of a pasted key in base64 or base32 reads as a name and its padding. */
static bool is_plausible(const struct sbx_dotenv_entry *entry)
{
	const char *name = entry->name;
	bool is_padding = !entry->quote && !entry->value[strspn(entry->value, "=")];

	for (const char *word = name; *word; word += strspn(word, JOINERS)) {
		if (strspn(word, ALPHANUMERIC) > WORD_MAX_BYTES)
			return false;
		word += strspn(word, ALPHANUMERIC);
	}
	if (!is_padding)
		return strlen(name) <= NAME_MAX_BYTES;
	if (*entry->value || name[strspn(name, CAPITALS "_0123456789")])
		return false;
	return strchr(name, '_') ||
	       (!name[strspn(name, CAPITALS)] && strlen(name) <= LONE_WORD_MAX_BYTES);
}

static void entry_release(struct sbx_dotenv_entry *entry)
{
	free(entry->name);
	free(entry->value);
}

/* Returns where the next line starts. */
static const char *read_line(const char *at, struct sbx_dotenv *dotenv)
{
	const char *after_export = sbx_after(at += strspn(at, BLANK), "export");
	struct sbx_dotenv_entry entry = { .exported =
		                                  after_export && isblank((uint8_t)*after_export) };

	if (entry.exported)
		at = after_export + strspn(after_export, BLANK);

	size_t length = strspn(at, ALPHANUMERIC JOINERS);
	const char *sign = at + length + strspn(at + length, BLANK);

	if (*sign != '=' || !(isalpha((uint8_t)*at) || *at == '_'))
		return next_line(at);
	entry.name = sbx_strndup(at, length);
	at = read_value(sign + 1, &entry);
	if (is_plausible(&entry))
		*SBX_PUSH(dotenv) = entry;
	else
		entry_release(&entry);
	return at;
}

void sbx_dotenv_parse(const char *text, struct sbx_dotenv *dotenv)
{
	SBX_AUTO_FREE char *lines =
		sbx_text_replace(sbx_after(text, SBX_BYTE_ORDER_MARK) ?: text, "\r\n", "\n");

	for (char *at = lines; (at = strchr(at, '\r'));)
		*at = '\n';
	for (const char *at = lines; *at;)
		at = read_line(at, dotenv);
}

const struct sbx_dotenv_entry *sbx_dotenv_find(const struct sbx_dotenv *dotenv, const char *name)
{
	for (size_t i = dotenv->count; i-- > 0;)
		if (sbx_equal(dotenv->items[i].name, name))
			return &dotenv->items[i];
	return NULL;
}

void sbx_dotenv_release(struct sbx_dotenv *dotenv)
{
	SBX_EACH(entry, dotenv)
		entry_release(entry);
	free(dotenv->items);
	*dotenv = (struct sbx_dotenv){ 0 };
}
