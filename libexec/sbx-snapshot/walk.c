/* Finds every name in the project and its stamp. It reads no file and follows no link. */
#include "scan.h"

#include "base/path.h"
#include "store/access.h"

#include <dirent.h>
#include <stdatomic.h>
#include <sys/sysmacros.h>

/* A deeper folder is sealed, so that every path can still be opened, and mounted over. */
#define MAX_DEPTH 128
#define MAX_PATH_BYTES 3000
/* What an entry of a tree takes beside its name, at most. */
#define ENTRY_BYTES (SBX_ID_BYTES + 12)
#define SOLO_MAX_NAMES 500
/* Threads share a folder of many names, so many at a time. */
#define BATCH_NAMES ((size_t)1024)
#define SECOND_NS 1000000000

static int64_t nanoseconds(struct statx_timestamp time)
{
	return (int64_t)((uint64_t)time.tv_sec * SECOND_NS + time.tv_nsec);
}

int take_stamp(int folder, const char *name, struct stamp *stamp)
{
	struct statx status;

	if (statx(folder, name, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT | (*name ? 0 : AT_EMPTY_PATH),
	          STATX_BASIC_STATS | STATX_BTIME, &status) < 0)
		return -1;
	*stamp = (struct stamp){
		.device = makedev(status.stx_dev_major, status.stx_dev_minor),
		.inode = status.stx_ino,
		.bytes = status.stx_size,
		.born_ns = status.stx_mask & STATX_BTIME ? nanoseconds(status.stx_btime) : 0,
		.modified_ns = nanoseconds(status.stx_mtime),
		.changed_ns = nanoseconds(status.stx_ctime),
		.mode = status.stx_mode,
		.links = status.stx_nlink,
	};
	return 0;
}

/* A time with no fraction may come from a file system that counts in steps of two seconds. */
bool is_racy(const struct scan *scan, const struct stamp *stamp)
{
	int64_t step_ns = stamp->changed_ns % SECOND_NS ? 0 : 2 * (int64_t)SECOND_NS;

	return stamp->changed_ns >= scan->began_ns - step_ns;
}

static bool is_as_known(const struct node *node)
{
	return node->known && !(node->known->facts.flags & (NODE_RACY | NODE_SEALED | NODE_GONE)) &&
	       memcmp(&node->facts.stamp, &node->known->facts.stamp, sizeof(struct stamp)) == 0;
}

static void recall(struct scan *scan, struct node *node)
{
	if (is_as_known(node)) {
		node->facts = node->known->facts;
		return;
	}
	scan->changed = true;
	if (node->known)
		node->facts.flags = node->known->facts.flags & NODE_SOURCE;
	if (is_racy(scan, &node->facts.stamp))
		node->facts.flags |= NODE_RACY;
}

static void list_from_cache(const struct cache *cache, struct node *folder)
{
	folder->count = folder->known->count;
	folder->items = &cache->nodes[folder->known->first];
	for (size_t i = 0; i < folder->count; i++) {
		const struct cached *known = &cache->records[folder->known->first + i];

		folder->items[i] =
			(struct node){ .name = cache->names + known->name, .known = known };
	}
}

static ssize_t read_names(int fd, bool is_top, struct sbx_buffer *names)
{
	_Alignas(struct dirent64) char entries[32 * SBX_KIB];
	ssize_t length, count = 0;

	while ((length = getdents64(fd, entries, sizeof(entries))) > 0) {
		for (ssize_t offset = 0; offset < length;) {
			const struct dirent64 *entry = (const void *)(entries + offset);

			offset += entry->d_reclen;
			if (!sbx_path_is_plain(entry->d_name) ||
			    (is_top && sbx_equal(entry->d_name, ".git")))
				continue;
			sbx_buffer_add(names, entry->d_name, strlen(entry->d_name) + 1);
			count++;
		}
		/* The store would take a larger tree, but never give it back. */
		if (names->length + (size_t)count * ENTRY_BYTES > SBX_OBJECT_MAX_BYTES) {
			errno = EFBIG;
			return -1;
		}
	}
	return length < 0 ? -1 : count;
}

static int compare_nodes(const void *a, const void *b)
{
	return strcmp(((const struct node *)a)->name, ((const struct node *)b)->name);
}

static void pair_with_cache(const struct cache *cache, struct node *folder)
{
	const struct cached *next = &cache->records[folder->known->first];
	const struct cached *end = next + folder->known->count;

	SBX_EACH(child, folder) {
		while (next < end && strcmp(cache->names + next->name, child->name) < 0)
			next++;
		if (next < end && sbx_equal(cache->names + next->name, child->name))
			child->known = next;
	}
}

static int list_from_disk(const struct cache *cache, int fd, struct node *folder)
{
	SBX_AUTO(sbx_buffer) names = { 0 };
	ssize_t count = read_names(fd, !folder->parent, &names);

	if (count < 0)
		return -1;

	const char *name = folder->names = sbx_buffer_take(&names);

	folder->count = count;
	folder->items = sbx_alloc((count + 1) * sizeof(*folder));
	for (ssize_t i = 0; i < count; i++, name += strlen(name) + 1)
		folder->items[i].name = name;
	SBX_SORT(folder, compare_nodes);
	if (folder->known)
		pair_with_cache(cache, folder);
	return 0;
}

struct stamping {
	struct scan *scan;
	struct node *folder;
	int fd;
	_Atomic size_t next;
	_Atomic int failure; /* an errno value */
};

