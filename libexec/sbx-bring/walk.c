/* Finding the files to copy. Links are followed, but not to what could be a secret. */
#include "copies.h"

#include "base/path.h"
#include "glob/glob.h"

#include <fnmatch.h>

#define MAX_ITEMS 20000
#define MAX_DEPTH 32
#define GRANT_FIX "if the agent may read it, add it to filesystem.allow_read"

struct walk {
	struct job *job;
	struct items *items;
	struct sbx_globs *masks, *unmask;
	struct sbx_strings private; /* the agent's logins and settings, resolved */
	size_t bytes, visits;
	mode_t usual_readers; /* those that the umask leaves, beside the owner */
};

/* A folder on the way down. */
struct level {
	const struct level *up;
	const char *real;
	const char *checkout; /* the nearest git checkout, if it lies below the top */
	int depth;
};

static void drop_items(struct items *items, size_t kept)
{
	while (items->count > kept) {
		free(items->items[--items->count].name);
		free(items->items[items->count].real);
	}
}

void items_release(struct items *items)
{
	drop_items(items, 0);
	free(items->items);
}

/* `is_entry` if its folder has passed, so that only the last name is new. */
static bool is_masked(const struct walk *walk, const char *path, bool is_entry)
{
	return (is_entry ? sbx_globs_match(walk->masks, path) >= 0
	                 : sbx_globs_cover(walk->masks, path)) &&
	       !sbx_globs_cover(walk->unmask, path);
}

/* Managers of dotfiles rename a file, but they keep its kind. */
static bool is_same_kind(const struct item *item)
{
	const char *ours = sbx_path_name(item->name), *theirs = sbx_path_name(item->real);
	const char *ending = strrchr(ours, '.');

	return strstr(theirs, ours) || (ending && sbx_equal(ending, strrchr(theirs, '.'))) ||
	       item->status.st_mode & S_IXUSR;
}

/* Skills are cloned from strangers, whose links must not choose among the user's files. */
static const char *judge_link(const struct walk *walk, const struct level *in,
                              const struct item *item)
{
	if (in->checkout && !sbx_path_within(item->real, in->checkout))
		return "it is a link out of its git checkout";
	if (!S_ISREG(item->status.st_mode))
		return NULL;
	if (walk->usual_readers && !(item->status.st_mode & walk->usual_readers))
		return "it is a link to a file that only you may read";
	return is_same_kind(item) ? NULL : "it is a link to another kind of file";
}

static const char *judge(struct walk *walk, const struct level *in, const char *path,
                         struct item *item)
{
	struct sbx_viewer *viewer = viewer_of(walk->job);
	bool is_link = lstat(path, &item->status) == 0 && S_ISLNK(item->status.st_mode);
	const char *why = is_link || item->is_top ? sbx_viewer_vet(viewer, path, &item->real)
	                                          : sbx_viewer_vet_entry(viewer, path);

	item->real = item->real ?: sbx_strdup(path);
	if (why || (is_link && lstat(item->real, &item->status) < 0))
		return why ?: "it leads nowhere";
	if (!S_ISREG(item->status.st_mode) && !S_ISDIR(item->status.st_mode))
		return "it is no file or folder";
	if (is_masked(walk, item->name, !item->is_top) ||
	    is_masked(walk, item->real + 1, !item->is_top && !is_link))
		return "it is named like a secret";
	if (sbx_strings_has(&walk->private, item->real))
		return "it leads to the agent's own login or settings";
	for (const struct level *level = in; level->real; level = level->up)
		if (sbx_path_within(level->real, item->real))
			return "it leads to a folder above itself";
	if (in->depth == MAX_DEPTH)
		return "it lies too deep";
	return is_link ? judge_link(walk, in, item) : NULL;
}

static bool is_full(const struct walk *walk)
{
	return walk->visits > MAX_ITEMS || walk->bytes > COPY_MAX_BYTES;
}

static void visit(struct walk *walk, const struct level *in, const char *path, const char *name);

static void visit_folder(struct walk *walk, const struct level *in, const struct item *folder)
{
	struct level level = { in, folder->real, in->checkout, in->depth + 1 };
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error err;

	if (sbx_folder_list(AT_FDCWD, folder->real, &names, &err) < 0)
		leave_behind(walk->job, folder->real, err.message, NULL);
	if (sbx_strings_has(&names, ".git"))
		level.checkout = folder->real;
	SBX_EACH(entry, &names) {
		SBX_AUTO_FREE char *path = sbx_path_join(folder->real, *entry);
		SBX_AUTO_FREE char *name = sbx_path_join(folder->name, *entry);

		if (!sbx_equal(*entry, ".git") && !is_full(walk))
			visit(walk, &level, path, name);
	}
}

