#include "nursery.h"

#include "base/path.h"
#include "base/random.h"
#include "seed.h"

#define LINK_PREFIX INSIDE "/" SBX_GIT_NURSERY "/"
#define NAME_DIGITS 16

int nursery_mount(const struct site *site, struct sbx_mounts *mounts, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_path_join(site->folder, SBX_GIT_NURSERY);
	SBX_AUTO_FREE char *source = sbx_path_join(site->outside, SBX_GIT_NURSERY);

	sbx_mounts_add(mounts, SBX_MOUNT_WRITABLE, INSIDE "/" SBX_GIT_NURSERY, source)->owned =
		true;
	return sbx_folder_make(folder, err);
}

static int open_nursery(const struct site *site)
{
	SBX_AUTO_FREE char *folder = sbx_path_join(site->folder, SBX_GIT_NURSERY);

	return open(folder, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* The folder that holds `path`, if that is a .git. */
static int open_top(const struct site *site, const char *path)
{
	SBX_AUTO_FREE char *top = sbx_path_parent(path);

	return sbx_equal(sbx_path_name(path), ".git")
	               ? sbx_open_beneath(site->root, top, O_PATH | O_DIRECTORY, 0)
	               : -1;
}

/* The name in the nursery that top/.git links to, or NULL. The caller frees it. */
static char *read_link(int top)
{
	char target[2 * sizeof(LINK_PREFIX)] = "";
	const char *name = readlinkat(top, ".git", target, sizeof(target) - 1) > 0
	                           ? sbx_after(target, LINK_PREFIX)
	                           : NULL;

	return name && strlen(name) == NAME_DIGITS && !name[strspn(name, "0123456789abcdef")]
	               ? sbx_strdup(name)
	               : NULL;
}

static bool is_folder(int at, const char *name)
{
	struct stat status;

	return fstatat(at, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode);
}

/* One exchange leaves no moment without it, so a git that is filling it does not notice. */
static bool exchange(int top, int nursery)
{
	SBX_AUTO_FREE char *name = sbx_random_hex(NAME_DIGITS);
	SBX_AUTO_FREE char *target = sbx_format(LINK_PREFIX "%s", name);
	struct stat owner;

	if (!is_folder(top, ".git") || fstat(nursery, &owner) < 0 ||
	    symlinkat(target, nursery, name) < 0)
		return false;
	if (fchownat(nursery, name, owner.st_uid, -1, AT_SYMLINK_NOFOLLOW) == 0 &&
	    renameat2(top, ".git", nursery, name, RENAME_EXCHANGE) == 0)
		return true;
	unlinkat(nursery, name, 0);
	return false;
}

bool nursery_take(const struct site *site, const char *path)
{
	SBX_AUTO_FD int top = open_top(site, path);
	SBX_AUTO_FD int nursery = open_nursery(site);
	SBX_AUTO_FREE char *name = read_link(top);

	/* Where this is itself a sandbox, a link could lead somewhere. */
	if (access(LINK_PREFIX, F_OK) == 0)
		return false;
	if (name)
		return true;
	if (!exchange(top, nursery))
		return false;
	sbx_strings_addf(site->notices,
	                 "the new repository %s works only inside the sandbox, since git would run "
	                 "its config and hooks; the end of the run quarantines it",
	                 path);
	return true;
}

void nursery_return(const struct site *site, const char *path)
{
	SBX_AUTO_FD int top = open_top(site, path);
	SBX_AUTO_FD int nursery = open_nursery(site);
	SBX_AUTO_FREE char *name = read_link(top);

	if (name && is_folder(nursery, name) &&
	    renameat2(top, ".git", nursery, name, RENAME_EXCHANGE) == 0)
		unlinkat(nursery, name, 0);
}

bool nursery_has_orphans(const struct site *site)
{
	SBX_AUTO_FD int nursery = open_nursery(site);
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error ignored;

	if (nursery >= 0 && sbx_folder_list(nursery, ".", &names, &ignored) < 0)
		return true;
	SBX_EACH(name, &names)
		if (is_folder(nursery, *name))
			return true;
	return false;
}
