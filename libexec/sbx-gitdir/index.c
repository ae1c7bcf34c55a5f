#include "index.h"

#include "base/path.h"
#include "copy.h"

#include <poll.h>

#define LOCK "index.lock"
#define DRAFT "index.sandbox"

/* An editor holds the lock for a moment whenever it refreshes its view. */
#define LOCK_TRIES 100
#define LOCK_PAUSE_MS 20

static void add_record(struct sbx_buffer *records, const char *fields, const char *path)
{
	sbx_buffer_addf(records, "%s%s%s", fields, *fields ? "\t" : "", path);
	sbx_buffer_add(records, "", 1);
}

/* Whether only the tag turns to S, in which case the entry can keep what it knows of the file. */
static bool only_skips(const struct change *change)
{
	return change->from && change->to && *change->to == 'S' &&
	       value_same(PART_INDEX, change->from, change->to);
}

static void list_records(const struct repo *repo, const struct changes *changes,
                         struct sbx_buffer *records, struct sbx_buffer *skipped)
{
	SBX_AUTO_FREE char *removal = sbx_format("0 %.*s", repo->sha256 ? 64 : 40, NO_OBJECT);
	SBX_AUTO(sbx_buffer) additions = { 0 };

	SBX_EACH(change, changes) {
		SBX_AUTO(sbx_strings) stages = { 0 };

		if (change->part != PART_INDEX)
			continue;
		if (change->to && *change->to == 'S')
			add_record(skipped, "", change->key);
		if (only_skips(change))
			continue;
		add_record(records, removal, change->key);
		sbx_strings_split(&stages, change->to, '\n');
		SBX_EACH(stage, &stages)
			add_record(&additions, *stage + 2, change->key);
	}
	if (additions.length)
		sbx_buffer_add(records, additions.data, additions.length);
}

int index_edit(const struct repo *repo, const struct sbx_git *git, const struct changes *changes,
               struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_path_join(git->gitdir, "index");
	SBX_AUTO(sbx_buffer) records = { 0 };
	SBX_AUTO(sbx_buffer) skipped = { 0 };
	struct sbx_git strict = *git;
	struct stat old;
	bool existed = stat(path, &old) == 0;

	/* Git only warns of a path such as .git/config. */
	strict.no_warnings = true;
	list_records(repo, changes, &records, &skipped);
	if (records.length &&
	    SBX_GIT(&strict, &records, NULL, err, "update-index", "-z", "--index-info") < 0)
		return -1;
	if (skipped.length && SBX_GIT(git, &skipped, NULL, err, "update-index", "-z",
	                              "--skip-worktree", "--stdin") < 0)
		return -1;
	/* Git rereads a file that is no older than the index; a new time would hide an edit. */
	if (existed &&
	    utimensat(AT_FDCWD, path, (struct timespec[]){ old.st_mtim, old.st_mtim }, 0))
		return sbx_fail_errno(err, "set the time of %s", path);
	return 0;
}

char *index_borrow(const struct repo *repo, const char *folder, struct sbx_git *git,
                   struct sbx_error *err)
{
	SBX_AUTO_FREE char *scratch = repo_make_scratch(repo, git, err);
	SBX_AUTO_FD int from = open(folder, O_PATH | O_CLOEXEC);

	return scratch && copy_index(from, scratch, err) >= 0 ? SBX_TAKE(scratch) : NULL;
}

int index_draft(const struct repo *repo, const char *folder, const struct changes *changes,
                const char *draft, struct sbx_error *err)
{
	struct sbx_git git;
	SBX_AUTO_FREE char *scratch = index_borrow(repo, folder, &git, err);

	if (!scratch || index_edit(repo, &git, changes, err) < 0)
		return -1;

	SBX_AUTO_FD int edited = open(scratch, O_PATH | O_CLOEXEC);
	int copied = copy_file(edited, "index", "", draft, SIZE_MAX, err);

	return copied == 0 ? sbx_fail(err, "git", "git wrote no index") : copied;
}

/* The lock is a hard link to the draft, which is how we know one of ours. */
static void drop_stale_lock(int folder)
{
	struct stat held, draft;

	if (fstatat(folder, DRAFT, &draft, AT_SYMLINK_NOFOLLOW) < 0)
		return;
	if (fstatat(folder, LOCK, &held, AT_SYMLINK_NOFOLLOW) == 0 && held.st_ino == draft.st_ino)
		unlinkat(folder, LOCK, 0);
	unlinkat(folder, DRAFT, 0);
}

int index_lock_take(struct index_lock *lock, const struct repo *repo, struct sbx_error *err)
{
	SBX_AUTO_FD int folder = open(repo->gitdir, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (folder < 0)
		return sbx_fail_errno(err, "open %s", repo->gitdir);
	if (site_check_in_place(repo->site, err) < 0)
		return -1;
	lock->folder = sbx_take_fd(&folder);
	drop_stale_lock(lock->folder);

	SBX_AUTO_FD int draft = openat(lock->folder, DRAFT, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);

	if (draft < 0)
		return sbx_fail_errno(err, "create %s/" DRAFT, repo->gitdir);
	for (int try = 0; try < LOCK_TRIES; try++) {
		lock->held = linkat(lock->folder, DRAFT, lock->folder, LOCK, 0) == 0;
		if (lock->held)
			return 0;
		if (errno != EEXIST)
			return sbx_fail_errno(err, "create %s/" LOCK, repo->gitdir);
		poll(NULL, 0, LOCK_PAUSE_MS);
	}
	sbx_fail(err, "busy", "%s/" LOCK " exists", repo->gitdir);
	return sbx_hint(err, SBX_GIT_LOCK_HINT);
}

int index_lock_draft(struct index_lock *lock, const struct repo *repo,
                     const struct changes *changes, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_format("/proc/self/fd/%d", lock->folder);
	SBX_AUTO_FREE char *path = sbx_path_join(folder, DRAFT);
	SBX_AUTO_FD int draft = open(path, O_RDONLY | O_CLOEXEC);
	struct stat old;

	if (index_draft(repo, folder, changes, path, err) < 0)
		return -1;
	if ((fstatat(lock->folder, "index", &old, 0) == 0 && fchmod(draft, old.st_mode) < 0) ||
	    fsync(draft) < 0)
		return sbx_fail_errno(err, "write %s/" DRAFT, repo->gitdir);
	return 0;
}

int index_lock_commit(struct index_lock *lock, const struct repo *repo, struct sbx_error *err)
{
	if (renameat(lock->folder, LOCK, lock->folder, "index") < 0)
		return sbx_fail_errno(err, "replace %s/index", repo->gitdir);
	lock->held = false;
	return 0;
}

void index_lock_release(struct index_lock *lock)
{
	if (lock->held)
		unlinkat(lock->folder, LOCK, 0);
	if (lock->folder >= 0)
		unlinkat(lock->folder, DRAFT, 0);
	sbx_close(&lock->folder);
}
