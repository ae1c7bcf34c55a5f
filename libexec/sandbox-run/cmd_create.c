/* sandbox create */
#include "commands.h"
#include "recipe.h"

#include "cli/output.h"

struct create_flags {
	bool yes;
	struct recipe_flags recipe;
};

static int run(const void *parsed, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	const struct create_flags *flags = parsed;
	SBX_AUTO(session) session = SESSION_INIT;

	if (arguments->passed.count && !arguments->words.count) {
		sbx_fail(err, "usage",
		         "what follows -- is an agent's options, and no agent is named");
		return sbx_hint(err, "to run a command, create the sandbox and use 'sandbox exec'");
	}
	session.assume_yes = flags->yes;
	session.launch.order.stay = true;
	if (recipe_read(&session, &flags->recipe, arguments, err) < 0 ||
	    recipe_create(&session, err) < 0 || session_start_only(&session, err) < 0)
		return -1;
	sbx_line(stdout, SBX_PLAIN, "%s", session_name(&session));
	prune_if_due(&session);
	return SBX_EXIT_OK;
}

// clang-format off
const struct sbx_command cmd_create = {
	.name = "create",
	.usage = "[HARNESS] [OPTION...] [-- ARGUMENT...]",
	.summary = "Make a sandbox, leave it running, and print its name",
	.examples = (const char *const[]){ "sandbox create claude --name api --label team=web", NULL },
	.options = (const struct sbx_option[]){
		{ "yes", 'y', .help = "ask nothing", SBX_INTO(create_flags, yes) },
		SBX_OPTION_GROUP(create_flags, recipe, recipe_options),
		{ 0 },
	},
	.flags_size = sizeof(struct create_flags),
	.max_words = 1,
	.passes = true,
	.run = run,
};
// clang-format on
