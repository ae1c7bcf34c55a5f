/* What is at the project's path inside: the project, writable or not, a copy of it, or nothing. */
#include "supervisor.h"

#include "base/path.h"
#include "record/copy.h"
#include "record/git.h"

/* A sandbox keeps its kind of workspace, since another would strand the work that it holds. */
int workspace_claim(struct supervisor *self, struct sbx_error *err)
{
	enum sbx_workspace_mode allowed = self->launch.policy.workspace.mode;
	struct sbx_record *record = &self->record;
	SBX_AUTO_FREE char *tree = sbx_sandbox_path(record->name, SBX_COPY_TREE);

	if (self->launch.create || (record->removed && access(tree, F_OK) < 0))
		record->workspace = allowed;
	if (record->workspace > allowed) {
		sbx_fail(err, "limited",
		         "%s was made with workspace.mode %s, but the policy now says %s",
		         record->name, sbx_workspace_mode_names[record->workspace],
		         sbx_workspace_mode_names[allowed]);
		return sbx_hint(err, "start a new sandbox with 'sandbox run --new'");
	}
	return sbx_record_is_live_mount(record) ? sbx_sandbox_claim_project(record, err) : 0;
}

static int ask_for_copy(const struct sbx_record *record, const struct sbx_taken *taken,
                        const struct sbx_gitdir *gitdir, struct sbx_taken *copied,
                        struct sbx_error *err)
{
	SBX_AUTO_FREE char *store = sbx_record_store(record);
	SBX_AUTO_FREE char *tree = sbx_record_workspace(record);
	SBX_AUTO_FREE char *notes = sbx_sandbox_path(record->name, SBX_COPY_NOTES);
	SBX_AUTO(sbx_stage) stage = { 0 };
	const struct sbx_take_request original = {
		.project = record->recipe.request.project,
		.store = store,
		.holder = record->name,
		.masks = record->masks,
		.unmask = record->unmask,
		.masked = gitdir->masked,
		.visible = taken->hazards.secrets,
	};

	if (record->workspace == SBX_WORKSPACE_EMPTY) {
		const struct sbx_take_request empty = { tree, store, record->name, .notes = notes };

		if (sbx_folder_make(tree, err) < 0 || sbx_folder_make(notes, err) < 0)
			return -1;
		return sbx_stage_call(&sbx_snapshot_take, &empty, copied, err);
	}
	if (sbx_stage_start(&stage, &sbx_snapshot_copy, NULL, err) < 0)
		return -1;
	sbx_stage_send(&stage, &(struct sbx_copy_request){ original, tree, notes });
	return await_stage(&stage, copied, err);
}

static int examine_project(struct supervisor *self, struct workspace *workspace,
                           const struct sbx_view *view, struct sbx_error *err)
{
	struct workspace_stages *stages = &workspace->stages;
	const struct sbx_hazards *hazards = &workspace->taken.hazards;
	SBX_AUTO(sbx_view) wider = { 0 };

	if (await_stage(&stages->snapshot, &workspace->taken, err) < 0)
		return -1;
	/* A cover comes too late for a copy, which may go to another machine. */
	if (sbx_record_has_copy(&self->record)) {
		sbx_mounts_add_all(&wider.mounts, &view->mounts);
		cover_past(sbx_record_project(&self->record), view, &hazards->secrets,
		           &wider.mounts);
		view = &wider;
	}
	ask_gitdir(&stages->gitdir, &self->record, hazards, &view->mounts);
	return await_stage(&stages->gitdir, &workspace->gitdir, err);
}

/* The sandbox will not see the original, so nothing that a walk found there concerns it. */
static int make_copy(struct supervisor *self, struct workspace *workspace,
                     const struct sbx_view *view, struct sbx_error *err)
{
	const struct sbx_record *record = &self->record;
	SBX_AUTO(sbx_taken) copied = { 0 };
	SBX_AUTO(sbx_copy) copy = { 0 };

	if (sbx_copy_discard(record->name, err) < 0 ||
	    (record->workspace == SBX_WORKSPACE_COPY &&
	     examine_project(self, workspace, view, err) < 0) ||
	    ask_for_copy(record, &workspace->taken, &workspace->gitdir, &copied, err) < 0)
		return -1;
	sbx_taken_release(&workspace->taken);

	SBX_AUTO_FD int lock = sbx_copy_open(record->name, &copy, err);

	copy.origin = sbx_strdup(copied.snapshot);
	copy.base = sbx_strdup(copied.snapshot);
	sbx_shape_copy(&sbx_gitdir_shape, &workspace->gitdir, &copy.gitdir);
	return lock < 0 ? -1 : sbx_copy_save(record->name, &copy, SBX_DURABLE, err);
}

int workspace_begin(struct supervisor *self, struct workspace *workspace, struct sbx_error *err)
{
	const struct sbx_record *record = &self->record;
	bool snapshot = sbx_record_is_live_mount(record) ? self->launch.policy.workspace.snapshot
	                                                 : sbx_record_has_copy(record);

	if (sbx_record_has_copy(record)) {
		SBX_AUTO(sbx_copy) copy = { 0 };
		SBX_AUTO_FD int lock = sbx_copy_open(record->name, &copy, err);

		if (lock < 0)
			return -1;
		workspace->ready = copy.origin;
		sbx_shape_copy(&sbx_gitdir_shape, &copy.gitdir, &workspace->gitdir);
	}
	if (record->workspace == SBX_WORKSPACE_READ_ONLY) {
		/* Finishing its last run would take the user's new repositories for the sandbox's.
		 */
		SBX_AUTO_FREE char *git = sbx_git_folder(record->name);

		if (sbx_tree_remove(AT_FDCWD, git, err) < 0)
			return -1;
	}
	if (!workspace->ready && record->workspace != SBX_WORKSPACE_EMPTY)
		sbx_record_ask_snapshot(&workspace->stages.snapshot, record, snapshot, NULL);
	return 0;
}

int workspace_prepare(struct supervisor *self, struct workspace *workspace,
                      const struct sbx_view *view, struct sbx_error *err)
{
	if (workspace->ready)
		return 0;
	return (sbx_record_has_copy(&self->record) ? make_copy : examine_project)(self, workspace,
	                                                                          view, err);
}

void workspace_redirect(const struct sbx_record *record, struct sbx_mounts *mounts)
{
	const char *project = sbx_record_project(record);
	SBX_AUTO_FREE char *tree = sbx_record_workspace(record);

	SBX_EACH(mount, mounts) {
		bool writable = mount->kind == SBX_MOUNT_WRITABLE || mount->kind == SBX_MOUNT_LAYER;

		if (!sbx_path_within(mount->target, project) ||
		    !(writable || mount->kind == SBX_MOUNT_READ_ONLY))
			continue;
		if (record->workspace == SBX_WORKSPACE_READ_ONLY)
			mount->kind = SBX_MOUNT_READ_ONLY;

		const char *path = sbx_path_within(mount->source, project);

		if (path && sbx_record_has_copy(record)) {
			mount->optional = *path;
			sbx_replace(&mount->source, sbx_path_join(tree, path));
		}
	}
}

void workspace_release(struct workspace *workspace)
{
	workspace_stages_release(&workspace->stages);
	sbx_taken_release(&workspace->taken);
	sbx_gitdir_release(&workspace->gitdir);
}
