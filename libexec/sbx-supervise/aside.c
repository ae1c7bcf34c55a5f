/*
 * Taking a run's changes to the files that run on opening the folder out of the project. It is an
 * undo of those paths: their content stays in a snapshot, and a redo brings it back.
 */
#include "supervisor.h"

#include "record/aside.h"
#include "store/sorted.h"

static int list_sensitive(const struct sbx_record *record, const struct sbx_interval *run,
                          struct sbx_strings *paths, struct sbx_error *err)
{
	SBX_AUTO_FREE char *store = sbx_project_path(sbx_record_project(record), "snapshots");
	SBX_AUTO(sbx_strings) patterns = { 0 };
	SBX_AUTO(sbx_diff) diff = { 0 };
	struct sbx_diff_request request = { record->recipe.request.project, store, run->before,
		                            run->after };

	if (sbx_on_open_load(&patterns, err) < 0 ||
	    sbx_stage_call(&sbx_snapshot_diff, &request, &diff, err) < 0)
		return -1;

	struct sbx_globs *globs = sbx_globs_new(&patterns);

	SBX_EACH(change, &diff.changes)
		if (change->kind != SBX_CHANGE_DELETED && !change->folder &&
		    sbx_globs_match(globs, change->path) >= 0 &&
		    !sbx_sorted_covers(&sbx_record_stint(record)->masked, change->path))
			sbx_strings_add(paths, change->path);
	sbx_globs_free(globs);
	return 0;
}

/* An earlier run may have committed what was set aside then, which is no acceptance. */
static void drop_committed(const struct sbx_record *record, struct sbx_strings *paths)
{
	SBX_AUTO_FREE char *folder = sbx_sandbox_path(record->name, "git");
	SBX_AUTO_FREE char *cache = sbx_project_path(sbx_record_project(record), "git");
	SBX_AUTO(sbx_committed) committed = { 0 };
	SBX_AUTO(sbx_strings) all = *paths;
	struct sbx_gitdir_request request = { record->recipe.request.project, record->name, folder,
		                              cache, .paths = all };
	struct sbx_error ignored;

	if (sbx_stage_call(&sbx_gitdir_committed, &request, &committed, &ignored) < 0)
		sbx_committed_release(&committed);
	*paths = (struct sbx_strings){ 0 };
	SBX_EACH(path, &all)
		if (!sbx_strings_has(&committed.paths, *path) || sbx_aside_holds(record, *path))
			sbx_strings_add(paths, *path);
}

static void warn_of(struct sbx_record *record, const struct sbx_strings *paths, const char *reason)
{
	SBX_EACH(path, paths)
		sbx_strings_addf(&sbx_record_stint(record)->carried.notices,
		                 "%s can run when the folder is opened, and is still in place: %s",
		                 *path, reason);
}

int set_sensitive_aside(struct sbx_record *record, const struct sbx_interval *run,
                        struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) paths = { 0 };
	SBX_AUTO(sbx_restored) restored = { 0 };

	if (record->accepts_sensitive || !sbx_span_differs(run))
		return 0;
	if (list_sensitive(record, run, &paths, err) < 0)
		return -1;
	if (paths.count)
		drop_committed(record, &paths);
	if (!paths.count)
		return 0;
	sbx_strings_sort_unique(&paths);
	sbx_aside_forget(record, &paths, SBX_ASIDE_SENSITIVE);
	if (sbx_aside_add(record, &paths, run, SBX_ASIDE_SENSITIVE, err) < 0)
		return -1;

	/* Whatever has changed since the snapshot of a moment ago is in the one that this takes. */
	struct sbx_restore_request request = {
		.from = run->after, .to = run->before, .paths = paths, .force = true
	};

	if (sbx_record_restore(record, &request, &restored, err) < 0)
		return -1;
	warn_of(record, &restored.uncovered, "no snapshot covers it");
	sbx_aside_forget(record, &restored.uncovered, SBX_ASIDE_SENSITIVE);
	return 0;
}
