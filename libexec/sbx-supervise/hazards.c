/* A shared folder must be no way out: these mounts cover what a walk of it found. */
#include "supervisor.h"

#include "base/digest.h"
#include "base/path.h"
#include "base/text.h"

struct cover {
	struct supervisor *self;
	const struct sbx_view *view;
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

static void hide(const struct cover *cover, const struct sbx_strings *paths, const char *below)
{
	SBX_EACH(relative, paths) {
		SBX_AUTO_FREE char *found = sbx_path_join(cover->folder, *relative);
		SBX_AUTO_FREE char *path = sbx_path_join(found, below);

		sbx_mounts_add(cover->mounts, SBX_MOUNT_HIDE, path, NULL)->optional = true;
	}
}

static void pin(const struct cover *cover, const struct sbx_strings *files, const char *being)
{
	const char *example = NULL;
	size_t count = 0;

	SBX_EACH(relative, files) {
		SBX_AUTO_FREE char *path = sbx_path_join(cover->folder, *relative);

		if (is_restricted(cover, path))
			continue;
		sbx_mounts_add(cover->mounts, SBX_MOUNT_READ_ONLY, path, path)->owned = true;
		example = example ? example : *relative;
		count++;
	}
	if (count)
		sbx_strings_addf(&cover->self->session.notices,
		                 "read-only, being %s: %s (%zu file%s in all)", being, example,
		                 count, sbx_plural(count));
}

static int layer_linked_folders(const struct cover *cover, const struct sbx_strings *folders,
                                struct sbx_error *err)
{
	SBX_EACH(relative, folders) {
		SBX_AUTO_FREE char *path = sbx_path_join(cover->folder, *relative);
		SBX_AUTO_FREE char *digest = sbx_digest_hex(path, strlen(path));
		SBX_AUTO_FREE char *name = sbx_path_join("layers", digest);

		if (is_restricted(cover, path))
			continue;

		struct sbx_mount *mount =
			sbx_mounts_add(cover->mounts, SBX_MOUNT_LAYER, path, path);

		mount->owned = true;
		mount->layer = sbx_sandbox_path(cover->self->record.name, name);
		if (sbx_folder_make(mount->layer, err) < 0)
			return -1;
	}
	return 0;
}

static int cover_writes(const struct cover *cover, const struct sbx_hazards *hazards,
                        struct sbx_error *err)
{
	pin(cover, &hazards->linked_files, "hard-linked to somewhere else");
	/* A write through mmap would leave the bit on the new content. */
	pin(cover, &hazards->set_id_files, "setuid or setgid");
	return layer_linked_folders(cover, &hazards->linked_folders, err);
}

int cover_project(struct supervisor *self, const struct sbx_view *view,
                  const struct sbx_hazards *hazards, const struct sbx_gitdir *gitdir,
                  struct sbx_mounts *mounts, struct sbx_error *err)
{
	struct cover cover = { self, view, sbx_record_project(&self->record), mounts };

	if (cover_writes(&cover, hazards, err) < 0)
		return -1;
	SBX_EACH(mount, &gitdir->mounts) {
		const struct sbx_mount *over = mount_over(&cover, mount->target);

		if (!over || over->kind != SBX_MOUNT_HIDE)
			sbx_shape_copy(&sbx_mount_shape, mount, SBX_PUSH(mounts));
	}
	hide(&cover, &hazards->endpoints, "");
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

	if (walk(cover, is_context, &taken, err) < 0 ||
	    cover_writes(cover, &taken.hazards, err) < 0)
		return -1;
	hide(cover, &taken.hazards.endpoints, "");
	if (is_context) {
		hide(cover, &taken.hazards.secrets, "");
		/* A repository's config may hold a token in the URL of a remote. */
		sbx_strings_add(&taken.hazards.repositories, ".git");
		hide(cover, &taken.hazards.repositories, "config");
	}
	return 0;
}

int cover_grants(struct supervisor *self, const struct sbx_view *view, struct sbx_mounts *mounts,
                 struct sbx_error *err)
{
	const struct sbx_strings *context = &view->context;
	SBX_AUTO(sbx_strings) folders = { 0 };

	sbx_strings_add_all(&folders, context);
	sbx_strings_add_all(&folders, &view->granted);
	sbx_strings_sort_unique(&folders);
	SBX_EACH(folder, &folders) {
		struct cover cover = { self, view, *folder, mounts };

		if (cover_folder(&cover, sbx_strings_has(context, *folder), err) < 0)
			return -1;
	}
	return 0;
}