/* A name that has gone is left without a parent. */
static void stamp_child(struct stamping *stamping, struct node *child)
{
	if (take_stamp(stamping->fd, child->name, &child->facts.stamp) < 0) {
		if (errno != ENOENT)
			stamping->failure = errno;
		stamping->scan->changed = true;
		return;
	}
	child->parent = stamping->folder;
	recall(stamping->scan, child);
	if (!within_covers(stamping->scan, child))
		child->facts.flags |= NODE_SEARCHED;
}

static void *stamp_batches(void *context)
{
	struct stamping *stamping = context;
	size_t first, count = stamping->folder->count;

	while ((first = atomic_fetch_add(&stamping->next, BATCH_NAMES)) < count)
		for (size_t i = first;
		     i < SBX_MIN(first + BATCH_NAMES, count) && !stamping->failure; i++)
			stamp_child(stamping, &stamping->folder->items[i]);
	return NULL;
}

static int stamp_children(struct scan *scan, int fd, struct node *folder)
{
	struct stamping stamping = { scan, folder, fd };
	size_t kept = 0;

	if (folder->count > 4 * BATCH_NAMES)
		crew_run(stamp_batches, &stamping, 0);
	else
		stamp_batches(&stamping);
	/* A name that is removed while the folder is read can come up twice. */
	SBX_EACH(child, folder)
		if (child->parent &&
		    !(kept && sbx_equal(child->name, folder->items[kept - 1].name)))
			folder->items[kept++] = *child;
	folder->count = kept;
	errno = stamping.failure;
	return errno ? -1 : 0;
}

/* The folder's stamp is older than its watch, so it cannot speak for the names in it. */
static int read_watched_folder(struct scan *scan, int fd, struct node *folder)
{
	SBX_AUTO(node) old = { .items = SBX_TAKE(folder->items),
		               .count = folder->count,
		               .names = SBX_TAKE(folder->names) };

	folder->count = 0;
	watches_add(scan->watches, folder, fd);
	if (list_from_disk(&scan->cache, fd, folder) < 0 || stamp_children(scan, fd, folder) < 0)
		return -1;
	if (!folder->known)
		again_inherit(scan->watches, folder, &old);
	folder->known = NULL;
	return 0;
}

static int read_folder(struct scan *scan, struct node *folder, const char *path)
{
	SBX_AUTO_FD int fd = sbx_open_beneath(scan->project, path, O_RDONLY | O_DIRECTORY, 0);

	if (fd < 0)
		return -1;
	if (scan->watches)
		return read_watched_folder(scan, fd, folder);
	node_release(folder);
	/* No name comes or goes without changing the folder's stamp. */
	if (is_as_known(folder))
		list_from_cache(&scan->cache, folder);
	else if (list_from_disk(&scan->cache, fd, folder) < 0)
		return -1;
	return stamp_children(scan, fd, folder);
}

static bool is_too_deep(const struct node *folder, const char *path)
{
	size_t depth = 0;

	for (; folder->parent; folder = folder->parent)
		depth++;
	return depth > MAX_DEPTH || strlen(path) > MAX_PATH_BYTES;
}

static int read_or_seal(struct scan *scan, struct node *folder, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = node_path(folder);

	folder->is_stale = true;
	node_unsettle(folder);
	folder->facts.flags &= ~(NODE_SEALED | NODE_GONE | NODE_TOO_DEEP);
	errno = EFBIG; /* stands for each of our limits */

	int result = is_too_deep(folder, path) ? -1 : read_folder(scan, folder, path);

	if (result < 0 && errno == EACCES) {
		if (mode_loosen(scan, folder, S_IRUSR | S_IXUSR, err) < 0)
			return -1;
		result = read_folder(scan, folder, path);
	}
	if (result == 0)
		return 0;

	int cause = errno;
	bool gone = cause == ENOENT || cause == ENOTDIR || cause == ELOOP;

	if (!folder->parent || sbx_is_machine_fault(cause))
		return sbx_fail_errno(err, "list %s/%s", scan->request->project, path);
	node_release(folder);
	folder->known = NULL;
	folder->watch = 0;
	folder->facts.flags |= cause == EFBIG ? NODE_TOO_DEEP : 0;
	folder->facts.flags |= gone ? NODE_GONE : NODE_SEALED;
	scan->changed = true;
	return 0;
}

static ssize_t visit(void *context, struct node *folder, struct sbx_error *err)
{
	struct scan *scan = context;

	if ((folder->parent && !within_reaches(scan, folder)) ||
	    (scan->watches && watches_vouch_for(scan->watches, folder)))
		return 0;
	return read_or_seal(scan, folder, err) < 0 ? -1 : (ssize_t)folder->count;
}

void begin_walk(struct scan *scan)
{
	struct timespec now;

	/* The clock that the kernel stamps files with: no later change is given an earlier time. */
	clock_gettime(CLOCK_REALTIME_COARSE, &now);
	scan->began_ns = (int64_t)now.tv_sec * SECOND_NS + now.tv_nsec;
}

int walk_project(struct scan *scan, struct sbx_error *err)
{
	begin_walk(scan);
	if (!scan->root.name)
		scan->root = (struct node){ .name = "", .known = scan->cache.records };
	if (take_stamp(scan->project, "", &scan->root.facts.stamp) < 0)
		return sbx_fail_errno(err, "read %s", scan->request->project);
	recall(scan, &scan->root);
	return crew_descend(&(struct descent){ visit, scan, SOLO_MAX_NAMES }, &scan->root, err);
}
