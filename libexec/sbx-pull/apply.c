/*
 * Changing the project: an apply, its undo and its redo. Each is noted as done and unfinished
 * before the first write, so that whoever comes after a kill can merge it in again.
 */
#include "pull.h"

#include "control/supervise.h"
#include "record/live.h"
#include "store/writer.h"

/* Returns a lock that puts the pulls into one project in a row. */
static int take_turn(const struct job *job, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_project_path(sbx_record_project(&job->record), "");

	return sbx_lock(AT_FDCWD, folder, SBX_LOCK_WAIT, err);
}

/* A sandbox that has the folder would take what we write for its own work. */
static int check_folder_is_free(const struct job *job, struct sbx_error *err)
{
	if (sbx_sandbox_claim_project(&job->record, err) < 0)
		return sbx_equal(err->code, "folder_in_use")
		               ? sbx_hint(err, "stop it first; a branch or a patch need not wait")
		               : -1;
	sbx_live_release(job->record.name);
	return 0;
}

/* Sets `change`: from the project as it is, to the project with `work` merged in. */
static int plan(struct job *job, const struct sbx_interval *work, struct merge merge, char *since,
                struct sbx_span *change, struct sbx_error *err)
{
	SBX_AUTO(sbx_span) theirs = { 0 };

	change->store = merge.store = &job->store;
	if (job_take(job, job->record.recipe.request.project, NULL, since, &change->from, err) <
	            0 ||
	    sbx_span_read(&theirs, &job->store, work->before, work->after, err) < 0)
		return -1;

	const struct sbx_entry sides[SIDES] = { theirs.from.root, theirs.to.root,
		                                change->from.root };
	bool failed = (merge.follows_renames && moves_plan(&merge, job, sides, err) < 0) ||
	              merge_entry(&merge, "", sides, &change->to.root, err) < 0;

	moves_release(&merge.moves);
	sbx_strings_sort_unique(merge.conflicts);
	return failed ? -1 : job_keep(job, &change->to, err);
}

/* Notes that an apply which was in the project no longer is, or the other way round. */
static void turn(struct sbx_copy *copy, struct sbx_apply *apply)
{
	const struct sbx_interval *pulled = &apply->pulled;

	apply->undone = !apply->undone;
	apply->project = (struct sbx_interval){ apply->project.after, apply->project.before };
	if (!sbx_equal(copy->base, apply->undone ? pulled->after : pulled->before))
		return;
	sbx_replace(&copy->base, sbx_strdup(apply->undone ? pulled->before : pulled->after));
	sbx_replace(&copy->delivered, NULL);
	sbx_replace(&copy->destination, NULL);
}

static void note_change(struct sbx_apply *apply, const struct sbx_span *change)
{
	sbx_replace(&apply->project.before, sbx_strdup(sbx_id_format(&change->from.id).text));
	sbx_replace(&apply->project.after, sbx_strdup(sbx_id_format(&change->to.id).text));
}

/* All or nothing: if a path cannot be written, the others are put back. */
static int write_change(struct job *job, struct sbx_apply *apply, const struct sbx_span *change,
                        struct sbx_error *err)
{
	const char *path = sbx_record_project(&job->record);
	const struct sbx_span back = { change->store, change->to, change->from };
	SBX_AUTO_FD int project = open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	SBX_AUTO(sbx_strings) left = { 0 };

	if (project < 0)
		return sbx_fail_errno(err, "open %s", path);
	apply->unfinished = true;
	if (job_save(job, err) < 0 || sbx_writer_apply(change, project, &left, err) < 0 ||
	    (left.count && sbx_writer_apply(&back, project, &left, err) < 0))
		return -1;
	if (left.count)
		turn(&job->copy, apply);
	apply->unfinished = false;
	if (job_save(job, err) < 0)
		return -1;
	if (!left.count)
		return 0;
	sbx_fail(err, "not_written",
	         "nothing was changed: %s is not writable, or was edited just now", left.items[0]);
	return sbx_hint(err, "see to that, and try again");
}

static int finish_one(struct job *job, struct sbx_apply *apply, struct sbx_error *err)
{
	SBX_AUTO_FD int lock = take_turn(job, err);
	SBX_AUTO(sbx_strings) conflicts = { 0 };
	SBX_AUTO(sbx_span) change = { 0 };
	const struct merge merge = { .by_line = true, .conflicts = &conflicts };

	if (lock < 0 || plan(job, &apply->project, merge, apply->project.after, &change, err) < 0)
		return -1;
	if (!conflicts.count)
		return write_change(job, apply, &change, err);
	/* Later edits hide how far it got, so it counts as not done. */
	turn(&job->copy, apply);
	apply->unfinished = false;
	return job_save(job, err);
}

