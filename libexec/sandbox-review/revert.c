#include "revert.h"
#include "show.h"

#include "base/text.h"
#include "cli/ask.h"
#include "cli/output.h"
#include "control/control.h"
#include "control/supervise.h"
#include "record/live.h"

#define LINES_SHOWN 20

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

struct reverted {
	bool done;
	struct sbx_restored files;
	struct sbx_carried git;
};
SBX_SHAPED(reverted)

SBX_SHAPE(reverted, SBX_BOOL(reverted, done), SBX_STRUCT(reverted, files, sbx_restored),
          SBX_STRUCT(reverted, git, sbx_carried));

struct job {
	enum direction direction;
	const struct revert_flags *flags;
	struct sbx_record record;
	int lock;
	bool claimed;
};

static void job_release(struct job *job)
{
	if (job->claimed)
		sbx_live_release(job->record.name);
	sbx_close(&job->lock);
	sbx_record_release(&job->record);
}

static const char *verb_of(const struct job *job)
{
	return job->direction == UNDO ? "undo" : "redo";
}

static const struct sbx_work *work_of(const struct job *job)
{
	return job->direction == UNDO ? &job->record.work : &job->record.undo;
}

static int restore_files(const struct job *job, bool preview, struct sbx_restored *files,
                         struct sbx_error *err)
{
	const struct sbx_record *record = &job->record;
	SBX_AUTO_FREE char *store = sbx_project_path(record->request.project, "snapshots");
	struct sbx_restore_request request = {
		.project = record->request.project,
		.store = store,
		.holder = record->name,
		.from = work_of(job)->tree.after,
		.to = work_of(job)->tree.before,
		.masks = record->masks,
		.unmask = record->unmask,
		.preview = preview,
		.force = job->flags->force,
	};

	if (!sbx_span_differs(&work_of(job)->tree))
		return 0;
	return sbx_stage_call(&sbx_snapshot_restore, &request, files, err);
}

static int restore_git(const struct job *job, bool preview, struct sbx_carried *git, struct sbx_error *err)
{
	const struct sbx_record *record = &job->record;
	SBX_AUTO_FREE char *folder = sbx_sandbox_path(record->name, "git");
	SBX_AUTO_FREE char *cache = sbx_project_path(record->request.project, "git");
	struct sbx_gitdir_restore_request request = {
		.project = record->request.project,
		.sandbox = record->name,
		.folder = folder,
		.cache = cache,
		.from = work_of(job)->git.after,
		.to = work_of(job)->git.before,
		.preview = preview,
		.force = job->flags->force,
		.keep_refs = job->flags->keep_refs,
	};

	if (!sbx_span_differs(&work_of(job)->git))
		return 0;
	return sbx_stage_call(&sbx_gitdir_restore, &request, git, err);
}

static int refuse_conflicts(const struct job *job, const struct sbx_restored *files, struct sbx_error *err)
{
	const struct sbx_strings *paths = &files->conflicts;

	if (!paths->count || job->flags->force)
		return 0;
	for (size_t i = 0; i < SBX_MIN(paths->count, LINES_SHOWN); i++)
		sbx_line(stderr, SBX_YELLOW, "  edited since: %s", paths->items[i]);
	sbx_fail(err, "edited_since", "nothing was changed: the %s would overwrite later edits to %zu file%s",
	         verb_of(job), paths->count, sbx_plural(paths->count));
	return sbx_hint(err, "'sandbox %s %s --force' does so, and keeps a snapshot of them", verb_of(job),
	                job->record.name);
}

static void print_outcome(const struct job *job, const struct reverted *outcome)
{
	if (sbx_report_as_json(&job->flags->report, &reverted_shape, outcome))
		return;
	show_changes(stdout, outcome->done ? "put back" : "to put back", &outcome->files.changes,
	             job->flags->preview ? SHOW_ALL : LINES_SHOWN);
	SBX_EACH(path, &outcome->files.uncovered)
		sbx_line(stdout, SBX_YELLOW, "  ! %s changed too, and no snapshot covers it", *path);
	show_carried(stdout, &outcome->git);
	if (outcome->done && job->direction == UNDO)
		sbx_line(stdout, SBX_DIM, "Undone. 'sandbox redo %s' brings the changes back.", job->record.name);
}

static int confirm(const struct job *job, const char *question, struct sbx_error *err)
{
	if (job->flags->yes)
		return 0;
	if (!sbx_can_ask()) {
		sbx_fail(err, "usage", "nobody is there to confirm the %s", verb_of(job));
		return sbx_hint(err, "run 'sandbox %s %s --yes'", verb_of(job), job->record.name);
	}

	int answer = sbx_ask("ny", "%s [y/N]", question);

	return answer == 'y' ? 0 : sbx_fail(err, answer < 0 ? "interrupted" : "declined", "nothing was changed");
}

