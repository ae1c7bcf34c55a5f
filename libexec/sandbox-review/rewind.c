/* Going back to a step of the timeline, and taking that back. */
#include "revert.h"
#include "route.h"

#include "base/text.h"
#include "cli/ask.h"
#include "cli/output.h"
#include "event/feed.h"
#include "record/copy.h"
#include "record/timeline.h"

#define PATHS_SHOWN 20

struct rewind {
	struct job *job;
	struct sbx_step step; /* for the log */
	struct sbx_moment from, to;
	struct sbx_strings spared, conflicts, notices;
	struct sbx_copy copy;
	int copy_lock;
};

static void rewind_release(struct rewind *rewind)
{
	sbx_strings_release(&rewind->spared);
	sbx_strings_release(&rewind->conflicts);
	sbx_strings_release(&rewind->notices);
	sbx_copy_release(&rewind->copy);
	sbx_close(&rewind->copy_lock);
}

static int restore_tree(const struct rewind *rewind, bool preview, struct sbx_restored *files,
                        struct sbx_error *err)
{
	const struct sbx_record *record = &rewind->job->record;
	SBX_AUTO(sbx_restore_request) request = {
		.project = sbx_record_workspace(record),
		.store = sbx_record_store(record),
		.holder = sbx_strdup(record->name),
		.from = sbx_strdup(rewind->from.tree),
		.to = sbx_strdup(rewind->to.tree),
		.preview = preview,
		.force = rewind->job->flags->force,
	};

	if (sbx_record_has_copy(record))
		request.notes = sbx_sandbox_path(record->name, SBX_COPY_NOTES);
	sbx_strings_add_all(&request.masks, &record->masks);
	sbx_strings_add_all(&request.unmask, &record->unmask);
	sbx_strings_add_all(&request.spared, &rewind->spared);
	SBX_EACH(stint, &record->stints)
		sbx_strings_add_all(&request.late, &stint->late);
	if (sbx_stage_call(&sbx_snapshot_restore, &request, files, err) < 0)
		return -1;
	sbx_strings_add_all(&files->conflicts, &rewind->conflicts);
	sbx_strings_sort_unique(&files->conflicts);
	return refuse_conflicts(rewind->job, files, err);
}

/* No git runs in a copy's git directory, which the sandbox wrote: it is put back as plain files. */
static int restore_copy_git(const struct rewind *rewind, bool preview, struct sbx_carried *git,
                            struct sbx_error *err)
{
	const struct sbx_record *record = &rewind->job->record;
	SBX_AUTO(sbx_restored) files = { 0 };
	SBX_AUTO(sbx_restore_request) request = {
		.project = sbx_strdup(sbx_timeline_gitdir(record->name, &rewind->copy.gitdir)),
		.store = sbx_record_store(record),
		.holder = sbx_strdup(record->name),
		.from = sbx_strdup(rewind->from.git),
		.to = sbx_strdup(rewind->to.git),
		.notes = sbx_sandbox_path(record->name, SBX_COPY_GIT_NOTES),
		.preview = preview,
		.force = true,
	};

	if (rewind->job->flags->keep_refs)
		sbx_strings_split(&request.spared, "refs reftable packed-refs logs objects", ' ');
	if (sbx_stage_call(&sbx_snapshot_restore, &request, &files, err) < 0)
		return -1;
	/* A mere `git status` rewrites the index. */
	if (preview && !rewind->job->flags->force &&
	    files.conflicts.count > (size_t)sbx_strings_has(&files.conflicts, "index")) {
		sbx_fail(err, "moved_since", "git has been used in the copy since its last step");
		return sbx_hint(err,
		                "--force takes that back too, and the opposite command returns it");
	}
	if (files.changes.count)
		sbx_strings_add(&git->notices,
		                "the copy's commits, refs and index go with the files");
	git->before = SBX_TAKE(files.before);
	git->after = SBX_TAKE(files.after);
	return 0;
}

static int restore_both(const struct rewind *rewind, bool preview, struct reverted *outcome,
                        struct sbx_error *err)
{
	const struct sbx_interval git = { (char *)rewind->to.git, (char *)rewind->from.git };

