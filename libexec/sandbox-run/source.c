#include "source.h"

#include "login/key.h"
#include "record/record.h"

#define VALUE_MAX_BYTES (64 * SBX_KIB)

/* Our stdin is the sandbox's; a password manager asks on the terminal itself. */
static int run_command(const struct sbx_strings *argv, const struct sbx_reach *reach,
                       struct sbx_buffer *out, struct sbx_error *err)
{
	SBX_AUTO_FREE char *program = sbx_reach_find_program(argv, reach, err);
	SBX_AUTO(sbx_child) child = { 0 };
	struct sbx_spawn spawn = {
		.program = program,
		.argv = (const char *const *)argv->items,
		.directory = "/",
		.out = SBX_STREAM_PIPE,
		.errors = SBX_STREAM_INHERIT,
	};

	if (!program || sbx_child_start(&child, &spawn, err) < 0 ||
	    sbx_child_exchange(&child, NULL, 0, out, NULL, VALUE_MAX_BYTES, err) < 0)
		return -1;

	int status = sbx_child_wait(&child);

	if (status != 0)
		return sbx_fail(err, "no_credential", "%s ended with status %d", argv->items[0],
		                status);
	return 0;
}

int source_fetch(const struct sbx_value_source *source, const struct sbx_reach *reach, char **value,
                 struct sbx_error *err)
{
	const char *first = source->words.items[0];
	SBX_AUTO(sbx_buffer) text = { 0 };

	if (source->kind == SBX_VALUE_ENV)
		sbx_buffer_add_text(&text, getenv(first) ?: "");
	if (source->kind == SBX_VALUE_COMMAND && run_command(&source->words, reach, &text, err) < 0)
		return -1;
	if (source->kind == SBX_VALUE_FILE &&
	    (sbx_reach_check_file(first, reach, err) < 0 ||
	     sbx_file_read(AT_FDCWD, first, VALUE_MAX_BYTES, &text, err) < 0))
		return -1;
	if (text.length && strlen(text.data) != text.length)
		return sbx_fail(err, "bad_value", "%s gives bytes that are no text in UTF-8",
		                first);
	*value = sbx_credential_clean(text.data);
	return 0;
}
