/* The verb `mount`. */
#include "tree.h"
#include "verbs.h"

#include "base/path.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/mount.h>

/*
 * setns refuses a dying process before its pidfd becomes readable: with ESRCH, or on recent kernels
 * with EPERM. Its memory is gone by then, so process_mrelease gives ESRCH on all of them.
 */
static int fail_to_join(struct sbx_error *err)
{
	sbx_fail_errno(err, "join the sandbox");
	if (process_mrelease(HANDLE_FD, 0) < 0 && errno == ESRCH)
		return sbx_fail(err, "gone", "the sandbox has ended");
	return -1;
}

/*
 * Sources are cloned in a copy of the host's mount namespace, which this returns, and attached
 * in the sandbox's.
 */
static int join(struct tree *tree, const struct identity *identity, struct sbx_error *err)
{
	SBX_AUTO_FD int outside = -1;

	if ((!identity->by_root && setns(HANDLE_FD, CLONE_NEWUSER) < 0) ||
	    unshare(CLONE_NEWNS) < 0 ||
	    (outside = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC)) < 0)
		return fail_to_join(err);
	if (tree_open(tree, identity, err) < 0)
		return -1;
	if (setns(HANDLE_FD, CLONE_NEWNS) < 0 || (tree->root = open("/", O_PATH | O_CLOEXEC)) < 0)
		return fail_to_join(err);
	return pin_find_shelf(tree, err) < 0 ? -1 : sbx_take_fd(&outside);
}

/* Returns 0, ABSENT or -1. */
static int add_from(int outside, struct tree *tree, const struct sbx_mount *mount,
                    struct sbx_error *err)
{
	if (mount->kind == SBX_MOUNT_LINK || mount->scaffold)
		return sbx_fail(err, "bad_value",
		                "a running sandbox takes no link or scaffold, as at %s",
		                mount->target);
	if (setns(outside, CLONE_NEWNS) < 0)
		return sbx_fail_errno(err, "leave the sandbox");

	SBX_AUTO_FD int source = source_open(tree, mount, err);

	if (source < 0)
		return source;
	if (setns(HANDLE_FD, CLONE_NEWNS) < 0)
		return fail_to_join(err);
	/* The sandbox may have moved things since the last one. */
	target_forget(tree, 0);
	return tree_attach(tree, mount, source, err);
}

static bool is_bare(const struct tree *tree, const struct sbx_mount *mount)
{
	SBX_AUTO_FD int target = target_find(tree->root, mount->target);
	struct statx status;

	if (target < 0)
		return errno != ENOENT && errno != ENOTDIR && errno != ELOOP;
	return target_describe(target, &status) < 0 ||
	       !(status.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

/* Returns 0, ABSENT or -1. */
static int lift(const struct tree *tree, const struct sbx_mount *mount, struct sbx_error *err)
{
	SBX_AUTO_FREE char *parent = sbx_path_parent(mount->target);
	SBX_AUTO_FD int folder = target_find(tree->root, parent);

	if (folder >= 0 && fchdir(folder) == 0 &&
	    umount2(sbx_path_name(mount->target), MNT_DETACH | UMOUNT_NOFOLLOW) == 0)
		return 0;
	return errno == ENOENT || errno == EINVAL
	               ? ABSENT
	               : sbx_fail_errno(err, "uncover %s", mount->target);
}

int extend_sandbox(const void *request, void *reply, struct sbx_error *err)
{
	static struct identity identity;
	static struct tree tree;
	const struct sbx_mounts *wanted = &((const struct sbx_remount *)request)->mounts;
	struct sbx_mounts *made = &((struct sbx_remount *)reply)->mounts;
	SBX_AUTO_FREE const struct sbx_mount **ordered = tree_order(wanted);
	SBX_AUTO_FD int outside = -1;
	bool only_bare = ((const struct sbx_remount *)request)->only_bare, failed = false;

	if (check_handle("sbx-init's pidfd", err) < 0 || check_mounts(wanted, err) < 0 ||
	    identity_find(&identity, err) < 0 || (outside = join(&tree, &identity, err)) < 0)
		return -1;
	/* One that fails must not leave the secrets after it in sight. */
	for (size_t i = 0; ordered[i]; i++) {
		bool is_topmost =
			!ordered[i + 1] || !sbx_equal(ordered[i]->target, ordered[i + 1]->target);

		if (only_bare && !(is_topmost && is_bare(&tree, ordered[i])))
			continue;

		int result = ((const struct sbx_remount *)request)->lift
		                     ? lift(&tree, ordered[i], err)
		                     : add_from(outside, &tree, ordered[i], err);

		if (result == 0)
			sbx_shape_copy(&sbx_mount_shape, ordered[i], SBX_PUSH(made));
		failed |= result == -1;
	}
	return failed ? -1 : 0;
}