	outcome->done = !preview;
	if (restore_tree(rewind, preview, &outcome->files, err) < 0)
		return -1;
	if (sbx_interval_differs(&git) &&
	    (sbx_record_has_copy(&rewind->job->record)
	             ? restore_copy_git(rewind, preview, &outcome->git, err)
	             : restore_git(rewind->job, &git, preview, &outcome->git, err)) < 0)
		return -1;
	sbx_strings_add_all(&outcome->git.notices, &rewind->notices);
	return 0;
}

/* The last stint now ends here, so that a review shows what is left and an undo takes that back. */
static int move_stint(struct sbx_record *record, const struct reverted *outcome,
                      struct sbx_error *err)
{
	struct sbx_stint *stint = sbx_record_stint(record);
	struct sbx_work *work = &stint->work;

	if (sbx_equal(work->tree.after, outcome->files.before))
		sbx_replace(&work->tree.after, sbx_strdup(outcome->files.after));
	if (outcome->git.after && work->git.before) {
		sbx_replace(&work->git.after, sbx_strdup(outcome->git.after));
		SBX_EACH(move, &outcome->git.moves)
			sbx_shape_copy(&sbx_ref_move_shape, move, SBX_PUSH(&stint->carried.moves));
		sbx_carried_join_moves(&stint->carried, false);
	}
	return sbx_record_save(record, SBX_DURABLE, err);
}

static bool is_idle(const struct reverted *outcome)
{
	return sbx_equal(outcome->files.before, outcome->files.after) &&
	       !outcome->files.changes.count &&
	       sbx_equal(outcome->git.before, outcome->git.after) && !outcome->git.notices.count &&
	       !outcome->files.uncovered.count;
}

static int carry_out(struct rewind *rewind, struct sbx_error *err)
{
	struct sbx_record *record = &rewind->job->record;
	SBX_AUTO(reverted) outcome = { 0 };

	if (restore_both(rewind, false, &outcome, err) < 0)
		return -1;
	/* A redo that finds nothing to do still has to get its undo out of the way of the next. */
	if (rewind->job->direction == UNDO && is_idle(&outcome))
		return 0;
	if (sbx_timeline_note(
		    record, (struct sbx_moment){ outcome.files.before, outcome.git.before },
		    &rewind->step, (struct sbx_moment){ outcome.files.after, outcome.git.after },
		    err) < 0 ||
	    (!sbx_record_has_copy(record) && move_stint(record, &outcome, err) < 0))
		return -1;
	sbx_feed_add_life(record->name, rewind->job->direction == UNDO ? "undone" : "redone", NULL);
	print_outcome(rewind->job, &outcome);
	return 1;
}

static int travel(struct rewind *rewind, struct sbx_error *err)
{
	const struct sbx_record *record = &rewind->job->record;
	SBX_AUTO(reverted) plan = { 0 };

	if (sbx_record_has_copy(record) &&
	    (rewind->copy_lock = sbx_copy_open(record->name, &rewind->copy, err)) < 0)
		return -1;
	if (restore_both(rewind, true, &plan, err) < 0)
		return -1;
	/* A preview does not tell of changes to the index. */
	if (rewind->job->direction == UNDO && is_idle(&plan) && !plan.git.after)
		return 0;

	int agreed = propose(rewind->job, &plan, err);

	return agreed > 0 ? carry_out(rewind, err) : agreed < 0 ? -1 : 1;
}

static void list_between(const struct route *route)
{
	size_t count = route->between_too.count + route->between.count;

	sbx_line(stderr, SBX_BOLD, "%zu file%s changed between tool calls, perhaps by you:", count,
	         sbx_plural(count));
	for (size_t i = 0; i < SBX_MIN(count, PATHS_SHOWN); i++) {
		bool is_shared = i < route->between_too.count;

		sbx_line(stderr, SBX_YELLOW, "  %s%s",
		         is_shared ? route->between_too.items[i]
		                   : route->between.items[i - route->between_too.count],
		         is_shared ? " (and in a step that is undone)" : "");
	}
	if (count > PATHS_SHOWN)
		sbx_line(stderr, SBX_DIM, "  and %zu more", count - PATHS_SHOWN);
}

/* Returns 1 if they are to stay, 0 if not, or -1. */
static int keeps_between(const struct revert_flags *flags, const struct route *route,
                         struct sbx_error *err)
{
	if (flags->between == BETWEEN_UNDO || !(route->between.count + route->between_too.count))
		return 0;
	list_between(route);
	if (flags->between == BETWEEN_KEEP || flags->yes || flags->preview || !sbx_can_ask()) {
		sbx_line(stderr, SBX_DIM, "They stay; '--between undo' takes them back too.");
		return 1;
	}

