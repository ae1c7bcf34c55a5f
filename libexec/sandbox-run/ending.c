/* The end of a session. Reviewing and undoing are commands of their own, which this runs. */
#include "session.h"

#include "base/places.h"
#include "cli/ask.h"
#include "cli/output.h"

#include <signal.h>

/* Runs `sandbox COMMAND NAME FLAG`, whose text is ours and so goes to stderr. */
static int run_command(const char *command, const char *name, const char *flag, struct sbx_error *err)
{
	SBX_AUTO_FREE char *file = sbx_format("sandbox-%s", command);
	SBX_AUTO_FREE char *program = sbx_place(SBX_PLACE_LIBEXEC, file);
	SBX_AUTO(sbx_child) child = { 0 };
	struct sbx_spawn spawn = {
		.program = program,
		.argv = (const char *[]){ program, name, flag, NULL },
		.out = SBX_STREAM_STDERR,
		.errors = SBX_STREAM_INHERIT,
	};

	if (sbx_child_start(&child, &spawn, err) < 0)
		return -1;

	/* Ctrl-C belongs to the pager while that runs. */
	sighandler_t usual = signal(SIGINT, SIG_IGN);
	int status = sbx_child_wait(&child);

	signal(SIGINT, usual);
	return status;
}

static int ask_fate(const char *name, struct sbx_error *err)
{
	int answer;

	while ((answer = sbx_ask("kudyn", "[K]eep the changes, [u]ndo them, or see the [d]iff?")) == 'd')
		if (run_command("review", name, "--diff", err) < 0)
			return -1;
	if (answer < 0) {
		sbx_fail(err, "interrupted", "nothing was decided, and the changes are still there");
		return sbx_hint(err, "'sandbox undo %s' takes them back", name);
	}
	return answer == 'u' || answer == 'n' ? SBX_FATE_UNDONE : SBX_FATE_KEPT;
}

static int choose_fate(const struct session *session, const struct sbx_record *record,
                       struct sbx_error *err)
{
	enum sbx_on_exit setting = session->launch->order.policy.workspace.on_exit;

	if (!record->work.tree.before)
		return SBX_FATE_KEPT;
	if (setting == SBX_ON_EXIT_UNDO)
		return SBX_FATE_UNDONE;
	if (setting == SBX_ON_EXIT_KEEP || session->assume_yes)
		return SBX_FATE_KEPT;
	return sbx_can_ask() && isatty(STDOUT_FILENO) ? ask_fate(record->name, err) : SBX_FATE_PENDING;
}

/* Returns what the user wants for the changes; an undo has been done by then. */
static int settle_changes(const struct session *session, const struct sbx_record *record,
                          struct sbx_error *err)
{
	/* If the review fails, it says why, and the question is still worth asking. */
	if (run_command("review", record->name, "--summary", err) < 0)
		return -1;

	int fate = choose_fate(session, record, err);
	int status = fate == SBX_FATE_UNDONE ? run_command("undo", record->name, "--yes", err) : 0;

	if (status > 0)
		return sbx_fail(err, "undo_failed", "the changes are still there");
	return status < 0 ? -1 : fate;
}

static int dispose(const struct session *session, struct sbx_record *record, bool kept,
                   struct sbx_error *err)
{
	bool changed = sbx_work_any(&record->work);
	SBX_AUTO_FREE char *name = sbx_strdup(record->name);
	SBX_AUTO_FD int lock = sbx_sandbox_acquire(name, SBX_LOCK_TRY, record, err);

	/* Another command has the sandbox now, or has deleted it. */
	if (lock < 0)
		return sbx_equal(err->code, "busy") || sbx_equal(err->code, "no_sandbox") ? 0 : -1;
	if (session->remove && (kept || !changed) && !record->carried.stranded)
		return sbx_record_delete(record, err);
	if (changed && record->fate == SBX_FATE_PENDING && record->work.tree.before)
		sbx_line(stderr, SBX_DIM, "The changes are in the project. See them: sandbox review %s --diff; "
		         "take them back: sandbox undo %s", name, name);
	if (kept)
		record->fate = SBX_FATE_KEPT;
	if (session->remove)
		return sbx_record_strip(record, err);
	return kept ? sbx_record_save(record, SBX_DURABLE, err) : 0;
}

int end_session(const struct session *session, struct sbx_record *record, struct sbx_error *err)
{
	int fate = SBX_FATE_PENDING;

	if (print_traffic(session, err) < 0)
		return -1;
	if (sbx_work_any(&record->work)) {
		fate = settle_changes(session, record, err);
	} else {
		if (!session->quiet && record->work.tree.before)
			sbx_line(stderr, SBX_BOLD, "No files changed");
		SBX_EACH(notice, &record->carried.notices)
			sbx_warn("%s", *notice);
	}
	return fate < 0 ? -1 : dispose(session, record, fate == SBX_FATE_KEPT, err);
}
