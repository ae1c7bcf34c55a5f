/*
 * Whatever was once staged stays among a repository's objects, packed or loose, with no name to
 * know it by. So a repository lends only a copy of what the sandbox's refs and index reach.
 */
#include "base/path.h"
#include "index.h"
#include "objects.h"
#include "sow.h"

/* Not for the shelf: what is harmless under this sandbox's masks may be secret under the next's. */
static int lend_uncommitted(const struct sowing *sowing, struct sbx_error *err)
{
	const struct repo *repo = sowing->repo;
	const char *head = state_head_commit(&sowing->base);
	SBX_AUTO_FREE char *packs = sbx_path_join(sowing->bundle, LENT "/pack");
	SBX_AUTO(sbx_buffer) revisions = { 0 };
	struct sbx_git git;
	SBX_AUTO_FREE char *scratch = index_borrow(repo, sowing->bundle, &git, err);

	SBX_EACH(entry, &sowing->base.entries)
		if (entry->part <= PART_STASH)
			objects_add_revisions(&revisions, entry->part == PART_STASH ? "" : "^",
			                      entry->part, entry->value, false);
	/* A partial clone may have fetched the files of HEAD since that went on the shelf. */
	if (head && !repo->partial)
		sbx_buffer_addf(&revisions, "^%s^{tree}\n", head);
	if (!scratch || SBX_GIT(&git, NULL, NULL, err, "update-index", "--clear-resolve-undo") < 0)
		return -1;
	return objects_pack_into(repo, &git, "--indexed-objects", &revisions, packs, err);
}

int sow_lending(struct sowing *sowing, struct sbx_error *err)
{
	const struct repo *repo = sowing->repo;
	bool has_more = sowing->staged.count || repo->partial ||
	                state_get(&sowing->base, PART_STASH, "refs/stash");

	if (has_more && lend_uncommitted(sowing, err) < 0)
		return -1;
	return lend_large_files(repo, sowing->bundle, err);
}
