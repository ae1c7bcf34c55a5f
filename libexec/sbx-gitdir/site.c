#include "site.h"

#include "base/path.h"
#include "base/places.h"

#include <grp.h>
#include <pwd.h>
#include <sched.h>
#include <sys/fsuid.h>
#include <sys/mount.h>

/* The id of nobody's group, for an owner who has no account. */
#define NO_GROUP 65534

void site_release(struct site *site)
{
	struct sbx_error ignored;

	/* What stays behind goes with the next call, or with the sandbox. */
	if (site->scratch && sbx_tree_remove(AT_FDCWD, site->scratch, &ignored) < 0)
		errno = 0;
	sbx_close(&site->root);
	sbx_close(&site->lock);
	free(site->scratch);
	free(site->folder);
	free(site->cache);
}

char *site_find_top(const struct site *site)
{
	SBX_AUTO_FREE char *home = sbx_place(SBX_PLACE_HOME, "");
	SBX_AUTO_FREE char *top = sbx_strdup(site->project);
	struct stat project, entry;

	/* A repository of dotfiles in the home folder is no part of any project. */
	for (; !sbx_path_within(home, top); sbx_replace(&top, sbx_path_parent(top))) {
		SBX_AUTO_FREE char *path = sbx_path_join(top, ".git");
		bool is_found = lstat(path, &entry) == 0;

		/* The project's own would stay writable if a failure passed for its absence. */
		if (sbx_equal(top, site->project) && (is_found || !sbx_errno_is_absence(errno)))
			return SBX_TAKE(top);
		if (!is_found)
			continue;
		if (stat(site->project, &project) == 0 && project.st_uid == entry.st_uid)
			return SBX_TAKE(top);
		break;
	}
	return NULL;
}

int site_check_in_place(const struct site *site, struct sbx_error *err)
{
	return site->root < 0 ? 0 : sbx_folder_check_in_place(site->root, site->project, err);
}

bool site_went_astray(const struct site *site, struct sbx_error *err)
{
	return sbx_equal(err->code, "astray") || site_check_in_place(site, err) < 0;
}

/* The folders above are closed to the owner, so *path becomes a name for an open descriptor. */
static int hand_over(char **path, const struct stat *owner, struct sbx_error *err)
{
	if (sbx_folder_make(*path, err) < 0)
		return -1;

	int folder = open(*path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (folder < 0 || fchown(folder, owner->st_uid, owner->st_gid) < 0)
		return sbx_fail_errno(err, "give %s to the project's owner", *path);
	sbx_replace(path, sbx_format("/proc/self/fd/%d", folder));
	return 0;
}

static int find_owner(const struct site *site, struct stat *owner, struct sbx_error *err)
{
	SBX_AUTO_FREE char *entry = sbx_path_join(site->project, ".git");

	if (stat(site->project, owner) < 0)
		return sbx_fail_errno(err, "examine %s", site->project);
	if (owner->st_uid == 0 && lstat(entry, owner) < 0)
		owner->st_uid = 0;
	return 0;
}

/* The outermost folder above `path` that its owner may be unable to pass, or NULL. */
static char *find_closed(const char *path, uid_t owner)
{
	SBX_AUTO_FREE char *folder = sbx_path_parent(path);
	char *closed = NULL;
	struct stat status;

	for (; !sbx_equal(folder, "/"); sbx_replace(&folder, sbx_path_parent(folder)))
		if (stat(folder, &status) == 0 && status.st_uid != owner &&
		    !(status.st_mode & S_IXOTH))
			sbx_replace(&closed, sbx_strdup(folder));
	return closed;
}

/* In a mount namespace of our own, a closed folder such as /root holds `path` and nothing else. */
static int open_the_way(const char *path, uid_t owner, struct sbx_error *err)
{
	SBX_AUTO_FREE char *closed = find_closed(path, owner);

	if (!closed)
		return 0;
	if (unshare(CLONE_NEWNS) < 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
		return sbx_fail_errno(err, "make a mount namespace");

	SBX_AUTO_FD int tree = open(path, O_PATH | O_CLOEXEC);
	SBX_AUTO_FREE char *source = sbx_format("/proc/self/fd/%d", tree);

	if (mount("tmpfs", closed, "tmpfs", MS_NOSUID | MS_NODEV, "mode=1777") < 0)
		return sbx_fail_errno(err, "cover %s", closed);
	setfsuid(owner);

	int made = sbx_folder_make(path, err);

	setfsuid(0);
	if (made == 0 && mount(source, path, NULL, MS_BIND | MS_REC, NULL) < 0)
		return sbx_fail_errno(err, "show %s to its owner", path);
	return made;
}

int site_become_owner(struct site *site, struct sbx_error *err)
{
	struct stat owner;

	if (geteuid() != 0)
		return 0;
	if (find_owner(site, &owner, err) < 0)
		return -1;
	if (owner.st_uid == 0)
		return 0;

	SBX_AUTO_FREE char *top = site_find_top(site);

	if (hand_over(&site->folder, &owner, err) < 0 || hand_over(&site->cache, &owner, err) < 0 ||
	    open_the_way(top ?: site->project, owner.st_uid, err) < 0)
		return -1;

	const struct passwd *account = getpwuid(owner.st_uid);
	gid_t group = owner.st_gid != 0 ? owner.st_gid : account ? account->pw_gid : NO_GROUP;

	if (setgroups(0, NULL) < 0 || setgid(group) < 0 || setuid(owner.st_uid) < 0 ||
	    setenv("HOME", account ? account->pw_dir : "/", 1) < 0 ||
	    unsetenv("XDG_CONFIG_HOME") < 0 || unsetenv("GIT_CONFIG_GLOBAL") < 0)
		return sbx_fail_errno(err, "become the owner of %s", site->project);
	if (access(site->project, R_OK | X_OK) < 0)
		return sbx_fail_errno(err, "enter %s as its owner", site->project);
	site->as_other_user = true;
	return 0;
}

static char *make_unique(const char *folder, const char *pattern, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_path_join(folder, pattern);

	if (mkdtemp(path))
		return SBX_TAKE(path);
	sbx_fail_errno(err, "create a folder in %s", folder);
	return NULL;
}

char *site_scratch(struct site *site, struct sbx_error *err)
{
	if (!site->scratch && site->as_other_user) {
		site->scratch = make_unique("/tmp", "sandbox-git.XXXXXX", err);
	} else if (!site->scratch) {
		site->scratch = sbx_path_join(site->folder, "scratch");
		if (sbx_tree_remove(AT_FDCWD, site->scratch, err) < 0 ||
		    sbx_folder_make(site->scratch, err) < 0)
			return NULL;
	}
	return site->scratch ? make_unique(site->scratch, "XXXXXX", err) : NULL;
}
