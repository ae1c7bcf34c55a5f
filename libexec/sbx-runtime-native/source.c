/* What each kind of mount puts on its target. */
#include "tree.h"

#include "kernel.h"

#include "base/file.h"
#include "base/path.h"
#include "base/places.h"

#include <linux/magic.h>
#include <sys/mount.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>

#define WRITABLE MOUNT_ATTR_NODEV
#define READ_ONLY (MOUNT_ATTR_NODEV | MOUNT_ATTR_RDONLY)

#define EMPTY_FILE "hidden-file"
#define EMPTY_FOLDER "hidden-folder"

static int set_attributes(int mounted, struct mount_attr attributes)
{
	return mount_setattr(mounted, "", AT_EMPTY_PATH | AT_RECURSIVE, &attributes,
	                     sizeof(attributes));
}

static int clone_tree(int fd, unsigned flags, unsigned attributes)
{
	SBX_AUTO_FD int copy =
		open_tree(fd, "", OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_EMPTY_PATH | flags);

	if (copy < 0 ||
	    set_attributes(copy, (struct mount_attr){ .attr_set = MOUNT_ATTR_NOSUID | attributes }))
		return -1;
	return sbx_take_fd(&copy);
}

int source_clone(int at, const char *path, unsigned attributes)
{
	SBX_AUTO_FD int found = sbx_open_beneath(at, path, O_PATH, 0);

	return found < 0 ? -1 : clone_tree(found, AT_RECURSIVE, attributes);
}

int source_stock_up(struct tree *tree, struct sbx_error *err)
{
	if (mknodat(tree->stock, EMPTY_FILE, S_IFREG | 0444, 0) < 0 ||
	    mkdirat(tree->stock, EMPTY_FOLDER, 0555) < 0)
		return sbx_fail_errno(err, "make the covers for hidden files");
	return 0;
}

/* The caller frees it. */
static char *new_stock_name(void)
{
	static unsigned count;

	return sbx_format("%u", count++);
}

/*
 * A mount by itself, read-only, in memory, and just like the `blank` of our stock. Every stock is
 * filled in the same order, so the inode's number holds for the covers of an earlier one too.
 */
static bool is_cover(const struct tree *tree, int fd, const struct statx *status, const char *blank)
{
	struct statfs system;
	struct stat ours;

	return status->stx_attributes & STATX_ATTR_MOUNT_ROOT &&
	       fstatat(tree->stock, blank, &ours, 0) == 0 && status->stx_ino == ours.st_ino &&
	       status->stx_mode == ours.st_mode && (off_t)status->stx_size == ours.st_size &&
	       fstatfs(fd, &system) == 0 && system.f_type == TMPFS_MAGIC &&
	       system.f_flags & ST_RDONLY;
}

/* A cover with room for mount points. It turns read-only with the root. */
static int open_roomy_cover(struct tree *tree, const struct sbx_mount *mount, struct sbx_error *err)
{
	SBX_AUTO_FD int cover = tree_new_tmpfs(err);

	if (cover >= 0 && tree_seal_later(tree, cover) < 0)
		return sbx_fail_errno(err, "hide %s", mount->target);
	return sbx_take_fd(&cover);
}

