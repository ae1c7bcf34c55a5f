/*
 * A copy of the project, and its snapshot. What the walk of the original knew of each file passes
 * to the copy's own cache, so that no file is hashed again.
 */
#include "scan.h"
#include "verbs.h"

#include "base/sorted.h"
#include "stage/progress.h"
#include "workspace/tokens.h"

#include <limits.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>

#define BLOCK_BYTES 4096
#define SOLO_MAX_NAMES 200
/* The files may have to come from the disk, one by one. */
#define SPARE_THREADS 6

struct copying {
	const struct sbx_copy_request *request;
	struct scan *scan;
	struct sbx_strings masked, visible; /* sorted */
	size_t names;
	uint64_t bytes;
	const struct node *largest; /* of the files */
	int copy;
	_Atomic size_t done;
};

static void copying_release(struct copying *copying)
{
	sbx_strings_release(&copying->masked);
	sbx_strings_release(&copying->visible);
	sbx_close(&copying->copy);
}

/* A secret that is in neither list appeared after they were made. */
static bool is_held_back(const struct copying *copying, const struct node *node)
{
	SBX_AUTO_FREE char *path = node_path(node);

	return is_git_entry(node) || (node->facts.flags & NODE_SEALED) ||
	       sbx_sorted_has(&copying->masked, path) ||
	       ((node->facts.flags & NODE_SECRET) && node_is(node, S_IFREG) &&
	        !sbx_sorted_covers(&copying->visible, path));
}

/* Only a file that is large enough to matter is asked how much of it is holes. */
static uint64_t bytes_taken(const struct copying *copying, const struct node *node)
{
	uint64_t bytes = node->facts.stamp.bytes;
	SBX_AUTO_FREE char *path = bytes > 16 * SBX_MIB ? node_path(node) : NULL;
	struct stat status;

	if (path && fstatat(copying->scan->project, path, &status, AT_SYMLINK_NOFOLLOW) == 0)
		bytes = SBX_MIN(bytes, (uint64_t)status.st_blocks * S_BLKSIZE);
	return bytes + BLOCK_BYTES;
}

/* What is held back stays as an empty file or folder, for its mask to lie on. */
static void plan_below(struct copying *copying, struct node *folder)
{
	copying->names += folder->count;
	SBX_EACH(node, folder) {
		if (is_held_back(copying, node)) {
			node->facts.flags = (node->facts.flags & NODE_GONE) | NODE_SEALED;
			node_release(node);
			continue;
		}
		copying->bytes += bytes_taken(copying, node);
		if (node_is(node, S_IFREG) &&
		    (!copying->largest ||
		     node->facts.stamp.bytes > copying->largest->facts.stamp.bytes))
			copying->largest = node;
		if (node_is(node, S_IFDIR))
			plan_below(copying, node);
	}
}

static bool shares_blocks(const struct copying *copying)
{
	SBX_AUTO_FREE char *path = copying->largest ? node_path(copying->largest) : NULL;
	SBX_AUTO_FD int from =
		path ? sbx_open_beneath(copying->scan->project, path, O_RDONLY, 0) : -1;
	SBX_AUTO_FD int to = openat(copying->copy, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);

	return ioctl(to, FICLONE, from) == 0;
}

static int check_room(const struct copying *copying, struct sbx_error *err)
{
	struct statvfs disk;

	if (fstatvfs(copying->copy, &disk) < 0)
		return sbx_fail_errno(err, "measure the free space for %s", copying->request->copy);

	uint64_t free_bytes = (uint64_t)disk.f_bavail * disk.f_frsize;

	if (!disk.f_blocks || copying->bytes <= free_bytes ||
	    (copying->names * BLOCK_BYTES <= free_bytes && shares_blocks(copying)))
		return 0;
	sbx_fail(err, "no_space", "the copy needs %llu MiB in %s, where %llu MiB are free",
	         (unsigned long long)(copying->bytes / SBX_MIB + 1), copying->request->copy,
	         (unsigned long long)(free_bytes / SBX_MIB));
	return sbx_hint(err, "free some space, or set XDG_STATE_HOME to a larger disk");
}

