#include "scan.h"

#include "stage/progress.h"
#include "store/access.h"
#include "store/content.h"
#include "workspace/tokens.h"

#include <limits.h>
#include <stdatomic.h>
#include <sys/statvfs.h>

#define FILE_MAX_BYTES (100 * SBX_MIB)
/* To keep what one snapshot adds within bounds, the cap on a file falls, but no lower than this. */
#define FILE_LEAST_CAP_BYTES SBX_MIB
#define NEW_MAX_BYTES (4096 * (uint64_t)SBX_MIB)
#define ENTRY_OVERHEAD_BYTES 256
/* Up to these, one thread does the work, and has the time to compress. */
#define SOLO_MAX_BYTES (4 * SBX_MIB)
#define SOLO_MAX_FILES 1000
/* Less is quickly copied, and then the store needs nothing else. */
#define BORROWING_MIN_BYTES (32 * SBX_MIB)
#define BATCH_FILES 32
#define UNCACHED_MAX_SEARCHED 2000

struct reading {
	struct scan *scan;
	struct crew crew;
	struct nodes files;
	_Atomic size_t next, done;
	bool storing;
};

struct reader {
	struct reading *reading;
	struct sbx_draft *draft; /* NULL if files are only searched */
	struct sbx_buffer piece;
	const struct node *folder;
	int folder_fd;
};

static bool is_in_store(const struct sbx_store *store, const struct node *node)
{
	SBX_AUTO(sbx_buffer) ids = { 0 };
	struct sbx_entry entry = node_entry(node);
	struct sbx_error ignored;

	if (sbx_content_pieces(store, &entry, &ids, &ignored) < 0)
		return false;
	for (size_t at = 0; at < ids.length; at += SBX_ID_BYTES)
		if (!sbx_store_find(store, (void *)(ids.data + at), NULL))
			return false;
	return true;
}

/* History cannot be made again, so a repository's files have no cap of their own. */
static bool is_over_cap(const struct node *node)
{
	if (node->facts.stamp.bytes <= FILE_MAX_BYTES)
		return false;
	for (; node; node = node->parent)
		if (node->facts.marks & SBX_REPOSITORY)
			return false;
	return true;
}

static bool needs_storing(const struct scan *scan, struct node *node, bool trust_stored)
{
	struct facts *facts = &node->facts;

	if (!node_is(node, S_IFREG) && !node_is(node, S_IFLNK))
		return false;
	if (is_over_cap(node) || (facts->flags & NODE_TOO_LARGE))
		facts->marks |= SBX_UNCOVERED;
	if ((facts->marks & SBX_UNCOVERED) ||
	    (!trust_stored && (facts->flags & NODE_STORED) && !is_in_store(scan->store, node)))
		facts->flags &= ~NODE_STORED;
	return !(facts->marks & SBX_UNCOVERED) && !(facts->flags & NODE_STORED);
}

static bool needs_searching(const struct node *node)
{
	return node_is(node, S_IFREG) && node->facts.stamp.bytes <= SBX_TOKEN_FILE_MAX_BYTES &&
	       !(node->facts.flags & (NODE_SEARCHED | NODE_IN_GENERATED));
}

static uint64_t bytes_up_to(const struct nodes *files, uint64_t cap)
{
	uint64_t bytes = 0;

	SBX_EACH(file, files)
		if ((*file)->facts.stamp.bytes <= cap)
			bytes += (*file)->facts.stamp.bytes + ENTRY_OVERHEAD_BYTES;
	return bytes;
}

