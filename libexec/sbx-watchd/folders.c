/* Keeping a watch on every folder. Each is watched first and listed then, so nothing is missed. */
#include "watcher.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/sorted.h"

#include <limits.h>
#include <search.h>

#define MAX_DEPTH 128
#define ARRIVALS (IN_CREATE | IN_MOVED_TO)
#define ALL_IS_NEW 0

static int compare_folders(const void *a, const void *b)
{
	return ((const struct folder *)a)->watch - ((const struct folder *)b)->watch;
}

static struct folder *find_folder(const struct watcher *self, int watch)
{
	struct folder **found =
		tfind(&(struct folder){ .watch = watch }, &self->folders, compare_folders);

	return found ? *found : NULL;
}

/* A folder that was renamed keeps its watch, and gets its new path here. */
static void remember(struct watcher *self, int watch, const char *path, enum role role)
{
	struct folder *folder = find_folder(self, watch);

	if (!folder) {
		folder = sbx_alloc(sizeof(*folder));
		folder->watch = watch;
		if (!tsearch(folder, &self->folders, compare_folders))
			sbx_bug("out of memory");
	}
	folder->roles |= role;
	sbx_replace(&folder->path, sbx_strdup(path));
}

static void forget(struct watcher *self, struct folder *folder)
{
	tdelete(folder, &self->folders, compare_folders);
	free(folder->path);
	free(folder);
}

/* What has gone, or is closed to us, brings an event when that changes. Any other failure does not.
 */
static void retry_later(struct watcher *self, int error)
{
	self->was_shut_out |= error == EACCES;
	if (error != ENOENT && error != ENOTDIR && error != ELOOP && error != EACCES)
		self->blind = self->has_gap = true;
}

/* Follows no link. The confinement has no openat2(2), whose flags a filter cannot see. */
static int open_folder(struct watcher *self, const char *path)
{
	SBX_AUTO(sbx_strings) names = { 0 };
	int folder = open("/", O_PATH | O_CLOEXEC);

	sbx_strings_split(&names, path, '/');
	for (size_t i = 0; folder >= 0 && i < names.count; i++) {
		SBX_AUTO_FD int above = folder;

		folder = openat(above, names.items[i],
		                O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	}
	if (folder < 0)
		retry_later(self, errno);
	return folder;
}

static void watch(struct watcher *self, int folder, const char *path, enum role role)
{
	uint32_t events = role == ROLE_WAY    ? ARRIVALS
	                  : role == ROLE_TREE ? ARRIVALS | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB
	                                      : ARRIVALS | IN_DELETE;
	int added = sbx_inotify_watch(self->inotify, folder, events | IN_MASK_ADD | IN_EXCL_UNLINK);

	if (added >= 0) {
		remember(self, added, path, role);
	} else if (errno != EACCES) {
		self->blind = true;
		note_trouble(
			self,
			"changes to files are noticed only after a second or more, because the "
			"kernel's limit fs.inotify.max_user_%s is reached",
			self->inotify < 0 ? "instances" : "watches");
	} else if (role == ROLE_TREE) {
		note_trouble(self,
		             "%s may not be listed, so it is looked at only when the run ends",
		             path);
	}
}

static bool is_lock(const char *name)
{
	return sbx_equal(strrchr(name, '.'), ".lock");
}

static bool holds_refs(const char *name)
{
	return sbx_equal(name, "refs") || sbx_equal(name, "reftable");
}

static bool counts_for_git(enum role role, const char *name)
{
	if (role == ROLE_REFS)
		return !is_lock(name);
	return holds_refs(name) || sbx_equal(name, "HEAD") || sbx_equal(name, "packed-refs") ||
	       sbx_equal(name, "index");
}

/* The role of a folder called `name` in one with `role`, or 0 if it needs no watch. */
static enum role role_below(enum role role, const char *name)
{
	if (role == ROLE_TREE)
		return sbx_equal(name, ".git") ? 0 : ROLE_TREE;
	return role == ROLE_REFS || holds_refs(name) ? ROLE_REFS : 0;
}

struct look {
	enum role role;
	int64_t since_ms;
	int depth;
};

static void look_into(struct watcher *self, int folder, const char *path, struct look look);

/* A folder's time tells of any new name in it, but only its birth or move makes all of it new. */
static void look_at(struct watcher *self, int folder, const char *path, struct look look)
{
	const char *name = sbx_path_name(path);
	struct stat status;

	if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) < 0) {
		retry_later(self, errno);
		return;
	}
	if (look.role == ROLE_TREE && sbx_timespec_ms(status.st_ctim) >= look.since_ms)
		note_changed(self, path, status.st_mode);
	if (look.role != ROLE_TREE && counts_for_git(look.role, name) &&
	    sbx_timespec_ms(status.st_mtim) >= look.since_ms)
		note_git(self);
	look.role = role_below(look.role, name);
	if (!S_ISDIR(status.st_mode) || !look.role || ++look.depth > MAX_DEPTH)
		return;

	SBX_AUTO_FD int inner = openat(folder, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	if (inner >= 0)
		look_into(self, inner, path, look);
	else
		retry_later(self, errno);
}

