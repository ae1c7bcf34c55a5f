/* Taking back whole stints of a live mount, files and repository. */
#include "revert.h"

#include "event/feed.h"
#include "record/git.h"

const struct sbx_work *work_of(const struct job *job, const struct sbx_stint *stint)
{
	return job->direction == UNDO ? &stint->work : &stint->undo;
}

struct sbx_restore_request request_for(const struct job *job, const struct sbx_stint *stint)
{
	return (struct sbx_restore_request){
		.from = work_of(job, stint)->tree.after,
		.to = work_of(job, stint)->tree.before,
		.late = stint->late,
		.restored = job->common.restored,
		.force = job->flags->force,
	};
}

static int restore_files(const struct job *job, bool preview, struct sbx_restored *files,
                         struct sbx_error *err)
{
	struct sbx_restore_request request = request_for(job, job->stint);

	request.preview = preview;
	if (!sbx_interval_differs(&work_of(job, job->stint)->tree))
		return 0;
	return sbx_record_restore(&job->record, &request, files, err);
}

int restore_git(const struct job *job, const struct sbx_interval *states, bool preview,
                struct sbx_carried *git, struct sbx_error *err)
{
	SBX_AUTO(sbx_gitdir_restore_request) request = {
		SBX_GIT_PLACES(&job->record),     .from = sbx_strdup(states->after),
		.to = sbx_strdup(states->before), .preview = preview,
		.force = job->flags->force,       .keep_refs = job->flags->keep_refs,
	};

	if (!sbx_interval_differs(states))
		return 0;
	return sbx_stage_call(&sbx_gitdir_restore, &request, git, err);
}

struct sbx_stint *next_stint(const struct job *job, const struct sbx_stint *previous)
{
	struct sbx_stint *next = NULL;

	SBX_EACH(stint, &job->record.stints) {
		if (job->direction == REDO && stint->fate == SBX_FATE_UNDONE &&
		    (!previous || stint > previous))
			return stint;
		if (job->direction == UNDO && stint->fate != SBX_FATE_UNDONE &&
		    stint->work.tree.before && sbx_work_any(&stint->work) &&
		    (!previous || stint < previous))
			next = stint;
	}
	return next;
}

/* Names the way back before anything moves, so that no kill can lose it. */
static int begin_undo(struct job *job, struct sbx_error *err)
{
	struct sbx_stint *stint = job->stint;

	if (job->direction != UNDO || stint->fate == SBX_FATE_UNDOING)
		return 0;
	sbx_work_release(&stint->undo);
	if (sbx_record_take_snapshot(&job->record, stint, &stint->undo.tree.before, err) < 0)
		return -1;
	stint->fate = SBX_FATE_UNDOING;
	return sbx_record_save(&job->record, SBX_DURABLE, err);
}

static int conclude(struct job *job, const struct reverted *outcome, struct sbx_error *err)
{
	struct sbx_stint *stint = job->stint;
	const struct sbx_carried *git = &outcome->git;

	stint->fate = job->direction == UNDO ? SBX_FATE_UNDONE : SBX_FATE_PENDING;
	if (job->direction == UNDO) {
		/* An undo that only finishes another finds the repository put back already. */
		bool moved = !sbx_equal(git->before, git->after);

		sbx_replace(&stint->undo.tree.after, sbx_strdup(outcome->files.after));
		sbx_replace(&stint->undo.git.before,
		            sbx_strdup(moved ? git->before : stint->work.git.after));
		sbx_replace(&stint->undo.git.after, sbx_strdup(git->after));
	} else if (outcome->files.conflicts.count) {
		/* So that another undo gives back the edits that this has overwritten. */
		sbx_replace(&stint->work.tree.before, sbx_strdup(outcome->files.before));
		sbx_replace(&stint->work.tree.after, sbx_strdup(outcome->files.after));
	}
	return sbx_record_save(&job->record, SBX_DURABLE, err);
}

static int carry_out(struct job *job, struct sbx_error *err)
{
	SBX_AUTO(reverted) outcome = { .done = true };

	if (begin_undo(job, err) < 0 || restore_files(job, false, &outcome.files, err) < 0 ||
	    refuse_conflicts(job, &outcome.files, err) < 0 ||
	    restore_git(job, &work_of(job, job->stint)->git, false, &outcome.git, err) < 0 ||
	    conclude(job, &outcome, err) < 0)
		return -1;
	sbx_feed_add_life(job->record.name, job->direction == UNDO ? "undone" : "redone", NULL);
	print_outcome(job, &outcome);
	return 0;
}

static int revert_stint(struct job *job, struct sbx_error *err)
{
	SBX_AUTO(reverted) plan = { 0 };

	if (restore_files(job, true, &plan.files, err) < 0 ||
	    refuse_conflicts(job, &plan.files, err) < 0 ||
	    restore_git(job, &work_of(job, job->stint)->git, true, &plan.git, err) < 0)
		return -1;

	int agreed = propose(job, &plan, err);

	return agreed > 0 ? carry_out(job, err) : agreed;
}

int revert_stints(struct job *job, struct sbx_error *err)
{
	int foreseen = foresee(job, &(struct sbx_strings){ 0 }, err);

	if (foreseen)
		return foreseen;
	for (job->stint = NULL; (job->stint = next_stint(job, job->stint));)
		if (revert_stint(job, err) < 0)
			return -1;
	return 1;
}