/* Leaves out the largest files until the others fit, so that none can stop a run's review. */
static int fit_to_disk(const struct scan *scan, struct nodes *files, struct sbx_error *err)
{
	uint64_t cap = NEW_MAX_BYTES;
	struct statvfs disk;
	size_t kept = 0;

	if (fstatvfs(scan->store->folder, &disk) < 0)
		return sbx_fail_errno(err, "measure the free space for %s", scan->store->path);

	uint64_t room = disk.f_blocks ? disk.f_bavail * disk.f_frsize / 10 * 9 : UINT64_MAX;

	while (cap > FILE_LEAST_CAP_BYTES && bytes_up_to(files, cap) > SBX_MIN(room, NEW_MAX_BYTES))
		cap /= 2;
	if (bytes_up_to(files, cap) > room) {
		sbx_fail(err, "no_space",
		         "a snapshot needs %llu MiB in %s, more than is free there",
		         (unsigned long long)(bytes_up_to(files, cap) / SBX_MIB + 1),
		         scan->store->path);
		return sbx_hint(err, "free some space, or set XDG_STATE_HOME to a larger disk");
	}
	SBX_EACH(file, files) {
		if ((*file)->facts.stamp.bytes <= cap) {
			files->items[kept++] = *file;
		} else {
			(*file)->facts.flags |= NODE_TOO_LARGE;
			(*file)->facts.marks |= SBX_UNCOVERED;
		}
	}
	files->count = kept;
	return 0;
}

/* Neighbours in the list mostly share a folder. */
static int folder_of(struct reader *reader, const struct node *node)
{
	if (reader->folder != node->parent || reader->folder_fd < 0) {
		SBX_AUTO_FREE char *path = node_path(node->parent);

		sbx_close(&reader->folder_fd);
		reader->folder = node->parent;
		reader->folder_fd = sbx_open_beneath(reader->reading->scan->project, path,
		                                     O_PATH | O_DIRECTORY, 0);
	}
	return reader->folder_fd;
}

static int give_up_on(struct node *node, struct sbx_error *err)
{
	/* The sandbox might then read, or destroy, what we could neither search nor save. */
	if (sbx_is_machine_fault(errno))
		return sbx_fail_errno(err, "read %s", node->name);
	/* Whatever has the name now, it is not what the walk saw: the next one will find out. */
	node->facts.flags |= errno == ENOENT ? NODE_GONE : NODE_RACY;
	node->facts.marks |= SBX_UNCOVERED;
	return 0;
}

static int read_link(struct reader *reader, int folder, struct node *node, struct sbx_error *err)
{
	char target[PATH_MAX];
	ssize_t length = readlinkat(folder, node->name, target, sizeof(target));

	if (length < 0)
		return give_up_on(node, err);
	node->facts.id = sbx_store_add(reader->reading->scan->store, reader->draft, SBX_OBJECT_BLOB,
	                               target, length);
	node->facts.flags |= NODE_STORED;
	return sbx_store_spill(reader->reading->scan->store, reader->draft, err);
}

static int read_file(struct reader *reader, int folder, struct node *node, struct sbx_error *err)
{
	struct scan *scan = reader->reading->scan;
	SBX_AUTO_FD int file = sbx_open_beneath(folder, node->name, O_RDONLY, 0);
	struct sbx_entry entry = { .name = node->name };
	struct facts *facts = &node->facts;
	struct stat status;

	if (file < 0 && errno == EACCES) {
		if (mode_loosen(scan, node, S_IRUSR, err) < 0)
			return -1;
		file = sbx_open_beneath(folder, node->name, O_RDONLY, 0);
	}
	if (file < 0 || fstat(file, &status) < 0)
		return give_up_on(node, err);
	if (!S_ISREG(status.st_mode) ||
	    (uint64_t)status.st_size > facts->stamp.bytes + FILE_MAX_BYTES) {
		errno = ESTALE;
		return give_up_on(node, err);
	}
	if (sbx_content_add(scan->store, reader->draft, file, status.st_size, &reader->piece,
	                    &entry, err) < 0)
		return -1;
	if (reader->draft) {
		facts->id = entry.id;
		facts->marks = (facts->marks & ~SBX_IN_PIECES) | entry.mode;
		facts->flags |= NODE_STORED;
	}
	if (needs_searching(node))
		facts->flags |= NODE_SEARCHED |
		                (sbx_text_has_token(reader->piece.data, reader->piece.length)
		                         ? NODE_HAS_TOKEN
		                         : 0);
	return 0;
}

static int read_node(struct reader *reader, struct node *node, struct sbx_error *err)
{
	struct reading *reading = reader->reading;
	int folder = folder_of(reader, node);

	sbx_progress(reading->storing ? "saving files for undo" : "searching files for secrets",
	             reading->done++, reading->files.count);
	if (folder < 0)
		return give_up_on(node, err);
	return (node_is(node, S_IFLNK) ? read_link : read_file)(reader, folder, node, err);
}

