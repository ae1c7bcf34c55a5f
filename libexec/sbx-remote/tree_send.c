/* The sender's side of tree.h. The sandbox may be changing the trees meanwhile. */
#include "tree.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/path.h"
#include "stage/progress.h"

#include <limits.h>
#include <time.h>

#define STAMPS_FORMAT 1
#define STAMPS_MAX_BYTES (1024 * SBX_MIB)
#define UNSENT_MAX_BYTES (4 * CHUNK_BYTES)

struct stamps {
	SBX_LIST(uint64_t);
};

struct walk {
	struct link *link; /* NULL to take stamps alone */
	struct stamps known, seen;
	struct timespec began; /* what changed since may change again, with the same time */
	bool has_waited;
	size_t sent_count, unknown_count;
	int64_t seen_bytes;
};

struct node {
	struct node *parent;
	uint32_t part, depth;
	const char *name, *path;
	struct stat status;
	bool announced;
};

void trees_release(struct trees *trees)
{
	SBX_EACH(part, trees)
		free(part->path);
	free(trees->items);
	free(trees->stamps);
}

int opened_open(struct opened *opened, int at, const char *name)
{
	SBX_AUTO_FD int held = openat(at, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	SBX_AUTO_FREE char *path = sbx_format("/proc/self/fd/%d", held);

	*opened = (struct opened){ .fd = -1 };
	if (held < 0 || fstat(held, &opened->status) < 0)
		return -1;

	mode_t mode = opened->status.st_mode, needed = S_IRUSR | (S_ISDIR(mode) ? S_IXUSR : 0);

	errno = ENOENT;
	if (!S_ISDIR(mode) && !S_ISREG(mode))
		return -1;
	opened->is_forced = (mode & needed) != needed && chmod(path, mode | needed) == 0;
	opened->fd = open(path, O_RDONLY | O_CLOEXEC);
	return opened->fd < 0 ? -1 : 0;
}

void opened_release(struct opened *opened)
{
	if (opened->is_forced)
		fchmod(opened->fd, opened->status.st_mode);
	sbx_close(&opened->fd);
}

static void walk_release(struct walk *walk)
{
	free(walk->known.items);
	free(walk->seen.items);
}

static int by_value(const void *a, const void *b)
{
	uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;

	return (first > second) - (first < second);
}

/* Without the file, or with one of another format, everything is sent. */
static void load_stamps(const char *path, struct stamps *stamps)
{
	SBX_AUTO(sbx_buffer) file = { 0 };
	struct sbx_error ignored;

	if (sbx_file_read(AT_FDCWD, path, STAMPS_MAX_BYTES, &file, &ignored) < 0 || !file.length ||
	    *file.data != STAMPS_FORMAT)
		return;
	for (size_t at = 1; at + sizeof(uint64_t) <= file.length; at += sizeof(uint64_t))
		memcpy(SBX_PUSH(stamps), file.data + at, sizeof(uint64_t));
}

static int save_stamps(const char *path, struct stamps *stamps, enum sbx_durability durability,
                       struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) file = { 0 };

	sbx_buffer_add(&file, &(char){ STAMPS_FORMAT }, 1);
	if (stamps->count) {
		SBX_SORT(stamps, by_value);
		sbx_buffer_add(&file, stamps->items, stamps->count * sizeof(uint64_t));
	}
	return sbx_file_replace(AT_FDCWD, path, file.data, file.length, 0600, durability, err);
}

static bool is_known(const struct walk *walk, uint64_t stamp)
{
	return SBX_SEARCH(&walk->known, &stamp, by_value);
}

static bool is_before(struct timespec first, struct timespec second)
{
	return first.tv_sec < second.tv_sec ||
	       (first.tv_sec == second.tv_sec && first.tv_nsec < second.tv_nsec);
}

/*
 * A file's times are coarse, so a walk waits once until they can tell what follows from a change
 * that is fresh. Returns true if it has waited.
 */
static bool await_tick(struct walk *walk, struct timespec changed)
{
	struct timespec now;

	if (walk->has_waited || is_before(changed, walk->began))
		return false;
	clock_gettime(CLOCK_REALTIME, &now);
	while (clock_gettime(CLOCK_REALTIME_COARSE, &walk->began) == 0 &&
	       !is_before(now, walk->began))
		usleep(1000);
	return walk->has_waited = true;
}