int finish_interrupted(struct job *job, struct sbx_error *err)
{
	SBX_EACH(apply, &job->copy.applies)
		if (apply->unfinished && finish_one(job, apply, err) < 0)
			return sbx_prefix(err, "finishing an interrupted pull");
	sbx_store_release(&job->store);
	return 0;
}

/* What was undone cannot be redone once something else has been applied. */
static struct sbx_apply *begin_apply(struct job *job, const struct sbx_offer *offer)
{
	__auto_type applies = &job->copy.applies;

	while (applies->count && applies->items[applies->count - 1].undone)
		sbx_apply_release(&applies->items[--applies->count]);

	struct sbx_apply *apply = SBX_PUSH(applies);

	apply->pulled = (struct sbx_interval){ sbx_strdup(offer->base), sbx_strdup(offer->tip) };
	sbx_replace(&job->copy.base, sbx_strdup(offer->tip));
	job_note_delivery(job, offer, "the project");
	return apply;
}

static int keep_commits(const struct job *job, const struct sbx_history *history,
                        struct sbx_pulled *pulled, struct sbx_error *err)
{
	SBX_AUTO(sbx_export_request) request = job_request(job);
	SBX_AUTO(sbx_exported) exported = { 0 };

	request.head = history->head_commits ? sbx_strdup(history->head) : NULL;
	if ((history->side_refs.count || history->tags.count || request.head) &&
	    sbx_stage_call(&sbx_gitdir_export, &request, &exported, err) < 0)
		return -1;
	sbx_strings_add_all(&pulled->notices, &exported.notices);
	return 0;
}

static char *find_top(const char *project, const char *prefix)
{
	return sbx_strndup(project, strlen(project) - SBX_MIN(strlen(prefix), strlen(project)));
}

int run_apply(const void *untyped, void *reply, struct sbx_error *err)
{
	const struct sbx_offer *offer = &((const struct sbx_pull_request *)untyped)->offer;
	const struct sbx_interval work = { offer->base, offer->tip };
	struct sbx_pulled *pulled = reply;
	struct merge merge = { .by_line = true,
		               .follows_renames = true,
		               .conflicts = &pulled->conflicts };
	SBX_AUTO(job) job = { .lock = -1 };
	SBX_AUTO(sbx_span) change = { 0 };
	SBX_AUTO_FD int lock = job_open_offer(&job, offer, err) < 0 ? -1 : take_turn(&job, err);

	if (lock < 0 || keep_commits(&job, &offer->history, pulled, err) < 0)
		return -1;
	if (!sbx_interval_differs(&work)) {
		pulled->up_to_date = true;
		job_note_delivery(&job, offer, "the project");
		return job_save(&job, err);
	}
	merge.project = job.record.recipe.request.project;

	SBX_AUTO_FREE char *top = find_top(merge.project, offer->history.prefix ?: "");

	merge.top = top;
	if (check_folder_is_free(&job, err) < 0 || plan(&job, &work, merge, NULL, &change, err) < 0)
		return -1;
	if (pulled->conflicts.count)
		return 0;
	if (sbx_span_list(&change, &pulled->changes, NULL, NULL, err) < 0)
		return -1;

	struct sbx_apply *apply = begin_apply(&job, offer);

	note_change(apply, &change);
	return write_change(&job, apply, &change, err);
}

/* Undo takes the newest apply that stands, and redo the oldest that does not. */
static struct sbx_apply *next_to_revert(const struct sbx_copy *copy, bool redo)
{
	struct sbx_apply *standing = NULL;

	SBX_EACH(apply, &copy->applies) {
		if (apply->undone)
			return redo ? apply : standing;
		standing = apply;
	}
	return redo ? NULL : standing;
}

int run_revert(const void *untyped, void *reply, struct sbx_error *err)
{
	const struct sbx_revert_request *request = untyped;
	struct sbx_pulled *pulled = reply;
	const struct merge merge = { .force = request->force, .conflicts = &pulled->conflicts };
	SBX_AUTO(job) job = { .lock = -1 };
	SBX_AUTO(sbx_span) change = { 0 };
	SBX_AUTO_FD int lock =
		job_open(&job, request->sandbox, err) < 0 ? -1 : take_turn(&job, err);
	struct sbx_apply *apply = next_to_revert(&job.copy, request->redo);

	pulled->up_to_date = !apply;
	if (lock < 0 || !apply)
		return SBX_MIN(lock, 0);

	const struct sbx_interval back = { apply->project.after, apply->project.before };

	if (check_folder_is_free(&job, err) < 0 ||
	    plan(&job, &back, merge, back.before, &change, err) < 0 ||
	    sbx_span_list(&change, &pulled->changes, NULL, NULL, err) < 0)
		return -1;
	if (request->preview || (pulled->conflicts.count && !request->force))
		return 0;
	turn(&job.copy, apply);
	note_change(apply, &change);
	return write_change(&job, apply, &change, err);
}