static void read_batches(struct reading *reading, struct sbx_draft *draft)
{
	struct reader reader = { reading, reading->storing ? draft : NULL, .folder_fd = -1 };
	size_t first, count = reading->files.count;
	struct sbx_error err;

	while ((first = atomic_fetch_add(&reading->next, BATCH_FILES)) < count)
		for (size_t i = first;
		     i < SBX_MIN(first + BATCH_FILES, count) && !reading->crew.failed; i++)
			if (read_node(&reader, reading->files.items[i], &err) < 0)
				crew_fail(&reading->crew, &err);
	sbx_close(&reader.folder_fd);
	sbx_buffer_release(&reader.piece);
}

static void *work(void *context)
{
	struct reading *reading = context;
	SBX_AUTO(sbx_draft) draft = { .hurried = true };
	struct sbx_error err;

	read_batches(reading, &draft);
	if (reading->storing && !reading->crew.failed &&
	    sbx_draft_write(&draft, reading->scan->store->packs_folder, &err) < 0)
		crew_fail(&reading->crew, &err);
	return NULL;
}

/* Later, or in a copy, a .git may be one that a sandbox has made, and its packs may lie. */
static bool begin_borrowing(const struct reading *reading)
{
	const struct scan *scan = reading->scan;
	struct sbx_store *store = scan->store;

	if (!store || !reading->storing || store->packs.count || scan->request->since ||
	    store->notes || bytes_up_to(&reading->files, UINT64_MAX) < BORROWING_MIN_BYTES)
		return false;

	SBX_AUTO_FD int packs =
		sbx_open_beneath(scan->project, ".git/objects/pack", O_PATH | O_DIRECTORY, 0);

	if (packs >= 0)
		sbx_borrowed_link(&store->borrowed, store->folder, packs);
	return store->borrows = packs >= 0;
}

static int read_all(struct reading *reading, struct sbx_error *err)
{
	struct scan *scan = reading->scan;

	if (scan->store && reading->storing && reading->files.count &&
	    fit_to_disk(scan, &reading->files, err) < 0)
		return -1;
	if (reading->files.count <= SOLO_MAX_FILES &&
	    bytes_up_to(&reading->files, UINT64_MAX) <= SOLO_MAX_BYTES) {
		read_batches(reading, reading->storing ? &scan->store->draft : NULL);
		return reading->crew.failed ? -1 : 0;
	}

	bool borrows = begin_borrowing(reading);

	crew_run(work, reading, 2);
	if (borrows) {
		scan->store->borrows = false;
		sbx_borrowed_drop_unused(&scan->store->borrowed, scan->store->folder);
	}
	if (reading->crew.failed)
		return -1;
	return reading->storing ? sbx_store_load(scan->store, err) : 0;
}

static int compare_ages(const void *first, const void *second)
{
	int64_t a = (*(struct node *const *)first)->facts.stamp.changed_ns;
	int64_t b = (*(struct node *const *)second)->facts.stamp.changed_ns;

	return (a < b) - (a > b);
}

/* During a run, the secret to be found is one that has just been saved. */
static void keep_newest(struct nodes *files, size_t count)
{
	if (files->count <= count)
		return;
	SBX_SORT(files, compare_ages);
	files->count = count;
}

int contents_read(struct scan *scan, bool trust_stored, struct sbx_error *err)
{
	struct reading reading = { scan,
		                   { PTHREAD_MUTEX_INITIALIZER, .err = err },
		                   .storing = scan->request->holder };

	if (!reading.storing && !scan->request->masks.count)
		return 0;
	for (struct node *node = &scan->root; node; node = node_next(node))
		if (reading.storing ? needs_storing(scan, node, trust_stored) ||
		                              (needs_searching(node) &&
		                               !(node->facts.marks & SBX_UNCOVERED))
		                    : needs_searching(node))
			*SBX_PUSH(&reading.files) = node;
	if (!scan->store)
		keep_newest(&reading.files, UNCACHED_MAX_SEARCHED);

	int result = read_all(&reading, err);

	free(reading.files.items);
	return result;
}
