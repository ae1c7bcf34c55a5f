/* sandbox undo */
#include "commands.h"
#include "revert.h"

static int run(const void *flags, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	return revert(&arguments->words, UNDO, flags, err);
}

const struct sbx_command cmd_undo = {
	.name = "undo",
	.usage = "[NAME] [OPTION...]",
	.summary = "Put the project back as it was before a sandbox ran",
	.examples = (const char *const[]){ "sandbox undo myapp-7f3a --preview",
	                                   "sandbox undo myapp-7f3a --yes", NULL },
	.options = revert_options,
	.flags_size = sizeof(struct revert_flags),
	.max_words = 1,
	.run = run,
};