static int acquire(struct job *job, const char *name, struct sbx_error *err)
{
	job->lock = sbx_sandbox_acquire(name, SBX_LOCK_TRY, &job->record, err);
	if (job->lock >= 0 || !sbx_equal(err->code, "busy") || job->flags->preview)
		return job->lock < 0 ? -1 : 0;
	if (sbx_record_load(name, &job->record, err) < 0)
		return -1;
	if (job->record.live && (confirm(job, "The sandbox is running. Stop it?", err) < 0 ||
	                         sbx_control_stop(name, err) < 0))
		return -1;
	job->lock = sbx_sandbox_acquire(name, SBX_LOCK_WAIT, &job->record, err);
	return job->lock < 0 ? -1 : 0;
}

/* Returns 1 if there is something to take back, 0 if not, or -1. */
static int check_fate(const struct job *job, struct sbx_error *err)
{
	const struct sbx_record *record = &job->record;

	if (job->direction == REDO && record->fate == SBX_FATE_UNDOING) {
		sbx_fail(err, "unfinished", "the undo of %s was cut short", record->name);
		return sbx_hint(err, "finish it first: sandbox undo %s", record->name);
	}
	if (!record->work.tree.before)
		return sbx_fail(err, "no_snapshot", "%s ran without a snapshot, so it cannot be undone", record->name);
	if (job->direction == REDO)
		return record->fate == SBX_FATE_UNDONE;
	return record->fate != SBX_FATE_UNDONE && sbx_work_any(&record->work);
}

/* Names the way back before anything moves, so that no kill can lose it. */
static int begin_undo(struct job *job, struct sbx_error *err)
{
	struct sbx_record *record = &job->record;
	SBX_AUTO(sbx_stage) stage = { 0 };
	SBX_AUTO(sbx_taken) taken = { 0 };

	if (job->direction != UNDO || record->fate == SBX_FATE_UNDOING)
		return 0;
	if (sbx_stage_start(&stage, &sbx_snapshot_take, NULL, err) < 0)
		return -1;
	sbx_record_ask_snapshot(&stage, record, true, record->work.tree.before);
	if (sbx_stage_receive(&stage, &taken, err) < 0)
		return -1;
	sbx_work_release(&record->undo);
	record->undo.tree.before = SBX_TAKE(taken.snapshot);
	record->fate = SBX_FATE_UNDOING;
	return sbx_record_save(record, SBX_DURABLE, err);
}

static int conclude(struct job *job, const struct reverted *outcome, struct sbx_error *err)
{
	struct sbx_record *record = &job->record;
	const struct sbx_carried *git = &outcome->git;

	record->fate = job->direction == UNDO ? SBX_FATE_UNDONE : SBX_FATE_PENDING;
	if (job->direction == UNDO) {
		/* An undo that only finishes another finds the repository put back already. */
		bool moved = !sbx_equal(git->before, git->after);

		sbx_replace(&record->undo.tree.after, sbx_strdup(outcome->files.after));
		sbx_replace(&record->undo.git.before, sbx_strdup(moved ? git->before : record->work.git.after));
		sbx_replace(&record->undo.git.after, sbx_strdup(git->after));
	}
	return sbx_record_save(record, SBX_DURABLE, err);
}

static int carry_out(struct job *job, struct sbx_error *err)
{
	SBX_AUTO(reverted) outcome = { .done = true };

	if (begin_undo(job, err) < 0 || restore_files(job, false, &outcome.files, err) < 0 ||
	    refuse_conflicts(job, &outcome.files, err) < 0 ||
	    restore_git(job, false, &outcome.git, err) < 0 || conclude(job, &outcome, err) < 0)
		return -1;
	print_outcome(job, &outcome);
	return SBX_EXIT_OK;
}

int revert(const char *name, enum direction direction, const struct revert_flags *flags,
           struct sbx_error *err)
{
	SBX_AUTO(job) job = { direction, flags, .lock = -1 };
	SBX_AUTO(reverted) plan = { 0 };
	int needed = acquire(&job, name, err) < 0 ? -1 : check_fate(&job, err);

	if (needed == 0 && !sbx_report_as_json(&flags->report, &reverted_shape, &plan))
		sbx_line(stdout, SBX_PLAIN, "There is nothing to %s.", verb_of(&job));
	if (needed <= 0)
		return needed;
	sbx_program_distrust(job.record.request.project);
	if (sbx_sandbox_claim_project(&job.record, err) < 0)
		return -1;
	job.claimed = true;
	if (restore_files(&job, true, &plan.files, err) < 0 || refuse_conflicts(&job, &plan.files, err) < 0 ||
	    restore_git(&job, true, &plan.git, err) < 0)
		return -1;
	if (flags->preview || (!flags->yes && flags->report.format == SBX_OUTPUT_TEXT))
		print_outcome(&job, &plan);
	if (flags->preview)
		return SBX_EXIT_OK;
	return confirm(&job, direction == UNDO ? "Undo?" : "Redo?", err) < 0 ? -1 : carry_out(&job, err);
}
