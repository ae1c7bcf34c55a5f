/* The end of a session. Reviewing and undoing are commands of their own, which this runs. */
#include "session.h"

#include "cli/ask.h"
#include "cli/output.h"
#include "cli/sibling.h"
#include "record/aside.h"
#include "record/copy.h"
#include "record/timeline.h"
#include "workspace/pull.h"

#define OVERTAKEN (-2)

static int leave_undecided(const char *name, struct sbx_error *err)
{
	sbx_fail(err, "interrupted", "nothing was decided, and the changes are still there");
	return sbx_hint(err, "'sandbox undo %s' takes them back", name);
}

static int ask_fate(const char *name, struct sbx_error *err)
{
	int answer;

	while ((answer = sbx_ask("kudyn", "[K]eep the changes, [u]ndo them, or see the [d]iff?")) ==
	       'd')
		if (sbx_run_sibling("review", name, "--diff", err) < 0)
			return -1;
	if (answer < 0)
		return leave_undecided(name, err);
	return answer == 'u' || answer == 'n' ? SBX_FATE_UNDONE : SBX_FATE_KEPT;
}

static int choose_fate(const struct session *session, const struct sbx_record *record,
                       int review_status, struct sbx_error *err)
{
	enum sbx_on_exit setting = session->facts.on_exit;

	/* There is no choice about this run, and that decides nothing about those before it. */
	if (!session->facts.snapshot)
		return record->stints.count > 1 ? SBX_FATE_PENDING : SBX_FATE_KEPT;
	if (setting == SBX_ON_EXIT_UNDO)
		return SBX_FATE_UNDONE;
	if (review_status == SBX_EXIT_INTERRUPTED)
		return leave_undecided(record->name, err);
	/* Accepting gives up the way back, so only a person may do it for changes that were not
	 * shown. */
	if (setting == SBX_ON_EXIT_KEEP || session->assume_yes)
		return review_status == 0 ? SBX_FATE_KEPT : SBX_FATE_PENDING;
	return sbx_can_ask() && isatty(STDOUT_FILENO) ? ask_fate(record->name, err)
	                                              : SBX_FATE_PENDING;
}

/* Only a person can accept these, and Enter alone does not. */
static int offer_sensitive(const struct session *session, const struct sbx_record *record,
                           struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) paths = { 0 };

	sbx_aside_list_sensitive(record, &paths);
	if (!paths.count || session->assume_yes || !sbx_can_ask() || !isatty(STDOUT_FILENO) ||
	    sbx_ask("ny", "Bring back what was set aside, too? [y/N]") != 'y')
		return 0;
	return sbx_run_sibling("redo", record->name, "--accept-sensitive", err) < 0 ? -1 : 0;
}

/* Returns what the user wants for the changes; an undo has been done by then. */
static int settle_changes(const struct session *session, const struct sbx_record *record,
                          struct sbx_error *err)
{
	/* If the review fails, it says why, and the question is still worth asking. */
	int shown = sbx_run_sibling("review", record->name, "--summary", err);
	int fate = shown < 0 ? -1 : choose_fate(session, record, shown, err);
	int status =
		fate == SBX_FATE_UNDONE ? sbx_run_sibling("undo", record->name, "--yes", err) : 0;

	if (fate == SBX_FATE_KEPT && offer_sensitive(session, record, err) < 0)
		return -1;
	if (status > 0)
		return sbx_fail(err, "undo_failed",
		                "the undo did not finish; 'sandbox undo %s' tries again",
		                record->name);
	return status < 0 ? -1 : fate;
}

static void print_way_back(const struct session *session, const struct sbx_record *record)
{
	SBX_AUTO_FREE char *resume = sbx_strings_join(&session->harness.args.resume, " ");
	SBX_AUTO_FREE char *timeline = sbx_timeline_path(record);
	const char *name = record->name;

	if (sbx_record_has_pending(record) && session->facts.snapshot) {
		sbx_line(stderr, SBX_DIM, "See the changes:  sandbox review %s --diff", name);
		sbx_line(stderr, SBX_DIM, "Take them back:   sandbox undo %s", name);
		if (access(timeline, F_OK) == 0)
			sbx_line(stderr, SBX_DIM, "Step by step:     sandbox timeline %s", name);
	}
	if (record->removed || session->quiet)
		return;
	sbx_line(stderr, SBX_DIM, "Go back in:       sandbox connect %s", name);
	/* The line that the agent itself prints works only inside, where the conversation is. */
	if (*resume && !session->shell)
		sbx_line(stderr, SBX_DIM, "Continue talking: sandbox connect %s -- %s", name,
		         resume);
}

/* True if deleting the sandbox would lose nothing that the user may yet want. */
static bool is_spent(const struct sbx_record *record)
{
	SBX_EACH(stint, &record->stints)
		if (stint->carried.stranded ||
		    (sbx_work_any(&stint->work) && stint->fate != SBX_FATE_KEPT))
			return false;
	return !record->asides.count && !record->shelved.count;
}

/* With the lock held. */
static int dispose(const struct session *session, struct sbx_record *record, bool accepted,
                   struct sbx_error *err)
{
	bool removes = session->remove && !record->worktrees.count;