	int answer = sbx_ask("ku", "[K]eep them, or [u]ndo them too?");

	return answer < 0 ? sbx_fail(err, "interrupted", "nothing was changed") : answer == 'k';
}

static void spare_dangers(struct rewind *rewind, const struct route *route)
{
	const struct job *job = rewind->job;

	sbx_strings_add_all(&rewind->spared, &route->of_git);
	SBX_EACH(path, &route->of_git)
		sbx_strings_addf(&rewind->notices,
		                 "%s stays as it is: git would run what it held at that step",
		                 *path);
	if (job->record.accepts_sensitive || job->flags->accept_sensitive)
		return;
	sbx_strings_add_all(&rewind->spared, &route->on_open);
	SBX_EACH(path, &route->on_open)
		sbx_strings_addf(
			&rewind->notices,
			"%s stays as it is: opening the folder can run what it held at that "
			"step, which --accept-sensitive brings back",
			*path);
}

static int check_standing(const struct sbx_record *record, struct sbx_error *err)
{
	SBX_EACH(stint, &record->stints) {
		if (sbx_record_has_copy(record) || stint->fate < SBX_FATE_UNDOING)
			continue;
		sbx_fail(err, "undone", "all the work of %s has been undone", record->name);
		return sbx_hint(err, "run 'sandbox redo %s' first", record->name);
	}
	return 0;
}

/* What the missing steps changed passes for later edits, which is all that a refusal would say. */
static void warn_if_cut_short(const struct sbx_record *record, const struct sbx_steps *lines)
{
	int64_t missing = record->hooks.calls;

	SBX_EACH(line, lines)
		missing -= line->kind == SBX_STEP_CALL;
	if (missing > 0)
		sbx_warn("the timeline is full or damaged: it lacks %lld tool call%s; "
		         "an undo without --to does not need it",
		         (long long)missing, sbx_plural(missing));
}

int undo_steps(struct job *job, struct sbx_error *err)
{
	SBX_AUTO(sbx_steps) lines = { 0 };
	SBX_AUTO(route) route = { 0 };
	const struct sbx_step *step;
	int keeps;

	if (sbx_timeline_read_lines(&job->record, &lines, err) < 0 ||
	    !(step = sbx_timeline_find(&lines, job->flags->to, err)) ||
	    check_standing(&job->record, err) < 0 ||
	    route_find(&route, &job->record, &lines, step->number, err) < 0 ||
	    (keeps = keeps_between(job->flags, &route, err)) < 0)
		return -1;

	SBX_AUTO(rewind) rewind = {
		job, { SBX_STEP_UNDO, step->number }, route.from, route.to, .copy_lock = -1
	};

	sbx_strings_add_all(&rewind.spared, &route.earlier);
	sbx_strings_add_all(&rewind.conflicts, &route.earlier_too);
	if (keeps) {
		sbx_strings_add_all(&rewind.spared, &route.between);
		sbx_strings_add_all(&rewind.conflicts, &route.between_too);
	}
	spare_dangers(&rewind, &route);

	int result = travel(&rewind, err);

	if (result < 0)
		warn_if_cut_short(&job->record, &lines);
	return result;
}

static bool is_latest_restore(const struct sbx_steps *lines, const struct sbx_step *undo)
{
	SBX_EACH(line, lines)
		if (line > undo && line->kind == SBX_STEP_RESTORE)
			return false;
	return true;
}

int redo_steps(struct job *job, bool only_if_latest, struct sbx_error *err)
{
	SBX_AUTO(sbx_steps) lines = { 0 };

	if (sbx_timeline_read_lines(&job->record, &lines, err) < 0)
		return -1;

	const struct sbx_step *undo = sbx_timeline_standing_undo(&lines);

	if (!undo || (only_if_latest && !is_latest_restore(&lines, undo)))
		return 0;

	SBX_AUTO(rewind) rewind = { job,
		                    { SBX_STEP_REDO },
		                    { undo->work.tree.after, undo->work.git.after },
		                    { undo->work.tree.before, undo->work.git.before },
		                    .copy_lock = -1 };

	return travel(&rewind, err);
}
