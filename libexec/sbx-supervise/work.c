/* Keeping track of what a sandbox does to its project. */
#include "supervisor.h"

#include "base/clock.h"
#include "base/path.h"
#include "record/git.h"
#include "record/home.h"
#include "record/live.h"
#include "record/timeline.h"

int workspace_stages_start(struct workspace_stages *stages, const struct sbx_call *gitdir,
                           struct sbx_error *err)
{
	if (sbx_stage_start(&stages->snapshot, &sbx_snapshot_take, NULL, err) < 0)
		return -1;
	return sbx_stage_start(&stages->gitdir, gitdir, NULL, err);
}

void workspace_stages_release(struct workspace_stages *stages)
{
	sbx_stage_release(&stages->snapshot);
	sbx_stage_release(&stages->gitdir);
}

/* Only a live mount has the folder to itself. */
static void list_neighbours(const struct sbx_record *record, struct sbx_gitdir_request *request)
{
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error ignored;

	if (sbx_record_is_live_mount(record) || sbx_live_list(&names, &ignored) < 0)
		return;
	SBX_EACH(name, &names) {
		SBX_AUTO(sbx_record) other = { 0 };

		/* One that has no record yet has run nothing yet. */
		if (sbx_record_load(*name, &other, &ignored) == 0)
			*SBX_PUSH(&request->neighbours) =
				(struct sbx_neighbour){ sbx_strdup(sbx_record_project(&other)),
				                        sbx_git_folder(*name) };
	}
}

static void list_covered(const struct sbx_mounts *view, struct sbx_gitdir_request *request)
{
	SBX_EACH(mount, view) {
		const char *path = sbx_path_within(mount->target, request->project);

		if (!path || !*path || mount->scaffold)
			continue;
		if (mount->kind == SBX_MOUNT_HIDE)
			sbx_strings_add(&request->denied, path);
		if (mount->kind == SBX_MOUNT_READ_ONLY)
			sbx_strings_add(&request->read_only, path);
	}
}

void ask_gitdir(struct sbx_stage *stage, const struct sbx_record *record,
                const struct sbx_hazards *hazards, const struct sbx_mounts *view)
{
	SBX_AUTO(sbx_gitdir_request) request = sbx_git_request(record);

	sbx_strings_add_all(&request.secrets, &hazards->secrets);
	sbx_strings_add_all(&request.repositories, &hazards->repositories);
	sbx_strings_add_all(&request.too_deep, &hazards->too_deep);
	request.frozen = sbx_record_has_copy(record);
	list_covered(view, &request);
	list_neighbours(record, &request);
	if (stage->call == &sbx_gitdir_prepare) {
		sbx_strings_add_all(&request.masks, &record->masks);
		sbx_strings_add_all(&request.unmask, &record->unmask);
	}
	sbx_stage_send(stage, &request);
}

/* Quarantine cannot wait for a store that is full or damaged. A later `finish` tells of it again.
 */
static int secure_without_store(const struct sbx_record *record, struct sbx_stage *gitdir)
{
	const struct sbx_take_request walk = { record->recipe.request.project,
		                               .masks = record->masks, .unmask = record->unmask };
	SBX_AUTO(sbx_taken) taken = { 0 };
	SBX_AUTO(sbx_carried) carried = { 0 };
	struct sbx_error ignored;

	if (sbx_stage_call(&sbx_snapshot_take, &walk, &taken, &ignored) < 0)
		return -1;
	ask_gitdir(gitdir, record, &taken.hazards, &(struct sbx_mounts){ 0 });
	return sbx_stage_receive(gitdir, &carried, &ignored);
}

/* The work is gathered all the same if the timeline cannot be told how the run has ended. */
static void end_timeline(struct sbx_record *record, const char *tree)
{
	struct sbx_carried *carried = &sbx_record_stint(record)->carried;
	struct sbx_error err;

	if (record->recipe.request.harness &&
	    sbx_timeline_note(record, (struct sbx_moment){ tree, carried->after }, NULL,
	                      (struct sbx_moment){ 0 }, &err) < 0)
		sbx_strings_addf(&carried->notices, "the timeline lacks its end: %s", err.message);
}

