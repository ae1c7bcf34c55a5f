/* Secrets that were staged, stashed or once committed, and may be in no file any more. */
#include "base/sorted.h"
#include "glob/glob.h"
#include "objects.h"
#include "sow.h"
#include "stash.h"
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
	SBX_AUTO_FREE char *shown = repo_to_project(judge->repo, path);

	if (shown && sbx_sorted_covers(judge->secrets, shown))
		return true;
	if (shown && sbx_globs_cover(judge->unmask, shown))
		return false;
	return sbx_globs_cover(judge->masks, shown ?: path) ||
	       sbx_sorted_has(&judge->with_token, id);
}

/* Adds to *found those of `paths` that are secret. `ids` has the object of each. */
static int find_secrets(const struct sowing *sowing, const struct sbx_strings *paths,
                        const struct sbx_strings *ids, struct sbx_strings *found,
                        struct sbx_error *err)
{
	const struct sbx_gitdir_request *request = sowing->site->request;
	SBX_AUTO(judge) judge = { sowing->repo, sowing->secrets,
		                  sbx_globs_new_masks(&request->masks),
		                  sbx_globs_new(&request->unmask) };

	if (request->masks.count && objects_read_blobs(sowing->repo, ids, SBX_TOKEN_FILE_MAX_BYTES,
	                                               search, &judge, err) < 0)
		return -1;
	sbx_strings_sort_unique(&judge.with_token);
	for (size_t i = 0; i < paths->count; i++)
		if (*paths->items[i] && is_secret(&judge, paths->items[i], ids->items[i]))
			sbx_strings_add(found, paths->items[i]);
	return 0;
}

int sow_staged_secrets(struct sowing *sowing, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) paths = { 0 };
	SBX_AUTO(sbx_strings) ids = { 0 };

	if (state_read_staged(&sowing->staged, sowing->repo, &sowing->base, err) < 0)
		return -1;
	SBX_EACH(change, &sowing->staged) {
		value_list_objects(PART_INDEX, change->to, true, &ids);
		if (paths.count < ids.count)
			sbx_strings_add(&paths, change->key);
	}
	return find_secrets(sowing, &paths, &ids, &sowing->staged_secrets, err);
}

int search_listing(const struct sowing *sowing, struct sbx_buffer *listing,
                   struct sbx_strings *listed, struct sbx_strings *found, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) paths = { 0 };
	size_t known = found->count;

	SBX_GIT_EACH(path, listing, '\n') {
		sbx_strings_add(listed, strsep(&path, " "));
		sbx_strings_add(&paths, path ?: "");
	}
	return find_secrets(sowing, &paths, listed, found, err) < 0 ? -1 : found->count > known;
}

/* Returns 1 if one of `count` stash entries adds a secret to the commit that it was made on. */
static int search_entries(const struct sowing *sowing, char *const *entries, size_t count,
                          struct sbx_strings *found, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) revisions = { 0 };
	SBX_AUTO(sbx_buffer) listing = { 0 };
	SBX_AUTO(sbx_strings) listed = { 0 };

	for (size_t i = 0; i < count; i++)
		sbx_buffer_addf(&revisions, "%1$s\n^%1$s^\n", entries[i]);
	if (SBX_GIT(&sowing->repo->git, &revisions, &listing, err, "rev-list", "--objects",
	            "--missing=allow-any", "--ignore-missing", "--stdin") < 0)
		return -1;
	return search_listing(sowing, &listing, &listed, found, err);
}

/* One run of git clears a whole stash that has no secret. */
int sow_stash(struct sowing *sowing, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) found = { 0 };
	SBX_AUTO_FREE char *stash = sbx_strdup(state_get(&sowing->base, PART_STASH, "refs/stash"));
	SBX_AUTO(sbx_strings) entries = { 0 };

	value_list_objects(PART_STASH, stash, true, &entries);

	int any = stash ? search_entries(sowing, entries.items, entries.count, &found, err) : 0;

	if (any <= 0)
		return any;
	SBX_EACH(entry, &entries) {
		int holds = search_entries(sowing, entry, 1, &found, err);

		if (holds < 0)
			return -1;
		if (holds)
			sbx_replace(&stash, stash_without(stash, *entry));
	}
	state_set(&sowing->base, PART_STASH, "refs/stash", stash);
	sbx_strings_addf(&sowing->seed->notices,
	                 "stash entries that hold a secret (%s) are left out inside",
	                 found.items[0]);
	return 0;
}
