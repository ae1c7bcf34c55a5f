/* sandbox enable */
#include "checks.h"
#include "commands.h"
#include "wrappers.h"

static int run(const void *flags, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	SBX_AUTO(rc) rc = { 0 };

	if (rc_choose(flags, &rc, err) < 0)
		return -1;
	if (checkup_require_sandbox(err) < 0)
		return sbx_prefix(err, "nothing was changed, since no sandbox would start");
	return wrapper_add(&rc, arguments->words.items[0], err);
}

const struct sbx_command cmd_enable = {
	.name = "enable",
	.usage = "HARNESS [OPTION...]",
	.summary = "Make an agent's own command start it in a sandbox",
	.examples = (const char *const[]){ "sandbox enable claude",
	                                   "sandbox enable codex --shell zsh", NULL },
	.options = rc_options,
	.flags_size = sizeof(struct rc_flags),
	.min_words = 1,
	.max_words = 1,
	.run = run,
};