static void visit(struct walk *walk, const struct level *in, const char *path, const char *name)
{
	struct item item = { sbx_strdup(name), .is_top = !in->depth };
	const char *why = judge(walk, in, path, &item);

	walk->visits++;
	*SBX_PUSH(walk->items) = item;
	if (why) {
		SBX_AUTO_FREE char *what = sbx_format("~/%s", name);

		leave_behind(walk->job, what, why,
		             "if it is no secret, put a plain copy of it there");
		drop_items(walk->items, walk->items->count - 1);
	} else if (S_ISDIR(item.status.st_mode)) {
		visit_folder(walk, in, &item);
	} else {
		walk->bytes += item.status.st_size;
	}
}

static bool is_listed(const struct walk *walk, const char *name)
{
	SBX_EACH(item, walk->items)
		if (item->is_top && sbx_path_within(name, item->name))
			return true;
	return false;
}

/* Returns false unless it is there, and the sandbox lacks it. */
static bool is_wanted(struct walk *walk, const char *written, struct stat *status)
{
	SBX_AUTO_FREE char *path = host_path(walk->job, written);
	SBX_AUTO_FREE char *inside = inside_path(written);

	return lstat(path, status) == 0 && !is_listed(walk, written + strlen("~/")) &&
	       !sbx_viewer_sees(viewer_of(walk->job), inside);
}

static void add_top(struct walk *walk, const char *written)
{
	SBX_AUTO_FREE char *path = host_path(walk->job, written);
	struct walk before = *walk;
	size_t count_before = walk->items->count;
	struct stat status;

	if (!is_wanted(walk, written, &status))
		return;
	visit(walk, &(struct level){ 0 }, path, written + strlen("~/"));
	if (!is_full(walk))
		return;
	leave_behind(walk->job, written, "the set-up is over 20,000 files or 256 MiB", GRANT_FIX);
	drop_items(walk->items, count_before);
	*walk = before;
}

static void add_matches(struct walk *walk, const char *glob)
{
	SBX_AUTO_FREE char *folder = sbx_path_parent(glob);
	SBX_AUTO_FREE char *path = host_path(walk->job, folder);
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error err;

	if (sbx_folder_list(AT_FDCWD, path, &names, &err) < 0)
		leave_behind(walk->job, folder, err.message, NULL);
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *written = sbx_path_join(folder, *name);

		if (fnmatch(sbx_path_name(glob), *name, FNM_PERIOD) == 0)
			add_top(walk, written);
	}
}

/* What a hook only reads may be the file with its token. */
static void add_script(struct walk *walk, const char *written)
{
	SBX_AUTO_FREE char *path = host_path(walk->job, written);
	struct stat status;

	if (!is_wanted(walk, written, &status) || stat(path, &status) < 0 ||
	    !S_ISREG(status.st_mode))
		return;
	if (status.st_mode & S_IXUSR)
		add_top(walk, written);
	else
		leave_behind(walk->job, written,
		             "a command in the settings names it, and it is no program", GRANT_FIX);
}

static void add_private(struct walk *walk, const char *start, const char *name)
{
	SBX_AUTO_FREE char *written = sbx_format("%s%s", start, name);
	SBX_AUTO_FREE char *path = host_path(walk->job, written);
	char *real = realpath(path, NULL);

	if (real)
		*SBX_PUSH(&walk->private) = real;
}

void list_items(struct job *job, struct items *items)
{
	const struct sbx_bring_section *section = &job->harness.bring;
	mode_t mask = umask(0);
	struct walk walk = { job, items, sbx_globs_new_masks(&job->policy->workspace.masks),
		             sbx_globs_new(&job->policy->workspace.unmask),
		             .usual_readers = (S_IRGRP | S_IROTH) & ~mask };

	umask(mask);
	SBX_EACH(file, &job->harness.login.files)
		add_private(&walk, "~/", *file);
	SBX_EACH(settings, &section->settings)
		add_private(&walk, "", settings->path);
	SBX_EACH(spot, &section->mcp.servers)
		add_private(&walk, "", spot->path);
	SBX_EACH(path, &section->copy)
		(strpbrk(sbx_path_name(*path), "*?[") ? add_matches : add_top)(&walk, *path);
	SBX_EACH(path, &job->scripts)
		add_script(&walk, *path);
	sbx_globs_free(walk.masks);
	sbx_globs_free(walk.unmask);
	sbx_strings_release(&walk.private);
}