/*
 * The first call shares the blocks where the file system can; the second crosses file systems.
 * Before Linux 5.19, the first may also copy nothing and report success.
 */
static int copy_range(int from, int to, off_t at, off_t end)
{
	for (ssize_t moved = 1; at < end && moved;) {
		moved = copy_file_range(from, &at, to, NULL, end - at, 0);
		if (moved <= 0 && (moved = sendfile(to, from, &at, end - at)) < 0)
			return -1;
	}
	return 0;
}

static int copy_content(int from, int to, const struct stat *status)
{
	if (status->st_blocks * S_BLKSIZE >= status->st_size)
		return copy_range(from, to, 0, status->st_size);
	for (off_t at = 0, end; (at = lseek(from, at, SEEK_DATA)) >= 0; at = end)
		if ((end = lseek(from, at, SEEK_HOLE)) < 0 || lseek(to, at, SEEK_SET) < 0 ||
		    copy_range(from, to, at, end) < 0)
			return -1;
	return errno == ENXIO ? ftruncate(to, status->st_size) : -1;
}

static bool holds_token(int file)
{
	SBX_AUTO(sbx_buffer) text = { 0 };
	struct sbx_error ignored;

	return lseek(file, 0, SEEK_SET) == 0 &&
	       sbx_buffer_read_all(&text, file, SBX_TOKEN_FILE_MAX_BYTES, &ignored) == 0 &&
	       sbx_text_has_token(text.data, text.length);
}

/* Times are kept, so that nothing that was built looks stale. */
static int fill_file(int from, int to, struct node *node)
{
	struct stamp after;
	struct stat status;

	if (fstat(from, &status) < 0)
		return -1;
	if (S_ISREG(status.st_mode) && copy_content(from, to, &status) < 0)
		return -1;
	if (futimens(to, (struct timespec[]){ status.st_atim, status.st_mtim }) < 0 ||
	    take_stamp(from, "", &after) < 0)
		return -1;
	if (memcmp(&after, &node->facts.stamp, sizeof(after)) != 0) {
		/* It was edited meanwhile, so it may now differ from its commit, or hold a key. */
		if (((node->facts.flags & NODE_SECRET) || holds_token(to)) && ftruncate(to, 0) < 0)
			return -1;
		node->facts.flags |= NODE_RACY;
	}
	return take_stamp(to, "", &node->facts.stamp);
}

static int copy_file(int source, int target, struct node *node)
{
	bool held_back = node->facts.flags & NODE_SEALED;
	SBX_AUTO_FD int from = held_back ? -1 : sbx_open_beneath(source, node->name, O_RDONLY, 0);

	/* What has gone, or what the user cannot read, a live sandbox would not get either. */
	if (from < 0 && !held_back)
		return errno == ENOENT || errno == ELOOP || errno == EACCES ? 0 : -1;

	SBX_AUTO_FD int to = openat(target, node->name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
	                            node->facts.stamp.mode & ACCESSPERMS);

	if (to < 0)
		return -1;
	return held_back ? 0 : fill_file(from, to, node);
}

static int copy_link(int source, int target, const struct node *node)
{
	char text[PATH_MAX] = "";

	if (readlinkat(source, node->name, text, sizeof(text) - 1) < 0)
		return errno == ENOENT || errno == EINVAL ? 0 : -1;
	return symlinkat(text, target, node->name);
}

/* `source` is -1 if the folder has gone since the walk. */
static int copy_node(int source, int target, struct node *node)
{
	if (node_is(node, S_IFDIR))
		return mkdirat(target, node->name, node->facts.stamp.mode | S_IRWXU);
	if (source >= 0 && node_is(node, S_IFREG))
		return copy_file(source, target, node);
	return source >= 0 && node_is(node, S_IFLNK) ? copy_link(source, target, node) : 0;
}