/* Returns true if the entry is to be sent. */
static bool take_stamp(struct walk *walk, const struct node *node)
{
	const struct stat *status = &node->status;
	const struct timespec changed = status->st_ctim;
	const uint64_t facts[] = { status->st_ino, status->st_mode, status->st_size, changed.tv_sec,
		                   changed.tv_nsec };
	uint8_t digest[SBX_DIGEST_BYTES];
	uint64_t stamp;

	sbx_digest(node->path, facts, sizeof(facts), digest);
	memcpy(&stamp, digest, sizeof(stamp));
	if (is_before(changed, walk->began))
		*SBX_PUSH(&walk->seen) = stamp;
	if (is_known(walk, stamp))
		return false;
	walk->unknown_count++;
	return walk->link;
}

/* A folder that is unchanged is named only if something below it is sent. */
static void announce(struct walk *walk, struct node *node)
{
	const struct stat *status = &node->status;
	struct entry entry = { status->st_mode, status->st_mtim.tv_sec, status->st_mtim.tv_nsec };
	SBX_AUTO(sbx_buffer) bytes = { 0 };

	if (node->parent && !node->parent->announced)
		announce(walk, node->parent);
	sbx_buffer_add(&bytes, &entry, sizeof(entry));
	sbx_buffer_add_text(&bytes, node->name);
	link_put(walk->link, FRAME_ENTRY, node->part, bytes.data, bytes.length);
	node->announced = true;
	sbx_progress("sending files", ++walk->sent_count, 0);
}

static int send_bytes(struct walk *walk, const void *bytes, size_t length, struct sbx_error *err)
{
	link_put(walk->link, FRAME_BYTES, 0, bytes, length);
	return walk->link->unsent.length > UNSENT_MAX_BYTES ? link_flush(walk->link, err) : 0;
}

/* What has gone or become something else has changed its folder too, so the next walk sees it. */
static int fail_unless_gone(const struct node *node, struct sbx_error *err)
{
	return errno == ENOENT ? 0 : sbx_fail_errno(err, "read %s", node->path);
}

static int send_file(struct walk *walk, int at, struct node *node, struct sbx_error *err)
{
	SBX_AUTO(opened) file = { .fd = -1 };
	static char chunk[CHUNK_BYTES];
	ssize_t length = 0;

	if (opened_open(&file, at, node->name) < 0)
		return fail_unless_gone(node, err);
	if (!S_ISREG(file.status.st_mode))
		return 0;
	announce(walk, node);
	for (off_t left = file.status.st_size; left > 0; left -= length) {
		if ((length = read(file.fd, chunk, sizeof(chunk))) <= 0)
			return length < 0 ? sbx_fail_errno(err, "read %s", node->path) : 0;
		if (send_bytes(walk, chunk, length, err) < 0)
			return -1;
	}
	return 0;
}

static int send_link(struct walk *walk, int at, struct node *node, struct sbx_error *err)
{
	static char text[PATH_MAX];
	ssize_t length = readlinkat(at, node->name, text, sizeof(text));

	if (length < 0)
		return errno == EINVAL ? 0 : fail_unless_gone(node, err);
	announce(walk, node);
	return send_bytes(walk, text, length, err);
}

static void send_names(struct walk *walk, struct node *node, const struct sbx_strings *names)
{
	SBX_AUTO(sbx_buffer) all = { 0 };

	announce(walk, node);
	SBX_EACH(name, names)
		sbx_buffer_add(&all, *name, strlen(*name) + 1);
	link_put(walk->link, FRAME_NAMES, 0, all.data, all.length);
}

static int visit(struct walk *walk, int at, struct node *node, struct sbx_error *err);

static int visit_folder(struct walk *walk, int at, struct node *node, bool changed,
                        struct sbx_error *err)
{
	SBX_AUTO(opened) folder = { .fd = -1 };
	SBX_AUTO(sbx_strings) names = { 0 };

