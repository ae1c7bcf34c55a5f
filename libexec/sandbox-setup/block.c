#include "block.h"

#include "base/path.h"
#include "base/places.h"
#include "base/text.h"

#include <ctype.h>

#define BEGIN "# >>> sandbox wrappers, format 1: see 'man sandbox-enable' >>>"
#define END "# <<< sandbox wrappers <<<"
#define TAG " # sandbox wraps "
#define FISH_EVENT "--on-event fish_prompt"

/*
 * They take the command, the harness and our own path. An alias would win over the function, and
 * installers add theirs at the end of the file, so it is dropped again before each prompt.
 */
// clang-format off
static const char *const templates[][3] = {
	[DIALECT_SH] = {
		"function %1$s { %3$s wrap %2$s -- \"$@\"; }" TAG "%2$s\n",
		"function _sandbox_%1$s { unalias %1$s 2>/dev/null || :; }; _sandbox_%1$s" TAG "%2$s\n",
		"PROMPT_COMMAND=(\"${PROMPT_COMMAND[@]-}\" _sandbox_%1$s) "
		"precmd_functions+=(_sandbox_%1$s)" TAG "%2$s\n",
	},
	[DIALECT_FISH] = {
		"function _sandbox_%1$s " FISH_EVENT "; abbr --erase %1$s 2>/dev/null" TAG "%2$s\n",
		"    function %1$s; %3$s wrap %2$s -- $argv; end" TAG "%2$s\n",
		"end; _sandbox_%1$s" TAG "%2$s\n",
	},
};
// clang-format on

struct line {
	const char *start;
	size_t length; /* with its line break */
	enum {
		LINE_USERS,
		LINE_BEGIN,
		LINE_END,
		LINE_WRAPPER
	} kind;
	char harness[128];
};

static bool is_word(const char *text)
{
	const char *rest = text;

	while (isalnum((unsigned char)*rest) || (*rest && rest > text && strchr("._-", *rest)))
		rest++;
	return rest > text && !*rest && rest - text < (ptrdiff_t)sizeof((struct line){ 0 }.harness);
}

int block_compose(const struct sbx_harness *harness, enum dialect dialect, struct sbx_buffer *lines,
                  struct sbx_error *err)
{
	/* By its whole path: PATH may lead through a folder that a sandbox can write. */
	SBX_AUTO_FREE char *program = sbx_place(SBX_PLACE_PREFIX, "bin/sandbox");
	SBX_AUTO_FREE char *quoted = sbx_text_quote(program);
	const char *command = sbx_path_name(harness->command);

	if (!is_word(command) || !is_word(harness->name))
		return sbx_fail(err, "bad_value",
		                "a wrapper needs a name and a command of letters, digits, '.', '_' "
		                "and '-', and %s has the command '%s'",
		                harness->name, command);
	if (strpbrk(program, "\\\n"))
		return sbx_fail(
			err, "bad_value",
			"a wrapper cannot name %s: its path holds a backslash or a line break",
			program);
	for (size_t i = 0; i < SBX_COUNT(templates[dialect]); i++)
		sbx_buffer_addf(lines, templates[dialect][i], command, harness->name, quoted);
	return 0;
}

/* Editors indent, add spaces and change line breaks. */
static char *trimmed(const struct line *line)
{
	const char *past_mark = sbx_after(line->start, SBX_BYTE_ORDER_MARK);
	const char *start = past_mark ? past_mark : line->start, *end = line->start + line->length;

	start += strspn(start, " \t");
	while (end > start && isspace((unsigned char)end[-1]))
		end--;
	return sbx_strndup(start, end - start);
}

static bool read_line(const char *start, struct line *line)
{
	const char *end = strchrnul(start, '\n');

	*line = (struct line){ start, end - start + (*end != '\0') };

	SBX_AUTO_FREE char *text = trimmed(line);
	const char *tag = strstr(text, TAG);

	if (sbx_equal(text, BEGIN) || sbx_equal(text, END)) {
		line->kind = sbx_equal(text, END) ? LINE_END : LINE_BEGIN;
	} else if (tag && is_word(tag + strlen(TAG))) {
		line->kind = LINE_WRAPPER;
		snprintf(line->harness, sizeof(line->harness), "%s", tag + strlen(TAG));
	}
	return line->length;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared
#define EACH_LINE(name, text)                                                                      \
	for (struct line name = { .start = (text) }; read_line(name.start + name.length, &name);)
// NOLINTEND(bugprone-macro-parentheses)

void block_harnesses(const char *text, struct sbx_strings *names)
{
	EACH_LINE(line, text)
	if (line.kind == LINE_WRAPPER)
		sbx_strings_add(names, line.harness);
	sbx_strings_sort_unique(names);
}

enum dialect block_dialect(const char *text)
{
	EACH_LINE(line, text)
	if (line.kind == LINE_WRAPPER &&
	    memmem(line.start, line.length, FISH_EVENT, strlen(FISH_EVENT)))
		return DIALECT_FISH;
	return DIALECT_SH;
}

bool block_is_last(const char *text)
{
	bool is_last = false;

	EACH_LINE(line, text)
	is_last = line.kind == LINE_END;
	return is_last;
}

static void append_block(struct sbx_buffer *text, const char *lines)
{
	bool unterminated = text->length && text->data[text->length - 1] != '\n';

	sbx_buffer_addf(text, "%s" BEGIN "\n%s" END "\n", unterminated ? "\n" : "", lines);
}

char *block_edit(const char *text, const char *harness, const char *lines)
{
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_buffer edited = { 0 };

	block_harnesses(text, &names);

	bool block_stays = lines || names.count > sbx_strings_has(&names, harness);

	EACH_LINE(line, text)
	{
		bool replaced = line.kind == LINE_WRAPPER && sbx_equal(line.harness, harness);

		if (lines && (replaced || line.kind == LINE_END)) {
			sbx_buffer_add_text(&edited, lines);
			lines = NULL;
		}
		if (line.kind == LINE_USERS || (block_stays && !replaced))
			sbx_buffer_add(&edited, line.start, line.length);
	}
	if (lines)
		append_block(&edited, lines);
	return sbx_buffer_take(&edited);
}
