/* sandbox delete */
#include "commands.h"
#include "removal.h"

#include "cli/ask.h"
#include "cli/output.h"
#include "cli/sibling.h"
#include "record/copy.h"
#include "record/home.h"

struct delete_flags {
	bool yes, keep_snapshot;
};

static void list_own_losses(const struct sandbox *sandbox, const struct delete_flags *flags,
                            struct sbx_strings *losses)
{
	if (flags->keep_snapshot)
		sbx_home_losses(&sandbox->record, losses);
	else
		list_losses(sandbox, losses);
}

static bool would_lose(const struct sandbox *sandbox, const struct delete_flags *flags)
{
	SBX_AUTO(sbx_strings) losses = { 0 };

	list_own_losses(sandbox, flags, &losses);
	return losses.count;
}

/* Returns true if there are any. */
static bool name_losses(const struct sandbox *sandbox, const struct delete_flags *flags)
{
	SBX_AUTO(sbx_strings) losses = { 0 };

	list_own_losses(sandbox, flags, &losses);
	SBX_EACH(loss, &losses)
		sbx_warn("%s holds %s", sandbox->name, *loss);
	return losses.count;
}

/* Returns 1 if the user agreed to a loss, 0 if there was none to agree to, or -1. */
static int confirm(const struct sandbox *sandbox, const struct delete_flags *flags,
                   struct sbx_error *err)
{
	bool is_running = sandbox->state == STATE_RUNNING;

	if (!flags->keep_snapshot && sbx_record_has_pending(&sandbox->record) &&
	    sbx_run_sibling("review", sandbox->name, "--summary", err) < 0)
		return -1;

	bool loses = name_losses(sandbox, flags), is_safe = !loses && !is_running;
	int answer = sbx_ask(is_safe ? "yn" : "ny", "%s %s? %s",
	                     is_running ? "Stop and delete" : "Delete", sandbox->name,
	                     is_safe ? "[Y/n]" : "[y/N]");

	if (answer == 'y')
		return loses;
	return sbx_fail(err, answer < 0 ? "interrupted" : "declined", "%s was not deleted",
	                sandbox->name);
}

/* A copy that holds work stays, to be pulled. */
static int strip(struct sbx_record *record, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) losses = { 0 };

	sbx_copy_losses(record, &losses);
	if (sbx_record_has_copy(record) && !losses.count && sbx_copy_discard(record->name, err) < 0)
		return -1;
	return sbx_record_strip(record, err);
}

static int dispose(struct sandbox *sandbox, const struct delete_flags *flags, struct sbx_error *err)
{
	if (flags->keep_snapshot
	            ? sandbox_check(sandbox, err) < 0 || strip(&sandbox->record, err) < 0
	            : remove_sandbox(sandbox, err) < 0)
		return -1;
	sbx_line(stderr, SBX_PLAIN, "Deleted %s%s.", sandbox->name,
	         flags->keep_snapshot ? ", and kept its undo point" : "");
	return 0;
}

static int delete_one(const char *name, const void *parsed, struct sbx_error *err)
{
	const struct delete_flags *flags = parsed;
	SBX_AUTO(sandbox) sandbox = { 0 };
	int accepted_loss = 0;

	if (sandbox_load(name, &sandbox, err) < 0 ||
	    (!flags->yes && (accepted_loss = confirm(&sandbox, flags, err)) < 0) ||
	    (sandbox.state != STATE_UNREACHABLE && sbx_control_stop(name, err) < 0))
		return -1;

	SBX_AUTO_FD int lock = sandbox_acquire(name, SBX_LOCK_BRIEFLY, &sandbox, err);

	/* A headless run deletes its own sandbox when that stops. */
	if (lock < 0)
		return sbx_equal(err->code, "no_sandbox") ? 0 : -1;
	/* What a running sandbox has done is known only now. */
	if (flags->yes)
		name_losses(&sandbox, flags);
	else if (!accepted_loss && would_lose(&sandbox, flags) && confirm(&sandbox, flags, err) < 0)
		return -1;
	return dispose(&sandbox, flags, err);
}

static int run(const void *parsed, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	const struct delete_flags *flags = parsed;
	SBX_AUTO(sbx_strings) names = { 0 };

	sbx_strings_add_all(&names, &arguments->words);
	if ((!names.count && !(*SBX_PUSH(&names) = sbx_record_choose(&arguments->words, err))) ||
	    (!flags->yes && check_can_ask("delete", err) < 0))
		return -1;
	return for_each_name(&names, delete_one, flags, err);
}

// clang-format off
const struct sbx_command cmd_delete = {
	.name = "delete",
	.usage = "[NAME...] [OPTION...]",
	.summary = "Delete sandboxes, with their homes and undo points",
	.examples = (const char *const[]){ "sandbox delete fix-tests docs --yes", NULL },
	.options = (const struct sbx_option[]){
		{ "yes", 'y', .help = "ask nothing", SBX_INTO(delete_flags, yes) },
		{ "keep-snapshot", .help = "keep what review and undo need", SBX_INTO(delete_flags, keep_snapshot) },
		{ 0 },
	},
	.flags_size = sizeof(struct delete_flags),
	.max_words = SBX_ANY_NUMBER,
	.run = run,
};
// clang-format on