static void look_into(struct watcher *self, int folder, const char *path, struct look look)
{
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error err;

	if (strlen(path) >= PATH_MAX)
		return;
	watch(self, folder, path, look.role);
	if (sbx_folder_list(folder, ".", &names, &err) < 0) {
		retry_later(self, err.number);
		return;
	}
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *inner = sbx_path_join(path, *name);

		look_at(self, folder, inner, look);
	}
}

static void look_from(struct watcher *self, const char *path, struct look look)
{
	SBX_AUTO_FD int folder = open_folder(self, path);

	if (folder >= 0)
		look_into(self, folder, path, look);
}

void watch_ways(struct watcher *self, const struct sbx_strings *ways)
{
	SBX_AUTO(sbx_strings) folders = { 0 };

	SBX_EACH(way, ways)
		*SBX_PUSH(&folders) = sbx_path_parent(*way);
	sbx_strings_sort_unique(&folders);
	SBX_EACH(path, &folders) {
		SBX_AUTO_FD int folder = open_folder(self, *path);

		if (folder >= 0)
			watch(self, folder, *path, ROLE_WAY);
	}
}

/* Something new lies at `top`, and the folders in it need watches before the covers go back. */
static void renew_ways(struct watcher *self, const char *top)
{
	SBX_AUTO(sbx_strings) below = { 0 };

	SBX_EACH(way, &self->request.ways)
		if (sbx_path_within(*way, top) && !sbx_equal(*way, top))
			sbx_strings_add(&below, *way);
	watch_ways(self, &below);
	note_replaced(self, top);
}

void look_everywhere(struct watcher *self, int64_t since_ms)
{
	self->blind = self->has_gap = false;
	renew_ways(self, "/");
	SBX_EACH(gitdir, &self->request.gitdirs)
		look_from(self, *gitdir, (struct look){ ROLE_GITDIR, since_ms });
	SBX_EACH(tree, &self->request.trees)
		look_from(self, *tree, (struct look){ ROLE_TREE, since_ms });
}

static void follow(struct watcher *self, const char *folder_path, enum role role,
                   const struct inotify_event *event)
{
	SBX_AUTO_FREE char *path = sbx_path_join(folder_path, event->name);

	if (role != ROLE_TREE && !counts_for_git(role, event->name))
		return;
	if (role != ROLE_TREE)
		note_git(self);
	/* A folder's new mode may let us in at last. */
	if (event->mask & (event->mask & IN_ISDIR ? ARRIVALS | IN_ATTRIB : ARRIVALS)) {
		SBX_AUTO_FD int folder = open_folder(self, folder_path);

		if (folder >= 0)
			look_at(self, folder, path, (struct look){ role, ALL_IS_NEW });
	} else if (role == ROLE_TREE && (event->mask & (IN_MODIFY | IN_CLOSE_WRITE))) {
		note_changed(self, path, S_IFREG);
	}
}

/* No watch lies above a tree, so only its own can tell that its mode lets us in again. */
static void follow_top(struct watcher *self, const char *path)
{
	if (!self->was_shut_out || !sbx_sorted_has(&self->request.trees, path))
		return;
	renew_ways(self, path);
	look_from(self, path, (struct look){ ROLE_TREE, ALL_IS_NEW });
}

void take_event(void *watcher, const struct inotify_event *event)
{
	struct watcher *self = watcher;
	struct folder *folder = find_folder(self, event->wd);

	if (folder && (event->mask & IN_IGNORED))
		forget(self, SBX_TAKE(folder));
	if (!folder)
		return;

	SBX_AUTO_FREE char *above = sbx_strdup(folder->path);

	if (!event->len) {
		if (event->mask & IN_ATTRIB)
			follow_top(self, above);
		return;
	}

	SBX_AUTO_FREE char *path = sbx_path_join(above, event->name);

	if ((event->mask & ARRIVALS) && sbx_sorted_has(&self->request.ways, path))
		renew_ways(self, path);
	for (enum role role = ROLE_TREE; role < ROLE_WAY; role <<= 1)
		if (folder->roles & role)
			follow(self, above, role, event);
}
