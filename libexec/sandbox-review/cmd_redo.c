/* sandbox redo */
#include "commands.h"
#include "revert.h"

static int run(const void *flags, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	return revert(&arguments->words, REDO, flags, err);
}

const struct sbx_command cmd_redo = {
	.name = "redo",
	.usage = "[NAME] [OPTION...]",
	.summary = "Bring back what an undo took away",
	.examples = (const char *const[]){ "sandbox redo myapp-7f3a", NULL },
	.options = revert_options,
	.flags_size = sizeof(struct revert_flags),
	.max_words = 1,
	.run = run,
};