/* Whether the project may hold links to the nursery, or the .git files of worktrees. */
static bool has_pointers(const char *folder)
{
	SBX_AUTO_FD int root = open(folder, O_PATH | O_CLOEXEC);
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error ignored;

	if (sbx_folder_list(root, ".", &names, &ignored) < 0)
		return false;
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *path = sbx_path_join(
			*name, sbx_equal(*name, SBX_GIT_NURSERY) ? "" : "git/worktrees");
		SBX_AUTO_FD int targets = sbx_open_beneath(root, path, O_PATH | O_DIRECTORY, 0);
		SBX_AUTO(sbx_strings) entries = { 0 };

		if (targets >= 0 && sbx_folder_list(targets, ".", &entries, &ignored) == 0 &&
		    entries.count)
			return true;
	}
	return false;
}

/* The snapshot is to have what stays in the project, and not what leads into the sandbox. */
static void remove_pointers(const struct sbx_record *record)
{
	SBX_AUTO_FREE char *folder = sbx_git_folder(record->name);
	SBX_AUTO(sbx_stage) gitdir = { 0 };
	struct sbx_error ignored;

	if (has_pointers(folder) &&
	    sbx_stage_start(&gitdir, &sbx_gitdir_finish, NULL, &ignored) == 0)
		secure_without_store(record, &gitdir);
}

static int take_stock(struct sbx_record *record, struct workspace_stages *stages,
                      struct sbx_error *err)
{
	struct sbx_stint *stint = sbx_record_stint(record);
	struct sbx_work *work = &stint->work;
	SBX_AUTO(sbx_taken) taken = { 0 };

	remove_pointers(record);
	sbx_record_ask_snapshot(&stages->snapshot, record, work->tree.before, stint);
	if (sbx_stage_receive_for(&stages->snapshot, -1, &taken, err) < 0)
		return secure_without_store(record, &stages->gitdir) == 0
		               ? -1
		               : sbx_hint(
					 err,
					 "run no git in the project until 'sandbox review %s' works",
					 record->name);
	sbx_carried_release(&stint->carried);
	ask_gitdir(&stages->gitdir, record, &taken.hazards, &(struct sbx_mounts){ 0 });

	/* A stint that goes on has, until now, the end of its previous run. */
	struct sbx_interval run = { work->tree.after ?: work->tree.before, taken.snapshot };
	SBX_AUTO(sbx_stage) differ = { 0 };
	int asked = ask_for_changes(&differ, record, &run, err);

	if (sbx_stage_receive_for(&stages->gitdir, -1, &stint->carried, err) < 0)
		return -1;
	/* Git knows a worktree in the home for one run, but its files stay. */
	sbx_strings_add_all(&record->worktrees, &stint->carried.worktrees);
	sbx_home_sift_worktrees(record, &record->worktrees);
	end_timeline(record, taken.snapshot);
	if (asked < 0 || set_sensitive_aside(record, &run, &differ, err) < 0)
		return -1;
	sbx_replace(&work->tree.after, work->tree.before ? SBX_TAKE(taken.snapshot) : NULL);
	if (!sbx_interval_differs(&work->git))
		sbx_replace(&work->git.before, sbx_strdup(stint->carried.before));
	sbx_replace(&work->git.after, sbx_strdup(stint->carried.after));
	return 0;
}

bool is_fleeting(const struct sbx_record *record, bool disposable)
{
	SBX_AUTO(sbx_strings) losses = { 0 };

	if (!disposable || sbx_record_has_pending(record) || sbx_record_has_copy(record))
		return false;
	sbx_record_losses(record, &losses);
	return !losses.count;
}

static enum sbx_durability durability_of(const struct sbx_record *record, bool disposable)
{
	if (sbx_record_has_pending(record))
		return SBX_DURABLE;
	return is_fleeting(record, disposable) ? SBX_FLEETING : SBX_ATOMIC_ONLY;
}

int gather_work(struct sbx_record *record, struct workspace_stages *stages, bool disposable,
                struct sbx_error *err)
{
	bool mounted = sbx_record_is_live_mount(record);

	/* Another folder at the project's path is the user's, with all that is in it. */
	record->astray = mounted && !sbx_record_worked_in(record, sbx_record_project(record));
	if (mounted && !record->astray && take_stock(record, stages, err) < 0) {
		if (!*err->hint)
			sbx_hint(err, "nothing is lost; 'sandbox review %s' tries again",
			         record->name);
		return sbx_prefix(err, "gathering the work of %s", record->name);
	}
	record->live = false;
	record->stopped_ms = sbx_clock_ms(CLOCK_REALTIME);
	if (record->job == SBX_JOB_RUNNING)
		record->job = SBX_JOB_INTERRUPTED;
	if (sbx_record_save(record, durability_of(record, disposable), err) < 0)
		return -1;
	if (!record->astray)
		sbx_live_release(record->name);
	sbx_record_trim_snapshots(record);
	return 0;
}