	SBX_EACH(stint, &record->stints)
		if (accepted && stint->fate == SBX_FATE_PENDING)
			stint->fate = SBX_FATE_KEPT;
	if (removes && is_spent(record))
		return sbx_record_delete(record, err);
	if (removes ? sbx_record_strip(record, err) < 0
	            : accepted && sbx_record_save(record, SBX_DURABLE, err) < 0)
		return -1;
	print_way_back(session, record);
	return 0;
}

/* Returns the lock, OVERTAKEN if another command has started or deleted the sandbox since, or -1.
 */
static int reacquire(const struct session *session, struct sbx_record *record,
                     struct sbx_error *err)
{
	int lock = sbx_sandbox_acquire(session_name(session), SBX_LOCK_BRIEFLY, record, err);

	return lock < 0 && (sbx_equal(err->code, "busy") || sbx_equal(err->code, "no_sandbox"))
	               ? OVERTAKEN
	               : lock;
}

static int survey(const struct sbx_record *record, struct sbx_offer *offer, struct sbx_error *err)
{
	sbx_offer_release(offer);
	return sbx_stage_call(&sbx_pull_survey, &(struct sbx_survey_request){ record->name }, offer,
	                      err);
}

static bool holds_work(const struct sbx_offer *offer)
{
	return offer->unpulled || offer->unsaved.count || offer->stranded.count;
}

/* `left` is what the copy holds afterwards. */
static int offer_pull(const struct session *session, const struct sbx_record *record,
                      struct sbx_offer *left, struct sbx_error *err)
{
	if (survey(record, left, err) < 0)
		return -1;
	if (!left->unpulled || session->assume_yes || !sbx_can_ask() || !isatty(STDOUT_FILENO)) {
		if (!holds_work(left) && !left->ignored.count && !left->history.notices.count &&
		    session->quiet)
			return 0;
		return sbx_run_sibling("review", record->name, "--summary", err) < 0 ? -1 : 0;
	}

	/* If the pull fails, it says why, and the work stays where it is. */
	int status = sbx_run_sibling_asking("pull", record->name, "--ask", err);

	if (status == SBX_EXIT_INTERRUPTED)
		return sbx_fail(err, "interrupted", "'sandbox pull %s' brings them back",
		                record->name);
	return status < 0 ? -1 : survey(record, left, err);
}

static void print_way_out(const struct session *session, const struct sbx_offer *left)
{
	if (session->remove)
		sbx_line(stderr, SBX_YELLOW, "%s is kept, since its copy holds work.",
		         left->sandbox);
	if (left->unpulled || left->unsaved.count)
		sbx_line(stderr, SBX_DIM, "Bring it back:    sandbox pull %s --apply%s",
		         left->sandbox, left->unsaved.count ? " --ignored" : "");
	else
		sbx_line(stderr, SBX_DIM,
		         "No pull brings back what stays in the copy; see 'man sandbox-pull'.");
}

/* With the lock held, which a pull does not need. What was applied can still be undone. */
static int end_on_copy(const struct session *session, struct sbx_record *record,
                       struct sbx_error *err)
{
	SBX_AUTO(sbx_copy) copy = { 0 };
	SBX_AUTO(sbx_offer) left = { 0 };
	SBX_AUTO_FD int lock = offer_pull(session, record, &left, err) < 0
	                               ? -1
	                               : sbx_copy_open(record->name, &copy, err);

	if (lock < 0)
		return -1;
	sbx_close(&lock);
	if (holds_work(&left))
		print_way_out(session, &left);
	else if (sbx_record_target(record) && !session->saw_exit && record->job != SBX_JOB_NONE)
		sbx_line(stderr, SBX_YELLOW, "What did not arrive here: sandbox logs %s",
		         record->name);
	else if (session->remove && !copy.applies.count && is_spent(record))
		return sbx_record_delete(record, err);
	else if (session->remove &&
	         (sbx_copy_discard(record->name, err) < 0 || sbx_record_strip(record, err) < 0))
		return -1;
	print_way_back(session, record);
	return 0;
}

int end_session(const struct session *session, struct sbx_error *err)
{
	SBX_AUTO(sbx_record) record = { 0 };
	SBX_AUTO_FD int lock = reacquire(session, &record, err);
	int fate = SBX_FATE_PENDING;

	if (lock == OVERTAKEN)
		sbx_warn("another command has taken %s over", session_name(session));
	if (lock < 0)
		return lock == OVERTAKEN ? 0 : -1;
	if (record.ending)
		sbx_warn("%s has stopped: %s", record.name, record.ending);
	if (print_traffic(session, err) < 0 || sbx_record_check_astray(&record, err) < 0)
		return -1;
	if (sbx_record_has_copy(&record))
		return end_on_copy(session, &record, err);
	if (sbx_record_has_pending(&record)) {
		sbx_close(&lock);
		if ((fate = settle_changes(session, &record, err)) < 0)
			return -1;
		if ((lock = reacquire(session, &record, err)) < 0)
			return lock == OVERTAKEN ? 0 : -1;
	} else {
		if (!session->quiet && session->facts.snapshot)
			sbx_line(stderr, SBX_BOLD, "No files changed");
		SBX_EACH(notice, &sbx_record_stint(&record)->carried.notices)
			sbx_warn("%s", *notice);
	}
	return dispose(session, &record, fate == SBX_FATE_KEPT, err);
}
