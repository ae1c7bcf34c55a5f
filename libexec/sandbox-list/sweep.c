#include "sweep.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/places.h"
#include "base/random.h"
#include "record/live.h"
#include "record/record.h"
#include "view/view.h"
#include "workspace/snapshot.h"

/* A new sandbox's folder exists for a moment before it is locked. */
#define NEWBORN_MS 10000
#define TRASH "trash"

/*
 * What a project's next sandbox can make again. The rest stays: its trust, the memory of its
 * secrets, and the folder itself, which tells that the project's links are not to be followed.
 */
static const char *const disposable[] = {
	"caches",
	SBX_PNPM_STORE,
	"git",
	SBX_STORE_FOLDER "/cache",
	SBX_STORE_FOLDER "/objects",
	SBX_STORE_FOLDER "/borrowed",
};

struct sweeper {
	const struct sweep *options;
	struct sbx_strings *cleared;
	struct sbx_strings sandboxes; /* that stay, damaged ones too */
	struct sbx_strings needed;    /* the folders of their projects */
	bool any_starting;            /* and so has a project that we cannot know */
};

static void sweeper_release(struct sweeper *sweeper)
{
	sbx_strings_release(&sweeper->sandboxes);
	sbx_strings_release(&sweeper->needed);
}

static int64_t changed_ms(const char *folder, const char *name)
{
	SBX_AUTO_FREE char *path = sbx_path_join(folder, name);
	struct stat status;

	return lstat(path, &status) < 0 ? 0 : (int64_t)status.st_mtime * 1000;
}

/* Moving is quick, and removing can then wait until sandboxes may start again. */
static int discard(struct sweeper *sweeper, const char *path, struct sbx_error *err)
{
	SBX_AUTO_FREE char *trash = sbx_place(SBX_PLACE_STATE, TRASH);
	SBX_AUTO_FREE char *name = sbx_random_hex(16);
	SBX_AUTO_FREE char *target = sbx_path_join(trash, name);

	if (faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) < 0)
		return 0;
	sbx_strings_add(sweeper->cleared, path);
	if (sweeper->options->dry_run)
		return 0;
	if (sbx_folder_make(trash, err) < 0)
		return -1;
	/* A sandbox may have taken the write permission from its own folder. */
	return rename(path, target) == 0 ? 0 : sbx_tree_remove(AT_FDCWD, path, err);
}

/* A folder without a record is a sandbox on its way up, or what a kill left of one. */
static int visit_unrecorded(struct sweeper *sweeper, const char *name, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_sandbox_path(name, "");
	bool is_new = changed_ms(folder, "") > sbx_clock_ms(CLOCK_REALTIME) - NEWBORN_MS;
	SBX_AUTO_FD int lock = is_new ? -1 : sbx_record_lock(name, SBX_LOCK_TRY, err);

	if (lock < 0 || faccessat(lock, SBX_RECORD_FILE, F_OK, 0) == 0) {
		sweeper->any_starting = true;
		return 0;
	}
	if (!sweeper->options->dry_run)
		sbx_live_release(name);
	return discard(sweeper, folder, err);
}

static int visit_sandbox(struct sweeper *sweeper, const char *name, struct sbx_error *err)
{
	SBX_AUTO(sbx_record) record = { 0 };

	if (sweeper->options->dry_run && sbx_strings_has(sweeper->options->gone, name))
		return 0;
	if (sbx_record_load(name, &record, err) == 0)
		*SBX_PUSH(&sweeper->needed) = sbx_project_path(sbx_record_project(&record), "");
	else if (sbx_equal(err->code, "no_sandbox"))
		return visit_unrecorded(sweeper, name, err);
	sbx_strings_add(&sweeper->sandboxes, name);
	return 0;
}

/* Lets go of the snapshots of sandboxes that are gone. Returns how many holders stay, or -1. */
static int release_holders(struct sweeper *sweeper, const char *project, struct sbx_error *err)
{
	SBX_AUTO_FREE char *store = sbx_path_join(project, SBX_STORE_FOLDER);
	SBX_AUTO_FREE char *folder = sbx_path_join(store, "holders");
	SBX_AUTO(sbx_strings) holders = { 0 };
	int staying = 0;

	if (sbx_folder_list(AT_FDCWD, folder, &holders, err) < 0)
		return -1;
	SBX_EACH(holder, &holders) {
		/* One that is no sandbox's name is the store's own, such as an unfinished undo. */
		if (sbx_name_check(*holder, err) < 0 ||
		    sbx_strings_has(&sweeper->sandboxes, *holder))
			staying++;
		else if (!sweeper->options->dry_run &&
		         sbx_snapshot_release_holder(store, *holder, err) < 0)
			return -1;
	}
	return staying;
}

static int visit_project(struct sweeper *sweeper, const char *project, struct sbx_error *err)
{
	int64_t used_ms = SBX_MAX(changed_ms(project, SBX_STORE_FOLDER),
	                          changed_ms(project, SBX_STORE_FOLDER "/holders"));
	int holders = release_holders(sweeper, project, err);

	if (holders != 0 || sbx_strings_has(&sweeper->needed, project) ||
	    used_ms > sweeper->options->unused_since_ms)
		return holders < 0 ? -1 : 0;
	for (size_t i = 0; i < SBX_COUNT(disposable); i++) {
		SBX_AUTO_FREE char *path = sbx_path_join(project, disposable[i]);

		if (discard(sweeper, path, err) < 0)
			return -1;
	}
	return 0;
}

static int sort_out(struct sweeper *sweeper, struct sbx_error *err)
{
	SBX_AUTO_FREE char *projects = sbx_place(SBX_PLACE_STATE, "projects");
	SBX_AUTO(sbx_strings) names = { 0 };
	SBX_AUTO_FD int no_starts = sbx_live_lock(err);

	if (no_starts < 0 || sbx_sandbox_names(&names, err) < 0)
		return -1;
	SBX_EACH(name, &names)
		if (visit_sandbox(sweeper, *name, err) < 0)
			return -1;
	sbx_strings_release(&names);
	if (!sweeper->any_starting && sbx_folder_list(AT_FDCWD, projects, &names, err) < 0)
		return -1;
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *project = sbx_path_join(projects, *name);

		if (visit_project(sweeper, project, err) < 0)
			return -1;
	}
	return 0;
}

static int compact(struct sbx_strings *projects, struct sbx_error *err)
{
	sbx_strings_sort_unique(projects);
	SBX_EACH(project, projects) {
		SBX_AUTO(sbx_collect_request) request = { sbx_path_join(*project,
			                                                SBX_STORE_FOLDER) };
		struct sbx_collected collected = { 0 };

		if (changed_ms(request.store, "objects") &&
		    sbx_stage_call(&sbx_snapshot_collect, &request, &collected, err) < 0)
			return -1;
	}
	return 0;
}

int sweep_state(const struct sweep *sweep, struct sbx_strings *cleared, struct sbx_error *err)
{
	SBX_AUTO(sweeper) sweeper = { sweep, cleared };
	SBX_AUTO_FREE char *trash = sbx_place(SBX_PLACE_STATE, TRASH);

	if (sort_out(&sweeper, err) < 0)
		return -1;
	if (sweep->dry_run)
		return 0;
	if (sbx_tree_remove(AT_FDCWD, trash, err) < 0)
		return -1;
	return sweep->compact ? compact(&sweeper.needed, err) : 0;
}