	if (opened_open(&folder, at, node->name) < 0)
		return fail_unless_gone(node, err);
	if (!S_ISDIR(folder.status.st_mode))
		return 0;
	if (node->depth < TREE_MAX_DEPTH && sbx_folder_list(folder.fd, ".", &names, err) < 0)
		return -1;
	if (changed)
		send_names(walk, node, &names);
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *path = sbx_path_join(node->path, *name);
		struct node child = { node, .depth = node->depth + 1, .name = *name, .path = path };

		if (visit(walk, folder.fd, &child, err) < 0)
			return -1;
	}
	return 0;
}

/* Sockets, FIFOs and devices stay where they are. */
static int visit(struct walk *walk, int at, struct node *node, struct sbx_error *err)
{
	if (fstatat(at, node->name, &node->status, AT_SYMLINK_NOFOLLOW) < 0)
		return fail_unless_gone(node, err);
	if (await_tick(walk, node->status.st_ctim))
		return visit(walk, at, node, err);

	mode_t mode = node->status.st_mode;
	bool changed = take_stamp(walk, node);
	int result = 0;

	walk->seen_bytes += S_ISREG(mode) ? node->status.st_size : 0;
	if (S_ISDIR(mode))
		result = visit_folder(walk, at, node, changed, err);
	else if (changed && (S_ISREG(mode) || S_ISLNK(mode)))
		result = (S_ISREG(mode) ? send_file : send_link)(walk, at, node, err);
	if (node->announced && result == 0)
		link_put(walk->link, FRAME_END, 0, NULL, 0);
	return result;
}

static int visit_parts(struct walk *walk, const struct trees *trees, struct sbx_error *err)
{
	walk->seen.count = 0;
	clock_gettime(CLOCK_REALTIME_COARSE, &walk->began);
	SBX_EACH(part, trees) {
		struct node top = { .part = part - trees->items,
			            .name = part->path,
			            .path = part->path };

		if ((part->writable || !trees->homeward) && visit(walk, AT_FDCWD, &top, err) < 0)
			return -1;
	}
	return 0;
}

int trees_stamp(const struct trees *trees, struct sbx_error *err)
{
	SBX_AUTO(walk) walk = { 0 };
	struct trees all = *trees;

	all.homeward = false;
	if (visit_parts(&walk, &all, err) < 0)
		return -1;
	/* On the target, the file also says that the copy is whole, and so holds work. */
	return save_stamps(trees->stamps, &walk.seen,
	                   trees->homeward ? SBX_ATOMIC_ONLY : SBX_DURABLE, err);
}

int64_t trees_measure(const struct trees *trees, struct sbx_error *err)
{
	SBX_AUTO(walk) walk = { 0 };

	return visit_parts(&walk, trees, err) < 0 ? -1 : walk.seen_bytes;
}

/* The receiver is about to lose what is gone here. That holds even if the transfer is cut short. */
static int forget_stale(struct walk *walk, const struct trees *trees, struct sbx_error *err)
{
	size_t kept = 0;

	if (visit_parts(walk, trees, err) < 0)
		return -1;
	SBX_EACH(stamp, &walk->seen)
		if (is_known(walk, *stamp))
			walk->seen.items[kept++] = *stamp;
	walk->seen.count = kept;
	return kept == walk->known.count
	               ? 0
	               : save_stamps(trees->stamps, &walk->seen, SBX_DURABLE, err);
}

int trees_send(const struct trees *trees, struct link *link, struct sbx_error *err)
{
	SBX_AUTO(walk) walk = { 0 };
	struct frame frame = { FRAME_PING };

	load_stamps(trees->stamps, &walk.known);
	if (walk.known.count && forget_stale(&walk, trees, err) < 0)
		return -1;
	walk.link = link;
	if ((!walk.known.count || walk.unknown_count) && visit_parts(&walk, trees, err) < 0)
		return -1;
	link_put(link, FRAME_END, 0, NULL, 0);
	/* What a tunnel sent before it knew of the stop comes first. */
	while (frame.kind != FRAME_END)
		if (link_receive(link, &frame, err) < 0)
			return -1;
	if (!walk.sent_count)
		return 0;
	return save_stamps(trees->stamps, &walk.seen, SBX_ATOMIC_ONLY, err) < 0 ? -1 : 1;
}
