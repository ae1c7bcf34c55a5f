/* sandbox redo */
#include "commands.h"
#include "revert.h"

static int run(const void *flags, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	SBX_AUTO_FREE char *name = sbx_record_choose(&arguments->words, err);

	return name ? revert(name, &arguments->passed, REDO, flags, err) : -1;
}

// clang-format off
static const struct sbx_option options[] = {
	{ "accept-sensitive", .help = "bring back the files that a run's end set aside",
	  SBX_INTO(revert_flags, accept_sensitive) },
	{ "", .type = SBX_OPTION_GROUP, .group = revert_options },
	{ 0 },
};
// clang-format on

const struct sbx_command cmd_redo = {
	.name = "redo",
	.usage = "[NAME] [OPTION...] [-- PATH...]",
	.summary = "Bring back what an undo took away",
	.examples = (const char *const[]){ "sandbox redo myapp-7f3a", NULL },
	.options = options,
	.flags_size = sizeof(struct revert_flags),
	.max_words = 1,
	.passes = true,
	.run = run,
};
