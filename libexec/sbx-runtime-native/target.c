/*
 * Mount points. A scaffold may have been the last run's to write, so nothing in it is trusted:
 * no link is followed, and whatever stands in the way is renamed.
 */
#include "tree.h"

#include "base/file.h"
#include "base/path.h"
#include "base/random.h"

#include <limits.h>

#define LOOK (O_PATH | O_NOFOLLOW)

int target_describe(int fd, struct statx *status)
{
	return statx(fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_MNT_ID, status);
}

bool target_is_scaffold(const struct tree *tree, const struct statx *status)
{
	SBX_EACH(id, &tree->scaffolds)
		if (*id == status->stx_mnt_id)
			return true;
	return false;
}

bool target_is_root(const struct tree *tree, const struct statx *status)
{
	return tree->scaffolds.count && status->stx_mnt_id == tree->scaffolds.items[0];
}

/* A folder that was left shut would keep the user from all that is mounted below it. */
static int reopen_if_shut(int folder, const struct statx *status)
{
	if ((status->stx_mode & S_IRWXU) == S_IRWXU)
		return 0;

	SBX_AUTO_FREE char *path = sbx_format("/proc/self/fd/%d", folder);

	return chmod(path, (status->stx_mode & ACCESSPERMS) | S_IRWXU);
}

int target_allow(struct tree *tree, int fd)
{
	struct statx status;

	if (target_describe(fd, &status) < 0)
		return -1;
	*SBX_PUSH(&tree->scaffolds) = status.stx_mnt_id;
	return reopen_if_shut(fd, &status);
}

int target_find(int root, const char *path)
{
	/* A file may lie deeper than one call can name, and must be hidden all the same. */
	const char *rest = strnlen(path, PATH_MAX) < PATH_MAX ? NULL : memrchr(path, '/', PATH_MAX);

	if (!rest || rest == path)
		return sbx_open_beneath(root, path + 1, LOOK, 0);

	SBX_AUTO_FREE char *first = sbx_strndup(path + 1, rest - path - 1);
	SBX_AUTO_FD int folder = sbx_open_beneath(root, first, O_PATH | O_DIRECTORY, 0);

	return folder < 0 ? -1 : target_find(folder, rest);
}

/* Fails with `otherwise` outside a scaffold. */
static int check_ours(const struct tree *tree, int folder, int otherwise)
{
	struct statx status;

	if (target_describe(folder, &status) < 0)
		return -1;
	errno = otherwise;
	return target_is_scaffold(tree, &status) ? 0 : -1;
}

static int move_aside(int at, const char *name)
{
	SBX_AUTO_FREE char *suffix = sbx_random_hex(8);
	SBX_AUTO_FREE char *aside = sbx_format("%.200s.moved-%s", name, suffix);

	return renameat(at, name, at, aside);
}

static int create(int at, const char *name, bool folder)
{
	int result = folder ? mkdirat(at, name, 0755) : mknodat(at, name, S_IFREG | 0644, 0);

	/* Sandboxes that share a scaffold may start together. */
	return result < 0 && errno != EEXIST ? -1 : sbx_open_beneath(at, name, LOOK, 0);
}

static int step(const struct tree *tree, int at, const char *name, bool folder)
{
	SBX_AUTO_FD int found = sbx_open_beneath(at, name, LOOK, 0);
	struct statx status;

	if (found < 0 && errno == ENOENT)
		return check_ours(tree, at, ENOENT) < 0 ? -1 : create(at, name, folder);
	if (found < 0 || target_describe(found, &status) < 0)
		return -1;
	if (S_ISDIR(status.stx_mode) != folder) {
		if (check_ours(tree, at, folder ? ENOTDIR : EISDIR) < 0 || move_aside(at, name) < 0)
			return -1;
		return create(at, name, folder);
	}
	if (folder && target_is_scaffold(tree, &status) && reopen_if_shut(found, &status) < 0)
		return -1;
	return sbx_take_fd(&found);
}

void target_forget(struct tree *tree, size_t kept)
{
	while (tree->trail.count > kept) {
		struct trail_step *last = &tree->trail.items[--tree->trail.count];

		free(last->name);
		close(last->folder);
	}
}

/* Returns the folder that `path` lies in. The trail owns it. */
static int make_parent(struct tree *tree, const char *path)
{
	SBX_AUTO(sbx_strings) names = { 0 };
	size_t depth = 0;

	sbx_strings_split(&names, path, '/');
	while (depth + 1 < names.count && depth < tree->trail.count &&
	       sbx_equal(tree->trail.items[depth].name, names.items[depth]))
		depth++;
	target_forget(tree, depth);

	int at = depth ? tree->trail.items[depth - 1].folder : tree->root;

	for (; depth + 1 < names.count && (at = step(tree, at, names.items[depth], true)) >= 0;
	     depth++)
		*SBX_PUSH(&tree->trail) = (struct trail_step){ sbx_strdup(names.items[depth]), at };
	return at;
}

int target_make(struct tree *tree, const char *path, bool folder)
{
	int parent = make_parent(tree, path);

	return parent < 0 ? -1 : step(tree, parent, sbx_path_name(path), folder);
}

bool target_write_in_root(struct tree *tree, const char *path, const char *text)
{
	int parent = make_parent(tree, path);
	struct statx status;

	if (parent < 0 || target_describe(parent, &status) < 0 || !target_is_root(tree, &status))
		return false;

	SBX_AUTO_FD int file =
		sbx_open_beneath(parent, sbx_path_name(path), O_WRONLY | O_CREAT | O_EXCL, 0644);

	return file >= 0 && sbx_write_all(file, text, strlen(text)) == 0;
}

int target_make_link(struct tree *tree, const char *path, const char *to)
{
	int parent = make_parent(tree, path);
	const char *name = sbx_path_name(path);
	char present[PATH_MAX] = "";

	if (parent < 0)
		return -1;

	ssize_t length = readlinkat(parent, name, present, sizeof(present) - 1);
	bool is_taken = length >= 0 || errno != ENOENT;

	if (sbx_equal(present, to))
		return 0;
	if (check_ours(tree, parent, is_taken ? EEXIST : ENOENT) < 0)
		return -1;
	if (is_taken && (length >= 0 ? unlinkat(parent, name, 0) : move_aside(parent, name)) < 0)
		return -1;
	return symlinkat(to, parent, name);
}
