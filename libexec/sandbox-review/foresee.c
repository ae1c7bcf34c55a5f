/* Stints are taken back one by one, so a conflict in a later step has to be found beforehand. */
#include "revert.h"

/* Adds one step's plan to `whole`, whose `planned` is the state that the steps so far lead to. */
static int add_step(const struct job *job, struct sbx_restore_request request,
                    struct sbx_restored *whole, struct sbx_error *err)
{
	SBX_AUTO(sbx_restored) step = { 0 };

	if (!sbx_span_differs(&(struct sbx_interval){ request.to, request.from }))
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
	if (job->flags->preview && !paths->count &&
	    restore_git(job, stint, true, &plan.git, err) < 0)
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
