/*
 * Taking a run's changes to the files that run on opening the folder out of the project. It is an
 * undo of those paths: their content stays in a snapshot, and a redo brings it back.
 */
#include "supervisor.h"

#include "base/path.h"
#include "base/random.h"
#include "base/sorted.h"
#include "record/aside.h"
#include "record/git.h"
#include "record/restore.h"
#include "store/access.h"
#include "workspace/on_open.h"

/* The end of one run. */
struct sweep {
	struct sbx_record *record;
	const struct sbx_interval *run;
	struct sbx_diff diff;
	struct sbx_on_open on_open;
	struct sbx_strings seen, uncovered; /* sorted */
};

static void sweep_release(struct sweep *sweep)
{
	sbx_diff_release(&sweep->diff);
	sbx_on_open_release(&sweep->on_open);
	sbx_strings_release(&sweep->seen);
	sbx_strings_release(&sweep->uncovered);
}

/* Each path is listed only once in a sweep. */
static void list_sensitive(struct sweep *sweep, struct sbx_strings *paths)
{
	SBX_EACH(change, &sweep->diff.changes) {
		if (change->kind == SBX_CHANGE_DELETED || change->folder ||
		    !sbx_on_open_matches(&sweep->on_open, change->path) ||
		    sbx_sorted_has(&sweep->seen, change->path) ||
		    sbx_sorted_covers(&sbx_record_stint(sweep->record)->masked, change->path))
			continue;
		sbx_strings_add(paths, change->path);
		if (change->uncovered)
			sbx_strings_add(&sweep->uncovered, change->path);
	}
	sbx_strings_add_all(&sweep->seen, paths);
	sbx_strings_sort_unique(&sweep->seen);
	sbx_strings_sort_unique(&sweep->uncovered);
}

/* An earlier run may have committed what was set aside then, which is no acceptance. */
static void drop_committed(const struct sbx_record *record, struct sbx_strings *paths)
{
	SBX_AUTO(sbx_gitdir_request) request = sbx_git_request(record);
	SBX_AUTO(sbx_committed) committed = { 0 };
	SBX_AUTO(sbx_strings) all = *paths;
	struct sbx_error ignored;

	sbx_strings_add_all(&request.paths, &all);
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

/* No snapshot holds it, so it cannot be taken out, but it can lose the name that makes it run. */
static void rename_uncovered(struct sbx_record *record, const char *path)
{
	SBX_AUTO_FREE char *parent = sbx_path_parent(path);
	SBX_AUTO_FREE char *unique = sbx_random_hex(4);
	SBX_AUTO_FREE char *name = sbx_format("%.200s.aside-%s", sbx_path_name(path), unique);
	SBX_AUTO_FD int top = open(sbx_record_project(record), O_PATH | O_CLOEXEC);
	SBX_AUTO_FD int folder = sbx_open_beneath(top, parent, O_PATH | O_DIRECTORY, 0);
	struct stat status;

	if (folder < 0 || fstat(folder, &status) < 0)
		return;
	sbx_chmod_opened(folder, status.st_mode | S_IRWXU);
	/* The new name is random, so it needs no RENAME_NOREPLACE, which NFS refuses. */
	if (renameat(folder, sbx_path_name(path), folder, name) == 0)
		sbx_strings_addf(&sbx_record_stint(record)->carried.notices,
		                 "%s can run when the folder is opened, and no snapshot covers it, "
		                 "so it is renamed to %s",
		                 path, name);
	sbx_chmod_opened(folder, status.st_mode);
}

static int set_matches_aside(struct sweep *sweep, struct sbx_error *err)
{
	struct sbx_record *record = sweep->record;
	const struct sbx_interval *run = sweep->run;
	SBX_AUTO(sbx_strings) paths = { 0 };
	SBX_AUTO(sbx_restored) restored = { 0 };

	list_sensitive(sweep, &paths);
	if (paths.count)
		drop_committed(record, &paths);
	if (!paths.count)
		return 0;
	sbx_strings_sort_unique(&paths);
	sbx_aside_forget(record, &paths, SBX_ASIDE_SENSITIVE);
	if (sbx_aside_add(record, &paths, run, SBX_ASIDE_SENSITIVE, err) < 0)
		return -1;
	SBX_EACH(path, &paths)
		if (sbx_sorted_has(&sweep->uncovered, *path))
			rename_uncovered(record, *path);

	/* Whatever has changed since the snapshot of a moment ago is in the one that this takes. */
	struct sbx_restore_request request = {
		.from = run->after, .to = run->before, .paths = paths, .force = true
	};

	if (sbx_record_restore(record, &request, &restored, err) < 0)
		return -1;
	warn_of(record, &restored.uncovered, "no snapshot covers it");
	sbx_aside_forget(record, &restored.uncovered, SBX_ASIDE_SENSITIVE);
	sbx_aside_forget(record, &sweep->uncovered, SBX_ASIDE_SENSITIVE);
	return 0;
}

int ask_for_changes(struct sbx_stage *differ, const struct sbx_record *record,
                    const struct sbx_interval *run, struct sbx_error *err)
{
	if (record->accepts_sensitive || !sbx_interval_differs(run))
		return 0;

	SBX_AUTO_FREE char *store = sbx_record_store(record);

	if (sbx_stage_start(differ, &sbx_snapshot_diff, NULL, err) < 0)
		return -1;
	sbx_stage_send(differ, &(struct sbx_diff_request){ record->recipe.request.project, store,
	                                                   run->before, run->after });
	return 0;
}

int set_sensitive_aside(struct sbx_record *record, const struct sbx_interval *run,
                        struct sbx_stage *differ, struct sbx_error *err)
{
	SBX_AUTO(sweep) sweep = { record, run };

	if (!differ->call)
		return 0;
	if (sbx_on_open_init(&sweep.on_open, err) < 0 ||
	    sbx_stage_receive(differ, &sweep.diff, err) < 0 || set_matches_aside(&sweep, err) < 0)
		return -1;
	/* Only now are the links the user's again. */
	sbx_on_open_add_links(&sweep.on_open, sbx_record_project(record));
	return set_matches_aside(&sweep, err);
}