static ssize_t copy_folder(void *context, struct node *folder, struct sbx_error *err)
{
	struct copying *copying = context;

	if (!folder->count)
		return 0;

	SBX_AUTO_FREE char *path = node_path(folder);
	SBX_AUTO_FD int target = sbx_open_beneath(copying->copy, path, O_PATH | O_DIRECTORY, 0);
	SBX_AUTO_FD int source = target < 0 ? -1
	                                    : sbx_open_beneath(copying->scan->project, path,
	                                                       O_PATH | O_DIRECTORY, 0);

	if (target < 0 || (source < 0 && errno != ENOENT && errno != ENOTDIR && errno != ELOOP))
		return sbx_fail_errno(err, "copy %s", path);
	SBX_EACH(node, folder) {
		if (copy_node(source, target, node) < 0)
			return sbx_fail_errno(err, "copy %s%s%s", path, *path ? "/" : "",
			                      node->name);
		sbx_progress("copying files", ++copying->done, copying->names);
	}
	return (ssize_t)folder->count;
}

/* The walk leaves out the project's own .git, which needs something to be mounted on. */
static int make_git_entry(const struct copying *copying, struct sbx_error *err)
{
	struct stat status;

	if (fstatat(copying->scan->project, ".git", &status, AT_SYMLINK_NOFOLLOW) < 0 ||
	    (S_ISDIR(status.st_mode) ? mkdirat(copying->copy, ".git", 0700)
	                             : mknodat(copying->copy, ".git", S_IFREG | 0600, 0)) == 0)
		return 0;
	return sbx_fail_errno(err, "create %s/.git", copying->request->copy);
}

static int copy_tree(struct copying *copying, struct sbx_error *err)
{
	const char *path = copying->request->copy;

	umask(0);
	if (mkdir(path, copying->scan->root.facts.stamp.mode | S_IRWXU) < 0 ||
	    (copying->copy = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
		return sbx_fail_errno(err, "create %s", path);
	plan_below(copying, &copying->scan->root);
	if (check_room(copying, err) < 0 || make_git_entry(copying, err) < 0)
		return -1;
	return crew_descend(
		&(struct descent){ copy_folder, copying, SOLO_MAX_NAMES, SPARE_THREADS },
		&copying->scan->root, err);
}

/* Only a file that was copied has the copy's stamp; anything else is looked at again. */
static void hand_cache_over(struct scan *scan, const char *notes)
{
	begin_walk(scan);
	for (struct node *node = &scan->root; node; node = node_next(node))
		if (is_racy(scan, &node->facts.stamp))
			node->facts.flags |= NODE_RACY;
	scan->store->notes = notes;
	cache_save(scan, &(struct premises){ 0 });
}

static int copy_project(struct workspace *workspace, const struct sbx_copy_request *request,
                        struct sbx_error *err)
{
	SBX_AUTO(sbx_taken) taken = { 0 };
	struct scan scan = { &request->original, workspace->project, &workspace->store };
	SBX_AUTO(copying) copying = { request, &scan, .copy = -1 };

	sbx_strings_add_all(&copying.masked, &request->original.masked);
	sbx_strings_add_all(&copying.visible, &request->original.visible);
	sbx_strings_sort_unique(&copying.masked);
	sbx_strings_sort_unique(&copying.visible);

	int result = scan_project(&scan, &taken, err) < 0 ? -1 : copy_tree(&copying, err);

	if (result == 0)
		hand_cache_over(&scan, request->notes);
	/* Any mode that was loosened is the original's. */
	workspace->store.notes = NULL;
	return scan_end(&scan, result, err);
}

int run_copy(const void *untyped, void *reply, struct sbx_error *err)
{
	const struct sbx_copy_request *request = untyped;
	const struct sbx_take_request *original = &request->original;
	SBX_AUTO(workspace) workspace = { .project = -1 };
	/* All that the copy holds is in the sandbox's sight, so none of it is marked secret. */
	const struct sbx_take_request copy = {
		.project = request->copy,
		.store = original->store,
		.notes = request->notes,
		.holder = original->holder,
		.unmask = { (char *[]){ "**", NULL }, 1 },
	};

	if (!original->store || !original->holder)
		return sbx_fail(err, "bad_value", "original: a copy needs a store and a holder");
	if (sbx_folder_make(request->notes, err) < 0 ||
	    workspace_open(&workspace, original->project, original->store, err) < 0 ||
	    copy_project(&workspace, request, err) < 0)
		return -1;
	workspace_release(&workspace);
	return run_take(&copy, reply, err);
}
