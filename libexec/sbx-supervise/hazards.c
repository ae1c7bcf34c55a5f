/* A shared folder must be no way out: these mounts cover what a walk of it found. */
#include "supervisor.h"

#include "base/digest.h"
#include "base/path.h"
#include "base/text.h"
#include "workspace/covers.h"

struct cover {
	struct supervisor *self;
	const struct sbx_view *view;
	const struct sbx_gitdir *gitdir;
	const char *folder;
	struct sbx_mounts *mounts;
};

/* The deepest of the view's mounts, within the folder, that `path` lies in. */
static const struct sbx_mount *mount_over(const struct cover *cover, const char *path)
{
	const struct sbx_mount *deepest = NULL;

	SBX_EACH(mount, &cover->view->mounts)
		if (sbx_path_within(path, mount->target) &&
		    sbx_path_within(mount->target, cover->folder) &&
		    (!deepest || strlen(mount->target) >= strlen(deepest->target)))
			deepest = mount;
	return deepest;
}

/* A mount below one of the view's could reopen what that one hides or makes read-only. */
static bool is_restricted(const struct cover *cover, const char *path)
{
	const struct sbx_mount *over = mount_over(cover, path);

	return over && over->kind != SBX_MOUNT_WRITABLE;
}

/* A folder around the project holds it, and its git directory, but they have their own covers. */
static bool is_the_projects(const struct cover *cover, const char *path)
{
	const char *project = sbx_record_project(&cover->self->record);

	if (sbx_path_within(cover->folder, project))
		return false;
	SBX_EACH(mount, &cover->gitdir->mounts)
		if (sbx_path_within(path, mount->target) &&
		    !sbx_equal(mount->source, mount->target))
			return true;
	return sbx_path_within(path, project);
}

/* Returns 1 if it added a mount, 0 if none is needed, or -1. */
static int add_cover(const struct cover *cover, const struct sbx_cover *wanted,
                     struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_path_join(cover->folder, wanted->path);
	bool hides = wanted->kind == SBX_MOUNT_HIDE;

	if (is_the_projects(cover, path) || (!hides && is_restricted(cover, path)))
		return 0;

	struct sbx_mount *mount =
		sbx_mounts_add(cover->mounts, wanted->kind, path, hides ? NULL : path);

	mount->optional = hides;
	mount->owned = !hides;
	if (wanted->kind != SBX_MOUNT_LAYER)
		return 1;

	SBX_AUTO_FREE char *digest = sbx_digest_hex(path, strlen(path));
	SBX_AUTO_FREE char *name = sbx_path_join(SBX_LAYERS_FOLDER, digest);

	mount->layer = sbx_sandbox_path(cover->self->record.name, name);
	return sbx_folder_make(mount->layer, err) < 0 ? -1 : 1;
}

static int cover_hazards(const struct cover *cover, const struct sbx_hazards *hazards,
                         bool is_context, struct sbx_error *err)
{
	SBX_AUTO(sbx_covers) covers = { 0 };
	const struct sbx_cover *example = NULL;
	size_t count = 0;

	sbx_covers_add(&covers, cover->folder, hazards, is_context);
	SBX_EACH(wanted, &covers) {
		int added = add_cover(cover, wanted, err);

		if (added < 0)
			return -1;
		if (added && wanted->kind == SBX_MOUNT_READ_ONLY && count++ == 0)
			example = wanted;
	}
	if (example)
		sbx_strings_addf(&cover->self->session.notices,
		                 "read-only, being %s: %s (%zu file%s in all)", example->being,
		                 example->path, count, sbx_plural(count));
	return 0;
}

int cover_links(struct supervisor *self, const char *folder, const struct sbx_hazards *hazards,
                struct sbx_mounts *mounts, struct sbx_error *err)
{
	struct cover cover = { self, &self->watcher.view, &self->watcher.gitdir, folder, mounts };
	struct sbx_hazards links = { .linked_files = hazards->linked_files,
		                     .linked_folders = hazards->linked_folders };

	return cover_hazards(&cover, &links, false, err);
}

int cover_project(struct supervisor *self, const struct sbx_view *view,
                  const struct sbx_hazards *hazards, const struct sbx_gitdir *gitdir,
                  struct sbx_mounts *mounts, struct sbx_error *err)
{
	struct cover cover = { self, view, gitdir, sbx_record_project(&self->record), mounts };

	if (cover_hazards(&cover, hazards, false, err) < 0)
		return -1;
	SBX_EACH(mount, &gitdir->mounts) {
		const struct sbx_mount *over = mount_over(&cover, mount->target);

		if (over && over->kind == SBX_MOUNT_HIDE)
			continue;
		sbx_shape_copy(&sbx_mount_shape, mount, SBX_PUSH(mounts));
		dotenv_dress(self, &mounts->items[mounts->count - 1]);
	}
	dotenv_vet_credentials(self, gitdir);
	return 0;
}

static int walk(const struct cover *cover, bool for_secrets, struct sbx_taken *taken,
                struct sbx_error *err)
{
	const struct sbx_record *record = &cover->self->record;
	struct sbx_take_request request = {
		.project = (char *)cover->folder,
		.masks = for_secrets ? record->masks : (struct sbx_strings){ 0 },
		.unmask = record->unmask,
	};

	return sbx_stage_call(&sbx_snapshot_take, &request, taken, err);
}

/* A grant shows what the user named, secrets too. A context folder is treated like a project. */
static int cover_folder(const struct cover *cover, bool is_context, struct sbx_error *err)
{
	SBX_AUTO(sbx_taken) taken = { 0 };

	if (walk(cover, is_context, &taken, err) < 0)
		return -1;
	return cover_hazards(cover, &taken.hazards, is_context, err);
}

int cover_grants(struct supervisor *self, const struct sbx_view *view,
                 const struct sbx_gitdir *gitdir, struct sbx_mounts *mounts, struct sbx_error *err)
{
	const struct sbx_strings *context = &view->context;
	SBX_AUTO(sbx_strings) folders = { 0 };

	sbx_strings_add_all(&folders, context);
	sbx_strings_add_all(&folders, &view->granted);
	sbx_strings_sort_unique(&folders);
	SBX_EACH(folder, &folders) {
		struct cover cover = { self, view, gitdir, *folder, mounts };

		if (cover_folder(&cover, sbx_strings_has(context, *folder), err) < 0)
			return -1;
	}
	return 0;
}
