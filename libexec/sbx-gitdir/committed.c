/* Whether a file of the working tree holds only what one of the user's commits holds. */
#include "committed.h"

#include "base/path.h"
#include "leftovers.h"
#include "objects.h"
#include "session.h"
#include "workspace/on_open.h"

#include <limits.h>

#define BEGAN_FILE "began.json"
#define CONTENT_MAX_BYTES (16 * SBX_MIB)

/* Returns 1 with the id of its content, if the repository has that object. Most files end here. */
static int find_object(const struct repo *repo, const char *path, struct sbx_buffer *id,
                       struct sbx_error *err)
{
	SBX_AUTO_FD int top = open(repo->top, O_PATH | O_CLOEXEC);
	SBX_AUTO_FD int file = sbx_open_beneath(top, path, O_RDONLY, 0);
	SBX_AUTO_FD int link = file < 0 ? sbx_open_beneath(top, path, O_PATH | O_NOFOLLOW, 0) : -1;
	SBX_AUTO(sbx_buffer) content = { 0 };
	char target[PATH_MAX];
	ssize_t length = link < 0 ? -1 : readlinkat(link, "", target, sizeof(target));

	if (length >= 0)
		sbx_buffer_add(&content, target, length);
	else if (file < 0 || sbx_buffer_read_all(&content, file, CONTENT_MAX_BYTES, err) < 0)
		return 0;
	if (SBX_GIT(&repo->git, &content, id, err, "hash-object", "--no-filters", "--stdin") < 0)
		return -1;

	int absent = SBX_GIT(&repo->git, NULL, NULL, err, "cat-file", "-e",
	                     sbx_git_next(id, &(size_t){ 0 }, '\n'));

	return absent < 0 ? -1 : !absent;
}

static int history_has(const struct repo *repo, const struct state *refs, const char *path,
                       const char *id, struct sbx_error *err)
{
	SBX_AUTO_FREE char *find = sbx_format("--find-object=%s", id);
	SBX_AUTO(sbx_buffer) tips = { 0 };
	SBX_AUTO(sbx_buffer) found = { 0 };

	/* The sandbox's commits that went elsewhere are under refs/sandbox/, and vouch for nothing.
	 */
	SBX_EACH(entry, &refs->entries)
		if (entry->part <= PART_HEAD && !sbx_after(entry->key, "refs/sandbox/"))
			objects_add_revisions(&tips, "", entry->part, entry->value, false);
	if (tips.length && SBX_GIT(&repo->git, &tips, &found, err, "log", "--stdin", "--root",
	                           "--max-count=1", "--full-history", "--no-renames", "--no-follow",
	                           "--no-show-signature", "--format=%H", find, "--", path) < 0)
		return -1;
	return found.length > 0;
}

/* At any path, if `path` is NULL. */
static int head_has(const struct repo *repo, const struct state *refs, const char *path,
                    const char *id, struct sbx_error *err)
{
	const char *head = state_head_commit(refs);
	SBX_AUTO(sbx_buffer) entries = { 0 };

	if (head && SBX_GIT(&repo->git, NULL, &entries, err, "ls-tree", "-rz", "--full-tree", head,
	                    "--", path) < 0)
		return -1;
	SBX_GIT_EACH(entry, &entries, '\0')
		if (strstr(strsep(&entry, "\t"), id))
			return 1;
	return 0;
}

int is_committed(const struct repo *repo, const char *path, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) id = { 0 };
	SBX_AUTO(state) refs = { 0 };
	int found = find_object(repo, path, &id, err);

	if (found <= 0)
		return found;
	if (state_read_refs(&refs, &repo->git, err) < 0)
		return -1;
	return head_has(repo, &refs, NULL, id.data, err)
	               ?: history_has(repo, &refs, path, id.data, err);
}

/* Whether a commit holds, at `origin`, what the file `path` does. */
static int was_committed(const struct repo *repo, const struct state *refs, const char *path,
                         const char *origin, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) id = { 0 };
	int found = find_object(repo, path, &id, err);

	if (found <= 0)
		return found;
	return head_has(repo, refs, origin, id.data, err)
	               ?: history_has(repo, refs, origin, id.data, err);
}

int note_beginning(const struct site *site, const char *top, struct sbx_error *err)
{
	SBX_AUTO_FREE char *name = top ? bundle_name(top) : NULL;
	SBX_AUTO_FREE char *base = top ? sbx_format("%s/%s/base.json", site->folder, name) : NULL;
	SBX_AUTO_FREE char *began = sbx_path_join(site->folder, BEGAN_FILE);

	if ((unlink(began) < 0 && errno != ENOENT) ||
	    (base && link(base, began) < 0 && errno != ENOENT && errno != EPERM))
		return sbx_fail_errno(err, "write %s", began);
	return 0;
}

/*
 * A file of the sandbox's worktree stands for that of a commit, but only if it runs on opening
 * there too: a worktree at .opencode/plugin would make plug-ins of ordinary files.
 */
static const char *origin_in_worktree(const struct site *site, const char *top,
                                      const struct sbx_on_open *on_open, const char *path)
{
	SBX_AUTO_FREE char *bundle = bundle_path(site, top);
	const char *origin = leftovers_path_in_worktree(bundle, path);

	return origin && sbx_on_open_matches(on_open, origin) ? origin : NULL;
}

int list_committed(struct site *site, const struct sbx_gitdir_request *request,
                   struct sbx_committed *reply, struct sbx_error *err)
{
	const struct sbx_strings *paths = &request->paths;
	SBX_AUTO_FREE char *began = sbx_path_join(site->folder, BEGAN_FILE);
	SBX_AUTO_FREE char *top = site_find_top(site);
	SBX_AUTO(state) refs = { 0 };
	SBX_AUTO(repo) repo = { 0 };
	SBX_AUTO(sbx_on_open) on_open = { 0 };

	if (sbx_stored_load(&stored_base, began, &refs, err) < 0)
		return err->number == ENOENT ? 0 : -1;
	if (top && (sbx_on_open_init(&on_open, err) < 0 || site_become_owner(site, err) < 0 ||
	            repo_open(&repo, site, top, NULL, err) < 0))
		return -1;
	for (size_t i = 0; top && i < SBX_MIN(paths->count, COMMITTED_MAX_CHECKS); i++) {
		SBX_AUTO_FREE char *path = sbx_path_join(site->project, paths->items[i]);
		const char *own = sbx_path_within(path, top);
		const char *origin = origin_in_worktree(site, top, &on_open, paths->items[i]);
		int held = was_committed(&repo, &refs, own, origin ?: own, err);

		if (held < 0)
			return -1;
		if (held)
			sbx_strings_add(&reply->paths, paths->items[i]);
	}
	return 0;
}
