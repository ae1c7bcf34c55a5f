/*
 * An image's files in the sandbox's root. Mount points can be made only in the root itself, so a
 * folder on the way to one is made there, and the image's entries in it are mounted one by one.
 */
#include "tree.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "init/protocol.h"
#include "wire/hook.h"

#include <limits.h>
#include <linux/openat2.h>
#include <sys/mount.h>
#include <sys/syscall.h>

/* The engine's own, which the runtime supplies anew. */
static const char *const replaced[] = { "/dev", "/proc", "/sys", SBX_INIT_FOLDER, NULL };

enum claim {
	UNCLAIMED,
	ON_THE_WAY, /* to a mount */
	COVERED,
};

static enum claim claim_on(const char *path, const struct sbx_mounts *mounts)
{
	enum claim claim = UNCLAIMED;

	SBX_EACH(mount, mounts) {
		const char *rest = sbx_path_within(mount->target, path);

		/* A scratch /etc is no mount: it only asks for room in the root. */
		if (rest && !*rest &&
		    !(mount->kind == SBX_MOUNT_SCRATCH && sbx_equal(path, "/etc")))
			return COVERED;
		if (rest)
			claim = ON_THE_WAY;
	}
	return sbx_text_index(replaced, path) < 0 ? claim : COVERED;
}

static int show_link(struct tree *tree, char *path, struct sbx_error *err)
{
	char text[PATH_MAX] = "";

	if (readlinkat(tree->image, path + 1, text, sizeof(text) - 1) < 0)
		return sbx_fail_errno(err, "read %s in the image", path);
	return tree_add(tree, &(struct sbx_mount){ path, text, .kind = SBX_MOUNT_LINK }, err);
}

static int show(struct tree *tree, char *path, struct sbx_error *err)
{
	SBX_AUTO_FD int copy =
		source_clone(tree->image, path + 1, MOUNT_ATTR_RDONLY | MOUNT_ATTR_NODEV);

	if (copy < 0)
		return sbx_fail_errno(err, "mount %s of the image", path);
	return tree_attach(tree, &(struct sbx_mount){ path, .kind = SBX_MOUNT_READ_ONLY }, copy,
	                   err);
}

static int add_entry(struct tree *tree, char *path, const struct sbx_mounts *mounts,
                     struct sbx_error *err);

/* What the sandbox's user could not list stays out. */
static int add_entries(struct tree *tree, const char *folder, const struct sbx_mounts *mounts,
                       struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	if (sbx_folder_list(tree->image, folder[1] ? folder + 1 : ".", &names, err) < 0)
		return err->number == EACCES ? 0 : sbx_prefix(err, "the image");
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *path = sbx_path_join(folder, *name);

		if (add_entry(tree, path, mounts, err) < 0)
			return -1;
	}
	return 0;
}

/* Root can list any folder, but its sandbox is neither the owner of one nor in its group. */
static bool may_enter(const struct tree *tree, mode_t mode)
{
	return S_ISDIR(mode) && (!tree->identity->by_root || (mode & S_IROTH && mode & S_IXOTH));
}

static int add_entry(struct tree *tree, char *path, const struct sbx_mounts *mounts,
                     struct sbx_error *err)
{
	enum claim claim = claim_on(path, mounts);
	struct stat status;

	if (claim == COVERED)
		return 0;
	if (fstatat(tree->image, path + 1, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return sbx_fail_errno(err, "examine %s in the image", path);
	if (claim == ON_THE_WAY)
		return may_enter(tree, status.st_mode) ? add_entries(tree, path, mounts, err) : 0;
	if (S_ISLNK(status.st_mode))
		return show_link(tree, path, err);
	return S_ISDIR(status.st_mode) || S_ISREG(status.st_mode) ? show(tree, path, err) : 0;
}

int image_take(struct tree *tree, int mounts, struct sbx_error *err)
{
	tree->image = mounts;
	if (mkdirat(tree->stock, "image", 0700) < 0 || tree_move(mounts, tree->stock, "image") < 0)
		return sbx_fail_errno(err, "take over the container's files");
	return 0;
}

static bool has_shell(const struct tree *tree)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT };
	SBX_AUTO_FD int shell = (int)syscall(SYS_openat2, tree->image, "bin/sh", &how, sizeof(how));
	struct stat status;

	return fstat(shell, &status) == 0 && S_ISREG(status.st_mode) && status.st_mode & S_IXOTH;
}

/* Most agents run a hook through the shell, and go ahead with the call if it cannot be started. */
static int check_hooks_can_run(const struct tree *tree, const struct sbx_mounts *mounts,
                               struct sbx_error *err)
{
	if (claim_on(SBX_HOOK_PROGRAM, mounts) != COVERED || has_shell(tree))
		return 0;
	sbx_fail(err, "unsupported", "the image has no /bin/sh, which the agent's hooks need");
	return sbx_hint(err, "use an image with a shell");
}

int image_add(struct tree *tree, const struct sbx_mounts *mounts, struct sbx_error *err)
{
	if (check_hooks_can_run(tree, mounts, err) < 0)
		return -1;
	return add_entries(tree, "/", mounts, err);
}
