/* sandbox run */
#include "commands.h"
#include "session.h"

#include "base/path.h"
#include "base/random.h"

#include <ctype.h>

#define SUFFIX_DIGITS 4

struct run_flags {
	const char *name, *prompt;
	bool keep, remove, yes;
	struct sbx_policy_flags policy;
};

/* The folder's name, as far as a sandbox's name can spell it, and a suffix that is still free. */
static char *invent_name(const char *project)
{
	char stem[SBX_NAME_MAX_BYTES - SUFFIX_DIGITS] = "";
	size_t length = 0;

	for (const char *c = sbx_path_name(project); *c && length < sizeof(stem) - 1; c++) {
		if (isalnum((unsigned char)*c))
			stem[length++] = (char)tolower((unsigned char)*c);
		else if (length && stem[length - 1] != '-')
			stem[length++] = '-';
	}
	if (length && stem[length - 1] == '-')
		stem[--length] = '\0';
	for (;;) {
		SBX_AUTO_FREE char *suffix = sbx_random_hex(SUFFIX_DIGITS);
		SBX_AUTO_FREE char *name = sbx_format("%s-%s", length ? stem : "sandbox", suffix);
		SBX_AUTO_FREE char *folder = sbx_sandbox_path(name, "");

		if (access(folder, F_OK) < 0)
			return SBX_TAKE(name);
	}
}

static int check_usage(const struct run_flags *flags, const struct sbx_arguments *arguments,
                       struct sbx_error *err)
{
	bool has_harness = arguments->words.count;

	if (!has_harness && !arguments->passed.count) {
		sbx_fail(err, "usage", "say what to run");
		return sbx_hint(err, "an agent: sandbox run claude; any command: sandbox run -- make test");
	}
	if (flags->keep && flags->remove)
		return sbx_fail(err, "usage", "--keep and --rm contradict each other");
	if (flags->prompt && !has_harness)
		return sbx_fail(err, "usage", "--prompt is for an agent, as in: sandbox run claude --prompt TEXT");
	if (has_harness && !flags->prompt && !arguments->passed.count && !relay_has_terminal()) {
		sbx_fail(err, "usage", "an interactive agent needs a terminal");
		return sbx_hint(err, "give it a task instead: sandbox run %s --prompt TEXT",
		                arguments->words.items[0]);
	}
	return flags->name ? sbx_name_check(flags->name, err) : 0;
}

static int order_sandbox(struct launch *launch, const struct run_flags *flags,
                         const struct sbx_arguments *arguments, struct sbx_error *err)
{
	SBX_AUTO_FREE char *project = getcwd(NULL, 0);

	if (!project)
		return sbx_fail_errno(err, "find the current folder");
	if (launch_begin(launch, project, err) < 0 ||
	    sbx_policy_request_add_flags(&launch->order.request, &flags->policy, err) < 0)
		return -1;
	launch->order.create = true;
	launch->order.name = flags->name ? sbx_strdup(flags->name) : invent_name(project);
	if (!arguments->words.count)
		launch->order.program = sbx_strdup(arguments->passed.items[0]);
	else if (launch_load_harness(launch, arguments->words.items[0], err) < 0)
		return -1;
	return launch_commit(launch, flags->yes, err);
}

static int run(const void *parsed, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	const struct run_flags *flags = parsed;
	SBX_AUTO(launch) launch = LAUNCH_INIT;
	SBX_AUTO(session) session = { .launch = &launch, .assume_yes = flags->yes };
	struct sbx_process *process = &session.relay.process;

	if (check_usage(flags, arguments, err) < 0 || order_sandbox(&launch, flags, arguments, err) < 0)
		return -1;

	const struct sbx_harness *harness = &launch.harness;
	const struct sbx_policy *policy = &launch.order.policy;

	if (harness->name)
		agent_command(harness, policy->harness.yolo, flags->prompt, &arguments->passed, &process->argv);
	else
		sbx_strings_add_all(&process->argv, &arguments->passed);
	process->terminal = relay_has_terminal() && !flags->prompt &&
	                    !agent_is_headless(harness, &arguments->passed);
	/* An agent reads a pipe to its end before it starts, and a terminal has no end. */
	session.relay.no_input = harness->name && isatty(STDIN_FILENO);
	session.quiet = !harness->name && !process->terminal;
	session.remove = flags->remove || (!process->terminal && !flags->keep && !policy->keep_headless);
	return session_run(&session, err);
}

// clang-format off
const struct sbx_command cmd_run = {
	.name = "run",
	.usage = "[HARNESS] [OPTION...] [-- ARGUMENT...]",
	.summary = "Run an agent, or any command, in a new sandbox on this folder",
	.examples = (const char *const[]){
		"sandbox run claude",
		"sandbox run codex --prompt 'fix the failing tests'",
		"sandbox run claude --credential STRIPE_KEY=api.stripe.com -- --model sonnet",
		"sandbox run -- npm test",
		NULL,
	},
	.options = (const struct sbx_option[]){
		{ "name", 0, "NAME", "what to call the sandbox", SBX_INTO(run_flags, name) },
		{ "prompt", 'p', "TEXT", "give the agent one task, and no terminal", SBX_INTO(run_flags, prompt) },
		{ "keep", .help = "keep the sandbox after a headless run", SBX_INTO(run_flags, keep) },
		{ "rm", .help = "delete the sandbox at the end", SBX_INTO(run_flags, remove) },
		{ "yes", 'y', .help = "ask nothing, and keep the changes", SBX_INTO(run_flags, yes) },
		SBX_OPTION_GROUP(run_flags, policy, sbx_policy_options),
		{ 0 },
	},
	.flags_size = sizeof(struct run_flags),
	.max_words = 1,
	.passes = true,
	.run = run,
};
// clang-format on
