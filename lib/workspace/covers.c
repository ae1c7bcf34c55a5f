#include "workspace/covers.h"

#include "base/file.h"
#include "base/path.h"

/* Of folders below .git. Each level of submodules takes one, and one for each part of its name. */
#define MODULES_MAX_DEPTH 64

void sbx_covers_release(struct sbx_covers *covers)
{
	SBX_EACH(cover, covers)
		free(cover->path);
	free(covers->items);
	*covers = (struct sbx_covers){ 0 };
}

static void add_each(struct sbx_covers *covers, const struct sbx_strings *paths,
                     enum sbx_mount_kind kind, const char *being)
{
	SBX_EACH(path, paths)
		*SBX_PUSH(covers) = (struct sbx_cover){ sbx_strdup(*path), kind, being };
}

/* Adds the settings of the git directory at `path`, and of the submodules and worktrees in it. */
static void find_settings(int root, const char *path, int depth, struct sbx_strings *found)
{
	SBX_AUTO_FD int folder = sbx_open_beneath(root, path, O_PATH | O_DIRECTORY, 0);
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error ignored;

	if (folder < 0)
		return;
	if (depth > MODULES_MAX_DEPTH || sbx_folder_list(folder, ".", &names, &ignored) < 0) {
		sbx_strings_add(found, path);
		return;
	}

	bool is_git = depth == 0 || sbx_strings_has(&names, "HEAD");

	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *below = sbx_path_join(path, *name);

		if (!is_git || sbx_equal(*name, "modules") || sbx_equal(*name, "worktrees"))
			find_settings(root, below, depth + 1, found);
		else if (sbx_equal(*name, "config") || sbx_equal(*name, "config.worktree"))
			sbx_strings_add(found, below);
	}
}

static void add_git_settings(struct sbx_covers *covers, const char *folder,
                             const struct sbx_strings *repositories)
{
	SBX_AUTO_FD int root = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	SBX_AUTO(sbx_strings) found = { 0 };

	if (faccessat(root, "HEAD", F_OK, 0) == 0 && faccessat(root, "objects", F_OK, 0) == 0)
		find_settings(root, "", 0, &found);
	find_settings(root, ".git", 0, &found);
	SBX_EACH(repository, repositories)
		find_settings(root, *repository, 0, &found);
	add_each(covers, &found, SBX_MOUNT_HIDE, "a repository's config, which may hold a token");
}

void sbx_covers_add(struct sbx_covers *covers, const char *folder,
                    const struct sbx_hazards *hazards, bool is_context)
{
	add_each(covers, &hazards->linked_files, SBX_MOUNT_READ_ONLY,
	         "hard-linked to somewhere else");
	/* A write through mmap would leave the bit on the new content. */
	add_each(covers, &hazards->set_id_files, SBX_MOUNT_READ_ONLY, "setuid or setgid");
	add_each(covers, &hazards->linked_folders, SBX_MOUNT_LAYER,
	         "in a folder whose writes go to a private layer");
	add_each(covers, &hazards->endpoints, SBX_MOUNT_HIDE, "a socket, a FIFO or a device");
	if (!is_context)
		return;
	add_each(covers, &hazards->secrets, SBX_MOUNT_HIDE, "masked as a secret");
	add_git_settings(covers, folder, &hazards->repositories);
}