static int open_text(struct tree *tree, const struct sbx_mount *mount, struct sbx_error *err)
{
	SBX_AUTO_FREE char *name = new_stock_name();
	SBX_AUTO_FD int file = openat(tree->stock, name, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
	const char *text = mount->text ? mount->text : "";
	int copy;

	if (file < 0 || sbx_write_all(file, text, strlen(text)) < 0 ||
	    (copy = clone_tree(file, 0, READ_ONLY)) < 0)
		return sbx_fail_errno(err, "make %s", mount->target);
	return copy;
}

static int open_cover(struct tree *tree, const struct sbx_mount *mount, struct sbx_error *err)
{
	SBX_AUTO_FD int target = target_find(tree->root, mount->target);
	struct statx status;
	int cover;

	if (target < 0 && mount->optional &&
	    (errno == ENOENT || errno == ENOTDIR || errno == ELOOP))
		return ABSENT;
	if (target < 0 || target_describe(target, &status) < 0)
		return sbx_fail_errno(err, "hide %s", mount->target);
	if (mount->scaffold && S_ISDIR(status.stx_mode))
		return open_roomy_cover(tree, mount, err);
	if (mount->text && *mount->text && S_ISREG(status.stx_mode))
		return open_text(tree, mount, err);

	const char *blank = S_ISDIR(status.stx_mode) ? EMPTY_FOLDER : EMPTY_FILE;

	if (is_cover(tree, target, &status, blank))
		return ABSENT;
	cover = source_clone(tree->stock, blank, READ_ONLY);
	return cover < 0 ? sbx_fail_errno(err, "hide %s", mount->target) : cover;
}

/* All are folders of the stock, so that one size bounds them together. */
static int open_scratch(struct tree *tree, const struct sbx_mount *mount, struct sbx_error *err)
{
	const char *name = sbx_path_name(mount->target);
	bool is_public = sbx_equal(name, "tmp") || sbx_equal(name, "shm");

	/* The root has room for what goes there, and keeps it from being rearranged. */
	if (sbx_equal(mount->target, "/etc"))
		return ABSENT;

	SBX_AUTO_FREE char *folder = new_stock_name();
	int copy;

	if (mkdirat(tree->stock, folder, is_public ? 01777 : 0700) < 0 ||
	    (copy = source_clone(tree->stock, folder, WRITABLE)) < 0)
		return sbx_fail_errno(err, "make %s", mount->target);
	return copy;
}

int source_limit_scratch(const struct tree *tree, int64_t bytes, struct sbx_error *err)
{
	SBX_AUTO_FD int context = fspick(tree->stock, "", FSPICK_CLOEXEC | FSPICK_EMPTY_PATH);
	SBX_AUTO_FREE char *size = sbx_format("%lld", (long long)bytes);
	/* An empty file takes memory too. This is the kernel's own ratio. */
	SBX_AUTO_FREE char *files = sbx_format("%lld", (long long)bytes / getpagesize());

	if (context < 0 || fsconfig(context, FSCONFIG_SET_STRING, "size", size, 0) < 0 ||
	    fsconfig(context, FSCONFIG_SET_STRING, "nr_inodes", files, 0) < 0 ||
	    fsconfig(context, FSCONFIG_CMD_RECONFIGURE, NULL, NULL, 0) < 0)
		return sbx_fail_errno(err, "limit the size of /tmp");
	return 0;
}

int source_open_device(struct tree *tree, const char *path, dev_t number)
{
	if (!tree->identity->by_root)
		return source_clone(tree->host, path + 1, MOUNT_ATTR_RDONLY);

	/* Root's sandbox is in none of the groups that own devices, so it gets nodes of its own. */
	SBX_AUTO_FREE char *name = new_stock_name();
	SBX_AUTO_FD int copy = mknodat(tree->stock, name, S_IFCHR | 0600, number) < 0
	                               ? -1
	                               : source_clone(tree->stock, name, MOUNT_ATTR_RDONLY);

	if (copy < 0 || set_attributes(copy, (struct mount_attr){ .attr_clr = MOUNT_ATTR_NODEV }))
		return -1;
	return sbx_take_fd(&copy);
}

static bool is_ours(const char *path)
{
	SBX_AUTO_FREE char *state = sbx_place(SBX_PLACE_STATE, "");
	SBX_AUTO_FREE char *resolved = realpath(state, NULL);

	return resolved && sbx_path_within(path, resolved);
}

static int give_path(const struct tree *tree, const char *path, struct sbx_error *err)
{
	SBX_AUTO_FD int top = sbx_open_beneath(tree->host, path + 1, O_PATH, 0);

	return give_tree(top, tree->identity->host, err) < 0 ? sbx_prefix(err, "%s", path) : 0;
}

/* Makes the files of the owner of `copy` the sandbox's. */
static int lend(struct tree *tree, int copy, const char *path, bool must, struct sbx_error *err)
{
	struct stat status;

	if (fstat(copy, &status) < 0)
		return sbx_fail_errno(err, "mount %s", path);
	if (status.st_uid == tree->identity->host.uid)
		return 0;

	int idmap = identity_idmap(tree->identity, (struct sbx_ids){ status.st_uid, status.st_gid },
	                           err);
	struct mount_attr mapped = { .attr_set = MOUNT_ATTR_IDMAP, .userns_fd = idmap };

	if (idmap < 0)
		return -1;
	if (set_attributes(copy, mapped) == 0)
		return 0;
	if (errno != EINVAL && errno != EPERM)
		return sbx_fail_errno(err, "map the owner of %s", path);
	if (is_ours(path))
		return give_path(tree, path, err);
	if (!must)
		return 0;
	sbx_fail(err, "needs_copy",
	         "root cannot lend %s to a sandbox: its file system has no idmapped mounts", path);
	return sbx_hint(err, "run sandbox as an ordinary user, or work on a copy on a file system "
	                     "such as ext4, XFS or Btrfs");
}

static int open_host(struct tree *tree, const struct sbx_mount *mount, const char *path,
                     unsigned attributes, struct sbx_error *err)
{
	SBX_AUTO_FD int copy = source_clone(tree->host, path + 1, attributes);
	/* Unmapped, a read-only folder still shows what everybody may read. */
	bool must_lend = mount->kind != SBX_MOUNT_READ_ONLY;

	if (copy < 0 && mount->optional && (errno == ENOENT || errno == ENOTDIR || errno == EACCES))
		return ABSENT;
	if (copy < 0 && errno == ELOOP)
		return sbx_fail(err, "bad_source", "cannot mount %s: its path holds a link", path);
	if (copy < 0)
		return sbx_fail_errno(err, "mount %s", path);
	if (tree->identity->by_root && (mount->owned || mount->scaffold || path == mount->layer) &&
	    lend(tree, copy, path, must_lend, err) < 0)
		return -1;
	return sbx_take_fd(&copy);
}

/* overlayfs takes its layers by path, and only from mounts that are attached. */
static int park(struct tree *tree, int copy)
{
	SBX_AUTO_FREE char *name = new_stock_name();

	if (mkdirat(tree->stock, name, 0700) < 0)
		return -1;
	return tree_move(copy, tree->stock, name);
}

static int make_folder(int at, const char *name)
{
	return mkdirat(at, name, 0755) < 0 && errno != EEXIST ? -1 : 0;
}

static int overlay(struct tree *tree, int lower, int layer, struct sbx_error *err)
{
	SBX_AUTO_FREE char *lower_path = sbx_format("/proc/self/fd/%d", lower);
	SBX_AUTO_FREE char *upper_path = sbx_format("/proc/self/fd/%d/upper", layer);
	SBX_AUTO_FREE char *work_path = sbx_format("/proc/self/fd/%d/work", layer);
	const char *options[] = {
		"lowerdir", lower_path, "upperdir",  upper_path, "workdir", work_path,
		"index",    "off",      "userxattr", NULL,       NULL,
	};

	if (park(tree, lower) < 0 || park(tree, layer) < 0 || make_folder(layer, "upper") < 0 ||
	    make_folder(layer, "work") < 0)
		return sbx_fail_errno(err, "prepare its folders");
	return kernel_mount("overlay", options, WRITABLE, err);
}

static int open_layer(struct tree *tree, const struct sbx_mount *mount, struct sbx_error *err)
{
	SBX_AUTO_FD int lower = open_host(tree, mount, mount->source, READ_ONLY, err);

	if (lower < 0)
		return lower;
	if (sbx_folder_make(mount->layer, err) < 0)
		return -1;

	SBX_AUTO_FD int layer = open_host(tree, mount, mount->layer, WRITABLE, err);
	int merged = layer < 0 ? layer : overlay(tree, lower, layer, err);

	/* Before Linux 5.19, overlayfs takes no idmapped layer. A copy has no links to need one. */
	if (merged == -1 && err->number == EINVAL && tree->identity->by_root) {
		snprintf(err->code, sizeof(err->code), "needs_copy");
		sbx_hint(err, "work on a copy, or run sandbox as an ordinary user");
	}
	return merged == -1 ? sbx_prefix(err, "the private layer over %s", mount->source) : merged;
}

int source_open(struct tree *tree, const struct sbx_mount *mount, struct sbx_error *err)
{
	switch (mount->kind) {
	case SBX_MOUNT_HIDE:
		return open_cover(tree, mount, err);
	case SBX_MOUNT_READ_ONLY:
		return open_host(tree, mount, mount->source, READ_ONLY, err);
	case SBX_MOUNT_WRITABLE:
		return open_host(tree, mount, mount->source, WRITABLE, err);
	case SBX_MOUNT_LAYER:
		return open_layer(tree, mount, err);
	case SBX_MOUNT_SCRATCH:
		return open_scratch(tree, mount, err);
	case SBX_MOUNT_TEXT:
		return open_text(tree, mount, err);
	case SBX_MOUNT_LINK:
		break;
	}
	sbx_bug("a link has nothing to mount");
}
