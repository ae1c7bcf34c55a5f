/* sandbox undo */
#include "commands.h"
#include "revert.h"

#include "cli/sibling.h"

static int run(const void *parsed, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	const struct revert_flags *flags = parsed;
	SBX_AUTO_FREE char *name = sbx_record_choose(&arguments->words, err);

	if (flags->restart && flags->preview)
		return sbx_fail(err, "usage", "--restart contradicts --preview");
	if (!name || revert(name, &arguments->passed, UNDO, flags, err) < 0)
		return -1;
	return flags->restart ? sbx_run_sibling("start", name, NULL, err) : SBX_EXIT_OK;
}

// clang-format off
static const struct sbx_option options[] = {
	{ "restart", .help = "start the sandbox again afterwards", SBX_INTO(revert_flags, restart) },
	{ "", .type = SBX_OPTION_GROUP, .group = revert_options },
	{ 0 },
};
// clang-format on

const struct sbx_command cmd_undo = {
	.name = "undo",
	.usage = "[NAME] [OPTION...] [-- PATH...]",
	.summary = "Put the project back as it was before a sandbox ran",
	.examples =
		(const char *const[]){ "sandbox undo myapp-7f3a --preview",
	                               "sandbox undo myapp-7f3a --yes",
	                               "sandbox undo myapp-7f3a -- package.json src/legacy", NULL },
	.options = options,
	.flags_size = sizeof(struct revert_flags),
	.max_words = 1,
	.passes = true,
	.run = run,
};
