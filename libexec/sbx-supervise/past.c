/*
 * Some file systems show their snapshots in a folder that opens by name, listed or not. It has what
 * the covers hide, and on a file server every folder has one.
 */
#include "supervisor.h"

#include "base/path.h"

#include <linux/magic.h>
#include <sys/vfs.h>

static bool is_served(const char *folder)
{
	static const uint32_t types[] = { NFS_SUPER_MAGIC, CEPH_SUPER_MAGIC, CIFS_SUPER_MAGIC,
		                          SMB2_SUPER_MAGIC, FUSE_SUPER_MAGIC };
	struct statfs system;

	if (statfs(folder, &system) < 0)
		return true;
	for (size_t i = 0; i < SBX_COUNT(types); i++)
		if ((uint32_t)system.f_type == types[i])
			return true;
	return false;
}

/* On a local disk, a folder with a file server's name for it is the user's own. */
static void find_snapshots(const char *folder, struct sbx_strings *found)
{
	static const char *const names[] = { ".zfs", ".snapshot", ".snap" };

	for (size_t i = 0; i < SBX_COUNT(names); i++) {
		SBX_AUTO_FREE char *path = sbx_path_join(folder, names[i]);
		struct stat status;

		if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
		    (sbx_equal(names[i], ".zfs") || is_served(folder)))
			sbx_strings_add(found, path);
	}
}

/* Adds `path` and the folders above it, as far as they are the host's. */
static void add_way(const char *path, const struct sbx_strings *shared, struct sbx_strings *folders)
{
	SBX_AUTO_FREE char *folder = sbx_strdup(path);

	for (; folder[1] && sbx_path_holder(shared, folder);
	     sbx_replace(&folder, sbx_path_parent(folder)))
		sbx_strings_add(folders, folder);
}

/* A secret that was deleted has no cover, so the project and its like are looked at in any case. */
static void list_folders(const char *project, const struct sbx_view *view,
                         const struct sbx_strings *secrets, const struct sbx_mounts *mounts,
                         struct sbx_strings *folders)
{
	SBX_AUTO(sbx_strings) shared = { 0 };

	sbx_strings_add(&shared, project);
	SBX_EACH(mount, mounts)
		if (shows_host(mount))
			sbx_strings_add(&shared, mount->target);
	add_way(project, &shared, folders);
	SBX_EACH(folder, &view->context)
		add_way(*folder, &shared, folders);
	SBX_EACH(secret, secrets) {
		SBX_AUTO_FREE char *path = sbx_path_join(project, *secret);

		add_way(path, &shared, folders);
	}
	SBX_EACH(mount, mounts) {
		SBX_AUTO_FREE char *parent = sbx_path_parent(mount->target);

		if (mount->kind == SBX_MOUNT_HIDE || mount->kind == SBX_MOUNT_TEXT)
			add_way(parent, &shared, folders);
	}
	sbx_strings_sort_unique(folders);
}

void cover_past(const char *project, const struct sbx_view *view, const struct sbx_strings *secrets,
                struct sbx_mounts *mounts)
{
	SBX_AUTO(sbx_strings) folders = { 0 };
	SBX_AUTO(sbx_strings) found = { 0 };
	size_t kept = 0;

	list_folders(project, view, secrets, mounts, &folders);
	SBX_EACH(folder, &folders)
		find_snapshots(*folder, &found);
	/* One that is listed was walked, and what was found in it has no place any more. */
	SBX_EACH(mount, mounts)
		if (sbx_path_holder(&found, mount->target))
			sbx_mount_release(mount);
		else
			mounts->items[kept++] = *mount;
	mounts->count = kept;
	SBX_EACH(path, &found)
		sbx_mounts_add(mounts, SBX_MOUNT_HIDE, *path, NULL)->optional = true;
}
