/* Removing a tree. The time is the kernel's, file by file, so a large folder is shared among
 * threads. */
#include "base/file.h"

#include "base/random.h"

#include <pthread.h>

/* Deeper folders are moved up before they are removed, which bounds descriptors and stack. */
#define MAX_DEPTH 64
#define SOLO_MAX_NAMES 64
#define MAX_HELPERS 3

struct removal {
	int top; /* the outermost folder, once it is open */
	_Atomic size_t names;
	_Atomic int helpers;
};

/* The names in one folder, which threads take in turn. */
struct batch {
	struct removal *removal;
	int folder, depth;
	struct sbx_strings names;
	_Atomic size_t next;
};

struct helper {
	struct batch *batch;
	pthread_t thread;
	int result;
	struct sbx_error err;
};

static int remove_entry(struct removal *removal, int at, const char *name, int depth,
                        struct sbx_error *err);
static int remove_batch(struct batch *batch, struct sbx_error *err);

static void batch_release(struct batch *batch)
{
	sbx_strings_release(&batch->names);
}

static void *help(void *context)
{
	struct helper *helper = context;

	helper->result = remove_batch(helper->batch, &helper->err);
	helper->batch->removal->helpers--;
	return NULL;
}

static bool start_helper(struct helper *helper)
{
	struct removal *removal = helper->batch->removal;

	if (++removal->helpers <= MAX_HELPERS &&
	    pthread_create(&helper->thread, NULL, help, helper) == 0)
		return true;
	removal->helpers--;
	return false;
}

static int remove_batch(struct batch *batch, struct sbx_error *err)
{
	struct removal *removal = batch->removal;
	struct helper helper = { batch };
	size_t solo_until = removal->names + SOLO_MAX_NAMES;
	bool is_helped = false;
	int result = 0;

	for (size_t i; result == 0 && (i = batch->next++) < batch->names.count;) {
		if (++removal->names > solo_until && !is_helped && i + 1 < batch->names.count)
			is_helped = start_helper(&helper);
		result = remove_entry(removal, batch->folder, batch->names.items[i], batch->depth,
		                      err);
	}
	if (is_helped)
		pthread_join(helper.thread, NULL);
	if (helper.result < 0)
		*err = helper.err;
	return SBX_MIN(result, helper.result);
}

static int open_for_removal(int at, const char *name, struct sbx_error *err)
{
	SBX_AUTO_FD int folder = openat(at, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;

	if (folder < 0 || fstat(folder, &status) < 0)
		return sbx_fail_errno(err, "remove %s", name);
	if ((status.st_mode & S_IRWXU) != S_IRWXU &&
	    fchmodat(at, name, S_IRWXU, AT_SYMLINK_NOFOLLOW) < 0)
		return sbx_fail_errno(err, "remove %s", name);
	return sbx_take_fd(&folder);
}

static int remove_entry(struct removal *removal, int at, const char *name, int depth,
                        struct sbx_error *err)
{
	if (unlinkat(at, name, 0) == 0 || errno == ENOENT)
		return 0;
	if (errno != EISDIR)
		return sbx_fail_errno(err, "remove %s", name);
	if (unlinkat(at, name, AT_REMOVEDIR) == 0)
		return 0;

	SBX_AUTO_FD int folder = open_for_removal(at, name, err);

	if (folder < 0)
		return -1;
	if (depth == 0)
		removal->top = folder;
	if (depth == MAX_DEPTH) {
		SBX_AUTO_FREE char *moved = sbx_random_hex(16);

		return renameat(at, name, removal->top, moved) < 0
		               ? sbx_fail_errno(err, "remove %s", name)
		               : 0;
	}
	for (;;) {
		SBX_AUTO(batch) batch = { removal, folder, depth + 1 };

		if (sbx_folder_list(folder, ".", &batch.names, err) < 0 ||
		    remove_batch(&batch, err) < 0)
			return -1;
		if (unlinkat(at, name, AT_REMOVEDIR) == 0 || errno == ENOENT)
			return 0;
		if (errno != ENOTEMPTY || batch.names.count == 0)
			return sbx_fail_errno(err, "remove %s", name);
	}
}

int sbx_tree_remove(int at, const char *path, struct sbx_error *err)
{
	return remove_entry(&(struct removal){ .top = -1 }, at, path, 0, err);
}
