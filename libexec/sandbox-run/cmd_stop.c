/* sandbox stop */
#include "commands.h"

#include "cli/ask.h"
#include "cli/output.h"
#include "control/control.h"
#include "control/supervise.h"

struct stop_flags {
	bool yes;
};

int confirm_stop(const char *name, struct sbx_error *err)
{
	SBX_AUTO(sbx_session) state = { 0 };

	if (sbx_control_ask(name, &state, err) < 0 && !sbx_equal(err->code, "no_answer"))
		return -1;
	if (!state.detached)
		return 0;
	if (!sbx_can_ask()) {
		sbx_warn("this interrupts the detached run of %s", name);
		return 0;
	}
	return sbx_confirm(err, "%s has a detached run that is still going. Interrupt it?", name);
}

/* Returns 1 if it was running, 0 if not, or -1. */
static int stop_sandbox(const char *name, bool assume_yes, struct sbx_error *err)
{
	SBX_AUTO(sbx_record) record = { 0 };
	int was_running =
		!assume_yes && confirm_stop(name, err) < 0 ? -1 : sbx_control_stop(name, err);

	if (was_running < 0)
		return -1;

	/* This reports a wrong name, and gathers the work of a supervisor that failed to. */
	SBX_AUTO_FD int lock = sbx_sandbox_acquire(name, SBX_LOCK_BRIEFLY, &record, err);

	if (lock < 0)
		return was_running && sbx_equal(err->code, "no_sandbox") ? 1 : -1;
	if (sbx_record_check_astray(&record, err) < 0)
		sbx_warn("%s; %s", err->message, err->hint);
	else if (was_running && record.stints.count)
		SBX_EACH(notice, &sbx_record_stint(&record)->carried.notices)
			sbx_warn("%s", *notice);
	return was_running;
}

static int run(const void *parsed, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	SBX_AUTO_FREE char *name = sbx_record_choose_running(&arguments->words, err);
	int was_running =
		name ? stop_sandbox(name, ((const struct stop_flags *)parsed)->yes, err) : -1;

	if (was_running < 0)
		return -1;
	sbx_line(stderr, SBX_PLAIN, was_running ? "Stopped %s." : "%s was not running.", name);
	return SBX_EXIT_OK;
}

const struct sbx_command cmd_stop = {
	.name = "stop",
	.usage = "[NAME] [OPTION...]",
	.summary = "Stop a sandbox, and keep it for later",
	.examples = (const char *const[]){ "sandbox stop myapp-7f3a", NULL },
	.options =
		(const struct sbx_option[]){
			{ "yes", 'y', .help = "interrupt a detached run without asking",
	                  SBX_INTO(stop_flags, yes) },
			{ 0 },
		},
	.flags_size = sizeof(struct stop_flags),
	.max_words = 1,
	.run = run,
};
