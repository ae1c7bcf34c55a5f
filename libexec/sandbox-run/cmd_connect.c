/* sandbox connect */
#include "commands.h"
#include "session.h"

struct connect_flags {
	const char *prompt;
	bool accept_sensitive, shell, refresh, remove, yes;
};

static int choose_process(struct session *session, const char *name,
                          const struct sbx_strings *passed, struct sbx_error *err)
{
	SBX_AUTO(sbx_record) record = { 0 };

	if (sbx_record_load(name, &record, err) < 0)
		return -1;

	const char *harness = record.recipe.request.harness;

	if (harness && sbx_harness_load(harness, &session->harness, err) < 0)
		return -1;
	session->shell |= !harness;
	if (session->shell && (session->prompt || passed->count)) {
		sbx_fail(err, "usage",
		         "a prompt or arguments are for an agent, and this would start a shell");
		return sbx_hint(err, "to run a command, use 'sandbox exec %s -- COMMAND'", name);
	}
	sbx_strings_add_all(&session->arguments, passed);
	session->terminal = !session->prompt && !agent_is_headless(&session->harness, passed);
	if (!session->terminal || relay_has_terminal())
		return 0;
	sbx_fail(err, "usage", "connect needs a terminal");
	return sbx_hint(err, "without one, pass --prompt TEXT, or use 'sandbox exec %s -- COMMAND'",
	                name);
}

static int attempt(const struct connect_flags *flags, const struct sbx_arguments *arguments,
                   struct sbx_error *err)
{
	SBX_AUTO_FREE char *name = sbx_record_choose_usable(&arguments->words, err);
	SBX_AUTO(session) session = SESSION_INIT;

	session.prompt = flags->prompt;
	session.shell = flags->shell;
	session.remove = flags->remove;
	session.launch.refresh = flags->refresh;
	session.assume_yes = flags->yes;
	session.launch.order.accept_sensitive = flags->accept_sensitive;
	if (!name || choose_process(&session, name, &arguments->passed, err) < 0 ||
	    launch_resume(&session.launch, name, NULL, err) < 0)
		return -1;
	return session_run(&session, err);
}

static int run(const void *flags, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	struct contest contest = { 0 };
	int status;

	do
		status = attempt(flags, arguments, err);
	while (status < 0 && should_try_again(&contest, err));
	return status;
}

// clang-format off
const struct sbx_command cmd_connect = {
	.name = "connect",
	.usage = "[NAME] [OPTION...] [-- ARGUMENT...]",
	.summary = "Go back into a sandbox: to a detached agent, a new one, or a shell",
	.examples = (const char *const[]){
		"sandbox connect myapp-7f3a -- --continue",
		"sandbox connect --shell",
		NULL,
	},
	.options = (const struct sbx_option[]){
		{ "shell", .help = "start a shell instead of the agent", SBX_INTO(connect_flags, shell) },
		{ "prompt", 'p', "TEXT", "give the agent one task, and no terminal", SBX_INTO(connect_flags, prompt) },
		{ "refresh", .help = "start from a fresh copy of the project", SBX_INTO(connect_flags, refresh) },
		{ "rm", .help = "delete the sandbox at the end", SBX_INTO(connect_flags, remove) },
		{ "accept-sensitive", .help = "keep changes to files that run on opening the folder",
		  SBX_INTO(connect_flags, accept_sensitive) },
		{ "yes", 'y', .help = "ask nothing, and keep the changes", SBX_INTO(connect_flags, yes) },
		{ 0 },
	},
	.flags_size = sizeof(struct connect_flags),
	.max_words = 1,
	.passes = true,
	.run = run,
};
// clang-format on
