#include "deliver.h"

#include "base/path.h"
#include "copy.h"
#include "index.h"

/* Every name on the way is the sandbox's, so all goes through the descriptor of the folder. */
struct lock {
	int folder, file;
	char *name, *lock_name; /* the second is NULL unless the lock is ours */
};

static void lock_release(struct lock *lock)
{
	if (lock->lock_name)
		unlinkat(lock->folder, lock->lock_name, 0);
	sbx_close(&lock->folder);
	sbx_close(&lock->file);
	free(lock->name);
	free(lock->lock_name);
}

static int make_folder_beneath(int root, const char *path)
{
	SBX_AUTO_FREE char *parent = sbx_path_parent(path);
	int folder = sbx_open_beneath(root, path, O_PATH | O_DIRECTORY, 0);

	if (folder >= 0 || errno != ENOENT || !*path)
		return folder;

	SBX_AUTO_FD int above = make_folder_beneath(root, parent);

	if (mkdirat(above, sbx_path_name(path), 0755) < 0)
		return -1;
	return sbx_open_beneath(root, path, O_PATH | O_DIRECTORY, 0);
}

/* A copy has the time and size of its original. */
static bool is_as_copied(const struct lock *lock, const struct intake *intake, const char *path)
{
	SBX_AUTO_FREE char *copy_path = sbx_path_join(intake->scratch, path);
	struct stat now = { 0 }, copy = { 0 };

	return fstatat(lock->folder, lock->name, &now, AT_SYMLINK_NOFOLLOW) ==
	               stat(copy_path, &copy) &&
	       now.st_size == copy.st_size && now.st_mtim.tv_sec == copy.st_mtim.tv_sec &&
	       now.st_mtim.tv_nsec == copy.st_mtim.tv_nsec;
}

static bool lock_take(struct lock *lock, const struct intake *intake, const char *path)
{
	SBX_AUTO_FREE char *parent = sbx_path_parent(path);
	SBX_AUTO_FREE char *lock_name = sbx_format("%s.lock", sbx_path_name(path));

	lock->name = sbx_strdup(sbx_path_name(path));
	lock->folder = make_folder_beneath(intake->private, parent);
	lock->file = sbx_open_beneath(lock->folder, lock_name, O_WRONLY | O_CREAT | O_EXCL, 0644);
	if (lock->file < 0)
		return false;
	lock->lock_name = SBX_TAKE(lock_name);
	return is_as_copied(lock, intake, path);
}

static bool lock_commit(struct lock *lock)
{
	if (renameat(lock->folder, lock->lock_name, lock->folder, lock->name) < 0)
		return false;
	sbx_free_at(&lock->lock_name);
	return true;
}

static bool deliver_ref(const struct intake *intake, const struct change *change)
{
	SBX_AUTO(lock) lock = { .folder = -1, .file = -1 };

	if (!lock_take(&lock, intake, change->key))
		return false;
	if (!change->to)
		return unlinkat(lock.folder, lock.name, 0) == 0 || errno == ENOENT;
	return dprintf(lock.file, "%s\n", change->to) > 0 && lock_commit(&lock);
}

/* Rewrites packed-refs without the refs that are deleted, if there are any. */
static bool drop_packed(struct lock *packed, const struct intake *intake,
                        const struct changes *made)
{
	SBX_AUTO(state) deleted = { 0 };
	SBX_AUTO(sbx_buffer) text = { 0 };

	SBX_EACH(change, made)
		if (change->part == PART_REF && !change->to)
			state_add(&deleted, PART_REF, change->key, "");
	if (deleted.entries.count == 0)
		return true;
	state_sort(&deleted);
	SBX_EACH(entry, &intake->theirs.entries)
		if (entry->part == PART_REF && !symbolic_target(entry->value) &&
		    !sbx_after(entry->key, RESCUED) && !state_get(&deleted, PART_REF, entry->key))
			sbx_buffer_addf(&text, "%s %s\n", entry->value, entry->key);
	return sbx_write_all(packed->file, text.data, text.length) == 0 && lock_commit(packed);
}

static int draft_index(struct lock *lock, const struct repo *repo, const struct intake *intake,
                       const struct changes *changes, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_path_join(intake->scratch, "index");
	SBX_AUTO(mapping) index = { 0 };
	struct stat status;

	if (index_edit(repo, &intake->git, changes, err) < 0 || mapping_open(&index, path, err) < 0)
		return -1;
	if (sbx_write_all(lock->file, index.bytes.data, index.bytes.length) < 0 ||
	    stat(path, &status) < 0 ||
	    futimens(lock->file, (struct timespec[]){ status.st_mtim, status.st_mtim }) < 0)
		return sbx_fail_errno(err, "write the sandbox's index");
	return 0;
}

/* The index is held throughout: a commit between a branch and its index would revert the user's. */
int deliver(const struct repo *repo, const struct intake *intake, const struct changes *changes,
            struct changes *made, struct sbx_error *err)
{
	SBX_AUTO(lock) index = { .folder = -1, .file = -1 };
	SBX_AUTO(lock) packed = { .folder = -1, .file = -1 };
	bool indexed = changes_touch(changes, PART_INDEX);

	if (changes->count == 0 || !lock_take(&index, intake, "index") ||
	    !lock_take(&packed, intake, "packed-refs"))
		return 0;
	if (indexed && draft_index(&index, repo, intake, changes, err) < 0)
		return -1;
	SBX_EACH(change, changes)
		if (change->part == PART_INDEX || deliver_ref(intake, change))
			changes_add(made, change->part, change->key, change->from, change->to);
	if (!drop_packed(&packed, intake, made) || (indexed && !lock_commit(&index)))
		return sbx_fail_errno(err, "write to the sandbox's git directory");
	return 0;
}
