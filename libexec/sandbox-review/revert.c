/* Which kind of undo or redo is meant, and getting hold of the sandbox for it. */
#include "revert.h"

#include "cli/output.h"
#include "control/control.h"
#include "control/supervise.h"
#include "record/copy.h"
#include "record/live.h"
#include "record/timeline.h"

// clang-format off
const struct sbx_option revert_options[] = {
	{ "yes", 'y', .help = "do not ask", SBX_INTO(revert_flags, yes) },
	{ "preview", .help = "only show what would change", SBX_INTO(revert_flags, preview) },
	{ "force", .help = "overwrite edits made since, too", SBX_INTO(revert_flags, force) },
	{ "keep-refs", .help = "leave branches and tags where they are", SBX_INTO(revert_flags, keep_refs) },
	SBX_OPTION_GROUP(revert_flags, report, sbx_report_options),
	{ 0 },
};
// clang-format on

static void job_release(struct job *job)
{
	if (job->claimed)
		sbx_live_release(job->record.name);
	sbx_close(&job->lock);
	sbx_restore_request_release(&job->common);
	sbx_record_release(&job->record);
}

static int acquire(struct job *job, const char *name, bool is_about_copy, struct sbx_error *err)
{
	if (sbx_sandbox_inspect(name, &job->record, err) < 0)
		return -1;
	if (job->record.live && job->flags->preview) {
		sbx_fail(err, "busy", "%s is still running", name);
		return sbx_hint(err, "'sandbox review %s' shows what it has changed so far", name);
	}
	if (job->record.live && (confirm(job, "The sandbox is running. Stop it?", err) < 0 ||
	                         sbx_control_stop(name, err) < 0))
		return -1;
	job->lock = sbx_sandbox_acquire(name, SBX_LOCK_BRIEFLY, &job->record, err);
	if (job->lock < 0 || sbx_record_check_astray(&job->record, err) < 0)
		return -1;
	sbx_record_distrust(&job->record);
	if (is_about_copy)
		return 0;
	job->claimed = sbx_sandbox_claim_project(&job->record, err) == 0;
	return job->claimed ? 0 : -1;
}

static int check_fates(const struct job *job, struct sbx_error *err)
{
	const char *name = job->record.name;
	bool has_snapshot = false;

	SBX_EACH(stint, &job->record.stints) {
		if (job->direction == REDO && stint->fate == SBX_FATE_UNDOING) {
			sbx_fail(err, "unfinished", "the undo of %s was cut short", name);
			return sbx_hint(err, "finish it first: sandbox undo %s", name);
		}
		has_snapshot |= stint->work.tree.before != NULL;
	}
	if (!has_snapshot)
		return sbx_fail(err, "no_snapshot",
		                "%s ran without a snapshot, so it cannot be undone", name);
	if (job->direction == UNDO && !sbx_record_stint(&job->record)->work.tree.before)
		sbx_warn("the last run of %s took no snapshot, so its changes stay", name);
	return 0;
}

/* Makes work that was undone before the last start the newest stint. Only a redo saves that. */
static void unshelve(struct sbx_record *record)
{
	struct sbx_stint *last = sbx_record_stint(record);

	if (sbx_work_any(&last->work) || last->carried.stranded || !last->work.tree.before)
		last = SBX_PUSH(&record->stints);
	sbx_stint_release(last);
	*last = record->shelved.items[--record->shelved.count];
}

/* Returns 0 if there is nothing to take back. */
static int take_back(struct job *job, const struct sbx_strings *paths, struct sbx_error *err)
{
	bool whole = !paths->count && !job->flags->accept_sensitive;

	if (job->flags->to)
		return undo_steps(job, err);
	recall_restores(job);
	if (whole && next_stint(job, NULL))
		return revert_stints(job, err);
	if (job->direction == UNDO)
		return whole ? 0 : undo_paths(job, paths, err);

	int steps = whole ? redo_steps(job, true, err) : 0;

	if (!steps)
		steps = redo_paths(job, paths, err);
	if (!steps && whole && !job->record.shelved.count)
		return redo_steps(job, false, err);
	if (steps || !whole)
		return steps;
	unshelve(&job->record);
	return revert_stints(job, err);
}

/* True if the command is about the steps taken in a copy, and not about its pulls. */
static bool concerns_copy(const struct job *job)
{
	SBX_AUTO(sbx_steps) lines = { 0 };
	struct sbx_error ignored;

	if (!sbx_record_has_copy(&job->record) || job->direction == UNDO)
		return sbx_record_has_copy(&job->record) && job->flags->to;
	return sbx_timeline_read_lines(&job->record, &lines, &ignored) == 0 &&
	       sbx_timeline_standing_undo(&lines);
}

/* Stopping the sandbox for a step that does not exist would be a poor answer to a typo. */
static int check_step(const struct job *job, struct sbx_error *err)
{
	SBX_AUTO(sbx_steps) lines = { 0 };

	if (!job->flags->to)
		return 0;
	if (sbx_record_target(&job->record)) {
		sbx_fail(err, "usage", "the checkpoints of %s are on %s, where no undo reaches",
		         job->record.name, sbx_record_target(&job->record));
		return sbx_hint(err,
		                "'sandbox review %s --step N --diff' shows what a step changed",
		                job->record.name);
	}
	if (sbx_timeline_read_lines(&job->record, &lines, err) < 0)
		return -1;
	return sbx_timeline_find(&lines, job->flags->to, err) ? 0 : -1;
}

int revert(const char *name, const struct sbx_strings *paths, enum direction direction,
           const struct revert_flags *flags, struct sbx_error *err)
{
	SBX_AUTO(job) job = { direction, flags, .lock = -1, .has_paths = paths->count };

	if (sbx_record_load(name, &job.record, err) < 0 || check_step(&job, err) < 0)
		return -1;

	bool is_about_copy = !paths->count && concerns_copy(&job);

	if (sbx_record_is_pulled_from(&job.record) && !is_about_copy)
		return paths->count || flags->accept_sensitive
		               ? sbx_fail(err, "usage",
		                          "%s works on a copy, and an apply is taken back whole",
		                          name)
		               : revert_apply(&job, err);
	if (job.record.workspace == SBX_WORKSPACE_READ_ONLY && !sbx_record_has_pending(&job.record))
		return report_nothing(&job);
	sbx_record_release(&job.record);
	if (acquire(&job, name, is_about_copy, err) < 0 ||
	    (!is_about_copy && check_fates(&job, err) < 0))
		return -1;

	int steps = is_about_copy && direction == REDO ? redo_steps(&job, false, err)
	                                               : take_back(&job, paths, err);

	if (steps < 0)
		return -1;
	if (!steps)
		return report_nothing(&job);
	fflush(stdout);
	if (direction == UNDO && !flags->preview)
		sbx_line(stderr, SBX_DIM, "Undone. 'sandbox redo %s' brings the changes back.",
		         name);
	else if (!flags->preview && job.record.shelved.count)
		sbx_line(stderr, SBX_DIM, "More was undone: 'sandbox redo %s --preview' shows it.",
		         name);
	return SBX_EXIT_OK;
}
