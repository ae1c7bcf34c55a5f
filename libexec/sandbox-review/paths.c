/* Undo and redo of only some paths. They leave the repository and the fate of the work alone. */
#include "revert.h"

#include "base/path.h"
#include "base/sorted.h"
#include "record/aside.h"

/* Follows no link: the sandbox may have put one in the place of what is to come back. */
static char *tidy(const char *folder, const char *typed)
{
	SBX_AUTO(sbx_strings) names = { 0 };
	char *path = sbx_strdup(*typed == '/' ? "/" : folder);

	sbx_strings_split(&names, typed, '/');
	SBX_EACH(name, &names)
		if (!sbx_equal(*name, "."))
			sbx_replace(&path, sbx_equal(*name, "..") ? sbx_path_parent(path)
			                                          : sbx_path_join(path, *name));
	return path;
}

/* From outside the project, a relative path starts at the project. */
static int resolve(const struct job *job, const struct sbx_strings *typed,
                   struct sbx_strings *paths, struct sbx_error *err)
{
	const char *project = sbx_record_project(&job->record);
	SBX_AUTO_FREE char *here = getcwd(NULL, 0);

	SBX_EACH(word, typed) {
		SBX_AUTO_FREE char *path =
			tidy(here && sbx_path_within(here, project) ? here : project, *word);
		const char *relative = sbx_path_within(path, project);

		if (!**word || !relative || !*relative) {
			sbx_fail(err, "usage", "'%s' is not a path below %s", *word, project);
			return sbx_hint(err, "name files or folders in it, or none for all of it");
		}
		sbx_strings_add(paths, relative);
	}
	sbx_strings_sort_unique(paths);
	return 0;
}

/* A file that stands where a folder above the paths comes back is undone with them. */
static int note_way_back(struct job *job, const struct sbx_restore_request *request,
                         const struct sbx_restored *plan, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) paths = { 0 };

	sbx_strings_add_all(&paths, &request->paths);
	SBX_EACH(change, &plan->changes)
		if (!change->folder && !sbx_sorted_covers(&request->paths, change->path))
			sbx_strings_add(&paths, change->path);
	sbx_strings_sort_unique(&paths);
	return sbx_aside_add(&job->record, &paths,
	                     &(struct sbx_interval){ request->to, plan->before }, SBX_ASIDE_UNDONE,
	                     err);
}

/* Returns 1 if it has, or in a preview would have, anything to change. */
static int take_step(struct job *job, struct sbx_restore_request request, struct sbx_error *err)
{
	SBX_AUTO(reverted) plan = { 0 };
	SBX_AUTO(reverted) outcome = { .done = true };

	request.force = job->flags->force;
	request.preview = true;
	if (sbx_record_restore(&job->record, &request, &plan.files, err) < 0 ||
	    refuse_conflicts(job, &plan.files, err) < 0)
		return -1;
	if (!plan.files.changes.count && !plan.files.uncovered.count)
		return 0;

	int agreed = propose(job, &plan, err);

	if (agreed <= 0)
		return agreed < 0 ? -1 : 1;
	request.preview = false;
	if ((job->direction == UNDO && note_way_back(job, &request, &plan.files, err) < 0) ||
	    sbx_record_restore(&job->record, &request, &outcome.files, err) < 0 ||
	    refuse_conflicts(job, &outcome.files, err) < 0)
		return -1;
	print_outcome(job, &outcome);
	return 1;
}

int undo_paths(struct job *job, const struct sbx_strings *typed, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) paths = { 0 };
	int steps = 0;

	if (resolve(job, typed, &paths, err) < 0)
		return -1;

	int foreseen = foresee(job, &paths, err);

	if (foreseen)
		return foreseen;
	for (const struct sbx_stint *stint = NULL; (stint = next_stint(job, stint));) {
		struct sbx_restore_request back = request_for(job, stint);

		back.paths = paths;

		int taken = sbx_interval_differs(&stint->work.tree) ? take_step(job, back, err) : 0;

		if (taken < 0)
			return -1;
		steps += taken;
	}
	return steps;
}

static void intersect(const struct sbx_strings *first, const struct sbx_strings *second,
                      struct sbx_strings *both)
{
	SBX_EACH(one, first)
		SBX_EACH(other, second)
			if (sbx_path_within(*one, *other) || sbx_path_within(*other, *one))
				sbx_strings_add(both,
				                strlen(*one) > strlen(*other) ? *one : *other);
	sbx_strings_sort_unique(both);
}

/* Naming a file that was set aside accepts it, but naming a folder above it does not. */
static void choose(const struct job *job, const struct sbx_aside *aside,
                   const struct sbx_strings *paths, struct sbx_strings *chosen)
{
	bool is_sensitive = aside->cause == SBX_ASIDE_SENSITIVE;

	if (!paths->count && is_sensitive == job->flags->accept_sensitive)
		sbx_strings_add_all(chosen, &aside->paths);
	else if (!is_sensitive || job->flags->accept_sensitive)
		intersect(&aside->paths, paths, chosen);
	else
		SBX_EACH(path, paths)
			if (sbx_strings_has(&aside->paths, *path))
				sbx_strings_add(chosen, *path);
}

int redo_paths(struct job *job, const struct sbx_strings *typed, struct sbx_error *err)
{
	struct sbx_record *record = &job->record;
	SBX_AUTO(sbx_strings) paths = { 0 };
	SBX_AUTO(sbx_strings) undone = { 0 };
	SBX_AUTO(sbx_strings) accepted = { 0 };
	int steps = 0;

	if (resolve(job, typed, &paths, err) < 0)
		return -1;
	for (size_t i = record->asides.count; i-- > 0 && !(steps && job->flags->preview);) {
		const struct sbx_aside *aside = &record->asides.items[i];
		SBX_AUTO(sbx_strings) chosen = { 0 };

		choose(job, aside, &paths, &chosen);

		const struct sbx_restore_request forth = { .from = aside->span.before,
			                                   .to = aside->span.after,
			                                   .paths = chosen };
		int taken = chosen.count ? take_step(job, forth, err) : 0;

		if (taken < 0)
			return -1;
		steps += taken;
		sbx_strings_add_all(aside->cause == SBX_ASIDE_UNDONE ? &undone : &accepted,
		                    &chosen);
	}
	if (job->flags->preview)
		return steps;
	sbx_strings_sort_unique(&undone);
	sbx_strings_sort_unique(&accepted);
	sbx_aside_forget(record, &undone, SBX_ASIDE_UNDONE);
	sbx_aside_forget(record, &accepted, SBX_ASIDE_SENSITIVE);
	return sbx_record_save(record, SBX_DURABLE, err) < 0 ? -1 : steps;
}
