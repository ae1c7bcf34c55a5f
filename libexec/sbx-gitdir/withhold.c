/* Secrets that were staged or stashed. They may be in no file of the project any more. */
#include "base/path.h"
#include "glob/glob.h"
#include "objects.h"
#include "seed.h"
#include "stash.h"
#include "store/sorted.h"
#include "workspace/tokens.h"

struct judge {
	const struct repo *repo;
	const struct sbx_strings *secrets;
	struct sbx_globs *masks, *unmask;
	struct sbx_strings with_token; /* ids */
};

static void judge_release(struct judge *judge)
{
	sbx_globs_free(judge->masks);
	sbx_globs_free(judge->unmask);
	sbx_strings_release(&judge->with_token);
}

static int search(void *context, const char *id, const char *content, size_t length,
                  SBX_UNUSED struct sbx_error *err)
{
	struct judge *judge = context;

	if (content && sbx_text_has_token(content, length))
		sbx_strings_add(&judge->with_token, id);
	return 0;
}

static bool is_secret(const struct judge *judge, const char *path, const char *id)
{
	SBX_AUTO_FREE char *absolute = sbx_path_join(judge->repo->top, path);
	const char *shown = sbx_path_within(absolute, judge->repo->site->project);

	if (shown && sbx_sorted_covers(judge->secrets, shown))
		return true;
	if (shown && sbx_globs_cover(judge->unmask, shown))
		return false;
	return sbx_globs_cover(judge->masks, shown ?: path) ||
	       sbx_sorted_has(&judge->with_token, id);
}

/* Adds to *found those of `paths` that are secret. `ids` has the object of each. */
static int find_secrets(struct judge *judge, const struct sbx_strings *paths,
                        const struct sbx_strings *ids, struct sbx_strings *found,
                        struct sbx_error *err)
{
	if (judge->repo->site->masks->count &&
	    objects_read_blobs(judge->repo, ids, SBX_TOKEN_FILE_MAX_BYTES, search, judge, err) < 0)
		return -1;
	sbx_strings_sort_unique(&judge->with_token);
	for (size_t i = 0; i < paths->count; i++)
		if (is_secret(judge, paths->items[i], ids->items[i]))
			sbx_strings_add(found, paths->items[i]);
	return 0;
}

static int search_index(struct judge *judge, struct sowing *sowing, struct sbx_error *err)
{
	SBX_AUTO(changes) staged = { 0 };
	SBX_AUTO(sbx_strings) paths = { 0 };
	SBX_AUTO(sbx_strings) ids = { 0 };

	if (state_read_staged(&staged, judge->repo, &sowing->base, err) < 0)
		return -1;
	SBX_EACH(change, &staged) {
		value_list_objects(PART_INDEX, change->to, true, &ids);
		if (paths.count < ids.count)
			sbx_strings_add(&paths, change->key);
	}
	return find_secrets(judge, &paths, &ids, &sowing->staged_secrets, err);
}

/* Returns 1 if one of `count` stash entries adds a secret to the commit that it was made on. */
static int search_entries(struct judge *judge, char *const *entries, size_t count,
                          struct sbx_strings *found, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) revisions = { 0 };
	SBX_AUTO(sbx_buffer) lines = { 0 };
	SBX_AUTO(sbx_strings) paths = { 0 };
	SBX_AUTO(sbx_strings) ids = { 0 };
	size_t known = found->count;

	for (size_t i = 0; i < count; i++)
		sbx_buffer_addf(&revisions, "%1$s\n^%1$s^\n", entries[i]);
	if (SBX_GIT(&judge->repo->git, &revisions, &lines, err, "rev-list", "--objects",
	            "--missing=allow-any", "--ignore-missing", "--stdin") < 0)
		return -1;
	SBX_GIT_EACH(path, &lines, '\n') {
		const char *id = strsep(&path, " ");

		if (path && *path) {
			sbx_strings_add(&ids, id);
			sbx_strings_add(&paths, path);
		}
	}
	return find_secrets(judge, &paths, &ids, found, err) < 0 ? -1 : found->count > known;
}

/* One run of git clears a whole stash that has no secret. */
static int search_stash(struct judge *judge, struct sowing *sowing, struct sbx_error *err)
{
	struct sbx_strings *found = &sowing->stashed_secrets;
	SBX_AUTO_FREE char *stash = sbx_strdup(state_get(&sowing->base, PART_STASH, "refs/stash"));
	SBX_AUTO(sbx_strings) entries = { 0 };

	value_list_objects(PART_STASH, stash, true, &entries);

	int any = stash ? search_entries(judge, entries.items, entries.count, found, err) : 0;

	if (any <= 0)
		return any;
	SBX_EACH(entry, &entries) {
		int holds = search_entries(judge, entry, 1, found, err);

		if (holds < 0)
			return -1;
		if (holds)
			sbx_replace(&stash, stash_without(stash, *entry));
	}
	state_set(&sowing->base, PART_STASH, "refs/stash", stash);
	sbx_strings_addf(&sowing->seed->notices,
	                 "stash entries that hold a secret (%s) are left out inside",
	                 found->items[0]);
	return 0;
}

/* The user's other working trees, and the folders of this one that lie above the project. */
static int list_unwalked(const struct repo *repo, struct sbx_strings *folders,
                         struct sbx_error *err)
{
	SBX_AUTO_FREE char *worktrees = sbx_path_join(repo->common, "worktrees");
	SBX_AUTO_FREE char *above = sbx_path_parent(repo->site->project);
	SBX_AUTO(sbx_buffer) lines = { 0 };

	for (; *above && sbx_path_within(above, repo->top) && !sbx_equal(above, "/");
	     sbx_replace(&above, sbx_path_parent(above)))
		sbx_strings_add(folders, above);
	if (access(worktrees, F_OK) == 0 &&
	    SBX_GIT(&repo->git, NULL, &lines, err, "worktree", "list", "--porcelain") < 0)
		return -1;
	SBX_GIT_EACH(line, &lines, '\n') {
		const char *top = sbx_after(line, "worktree ");

		if (top && !sbx_equal(top, repo->top))
			sbx_strings_add(folders, top);
	}
	return 0;
}

/* They share the project's objects. A look at their names tells of the usual .env. */
static int search_unwalked(const struct judge *judge, struct seed *seed, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) folders = { 0 };
	SBX_AUTO(sbx_strings) names = { 0 };

	if (list_unwalked(judge->repo, &folders, err) < 0)
		return -1;
	*SBX_PUSH(&seed->sources.paths) = sbx_path_join(judge->repo->common, "worktrees");
	sbx_strings_add_all(&seed->sources.paths, &folders);
	SBX_EACH(folder, &folders)
		seed->vetted |= sbx_folder_list(AT_FDCWD, *folder, &names, err) < 0;
	SBX_EACH(name, &names)
		seed->vetted |= sbx_globs_match(judge->masks, *name) >= 0 &&
		                sbx_globs_match(judge->unmask, *name) < 0;
	return 0;
}

int sow_withholding(struct sowing *sowing, const struct sbx_strings *secrets, struct sbx_error *err)
{
	const struct site *site = sowing->repo->site;
	SBX_AUTO(judge) judge = { sowing->repo, secrets, sbx_globs_new(site->masks),
		                  sbx_globs_new(site->unmask) };

	if (search_index(&judge, sowing, err) < 0 || search_stash(&judge, sowing, err) < 0)
		return -1;
	sowing->seed->vetted = sowing->staged_secrets.count || sowing->stashed_secrets.count;
	return search_unwalked(&judge, sowing->seed, err);
}
