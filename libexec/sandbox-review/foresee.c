/* Stints are taken back one by one, so a conflict in a later step has to be found beforehand. */
#include "revert.h"

#include "record/timeline.h"

/* Each costs a comparison of two snapshots. */
#define MAX_RECALLED 64

static void add_restore(struct job *job, const char *from, const char *to)
{
	if (from && to && job->common.restored.count < MAX_RECALLED)
		*SBX_PUSH(&job->common.restored) =
			(struct sbx_transition){ sbx_strdup(from), sbx_strdup(to) };
}

void recall_restores(struct job *job)
{
	SBX_AUTO(sbx_steps) lines = { 0 };
	struct sbx_error ignored;

	if (job->direction != UNDO)
		return;
	SBX_EACH(aside, &job->record.asides)
		add_restore(job, aside->span.after, aside->span.before);
	/* A timeline that cannot be read must not stand in the way of a whole undo. */
	if (!job->record.recipe.request.harness ||
	    sbx_timeline_read_lines(&job->record, &lines, &ignored) < 0)
		return;
	for (size_t i = lines.count; i-- > 0;)
		if (lines.items[i].kind == SBX_STEP_UNDO || lines.items[i].kind == SBX_STEP_REDO)
			add_restore(job, lines.items[i].work.tree.before,
			            lines.items[i].work.tree.after);
}

/* The states of git lie on one line, so a single restore can span those of all the stints. */
static int foresee_git(const struct job *job, struct sbx_carried *git, struct sbx_error *err)
{
	struct sbx_interval states = { 0 };

	for (const struct sbx_stint *stint = NULL; (stint = next_stint(job, stint));) {
		const struct sbx_interval *part = &work_of(job, stint)->git;

		if (sbx_interval_differs(part))
			states = (struct sbx_interval){ part->before, states.after ?: part->after };
	}
	return restore_git(job, &states, true, git, err);
}

/* Adds one step's plan to `whole`, whose `planned` is the state that the steps so far lead to. */
static int add_step(const struct job *job, struct sbx_restore_request request,
                    struct sbx_restored *whole, struct sbx_error *err)
{
	SBX_AUTO(sbx_restored) step = { 0 };

	if (!sbx_interval_differs(&(struct sbx_interval){ request.to, request.from }))
		return 0;
	request.preview = true;
	request.present = whole->planned;
	if (sbx_record_restore(&job->record, &request, &step, err) < 0)
		return -1;
	SBX_EACH(change, &step.changes)
		sbx_shape_copy(&sbx_change_shape, change, SBX_PUSH(&whole->changes));
	sbx_strings_add_all(&whole->conflicts, &step.conflicts);
	sbx_strings_add_all(&whole->uncovered, &step.uncovered);
	sbx_replace(&whole->planned, SBX_TAKE(step.planned));
	return 0;
}

int foresee(const struct job *job, const struct sbx_strings *paths, struct sbx_error *err)
{
	const struct sbx_stint *stint = next_stint(job, NULL);
	SBX_AUTO(reverted) plan = { 0 };

	if (!stint || !next_stint(job, stint))
		return 0;
	if (!paths->count && foresee_git(job, &plan.git, err) < 0)
		return -1;
	for (; stint; stint = next_stint(job, stint)) {
		struct sbx_restore_request request = request_for(job, stint);

		request.paths = *paths;
		if (add_step(job, request, &plan.files, err) < 0)
			return -1;
	}
	sbx_strings_sort_unique(&plan.files.conflicts);
	sbx_strings_sort_unique(&plan.files.uncovered);
	if (refuse_conflicts(job, &plan.files, err) < 0)
		return -1;
	if (job->flags->preview)
		print_outcome(job, &plan);
	return job->flags->preview;
}
