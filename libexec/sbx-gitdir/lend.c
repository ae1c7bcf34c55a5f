/*
 * Whatever was once staged stays among a repository's objects, packed or loose, with no name to
 * know it by. So one that has secrets lends a copy, of only what the sandbox's refs and index
 * reach. The copy of its history grows pack by pack on a shelf in the cache, and bundles link to
 * the packs.
 */
#include "base/digest.h"
#include "base/path.h"
#include "index.h"
#include "objects.h"
#include "seed.h"
#include "stage/progress.h"
#include "store/sorted.h"

#define CATALOGUE "catalogue.json"
/* Git slows down with many packs, so the shelf then starts again. */
#define SHELF_MAX_FILES 200

/* The shelf has all that `tips` reach, in a history that is cut off as `shallow` says. */
struct catalogue {
	struct sbx_strings tips;
	char *shallow;
};
SBX_SHAPED(catalogue)
SBX_SHAPE(catalogue, SBX_TEXT_LIST(catalogue, tips), SBX_TEXT(catalogue, shallow));

static const struct sbx_stored stored_catalogue = { &catalogue_shape, 1 };

static void describe(struct catalogue *catalogue, const struct repo *repo, const struct state *refs)
{
	SBX_AUTO_FREE char *path = sbx_path_join(repo->common, "shallow");
	SBX_AUTO(sbx_buffer) shallow = { 0 };
	struct sbx_error absent;

	SBX_EACH(entry, &refs->entries)
		if (entry->part <= PART_HEAD)
			value_list_objects(entry->part, entry->value, true, &catalogue->tips);
	sbx_strings_sort_unique(&catalogue->tips);
	if (sbx_file_read(AT_FDCWD, path, SHALLOW_MAX_BYTES, &shallow, &absent) == 0)
		catalogue->shallow = sbx_digest_hex(shallow.data, shallow.length);
}

/* Empties a shelf that cannot be added to, the catalogue first: it sorts before the packs. */
static int take_stock(int shelf, const char *path, const struct catalogue *wanted,
                      struct catalogue *stock, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	if (sbx_folder_list(shelf, ".", &names, err) < 0)
		return -1;
	if (names.count <= SHELF_MAX_FILES &&
	    sbx_stored_load(&stored_catalogue, path, stock, err) == 0 &&
	    sbx_equal(stock->shallow, wanted->shallow))
		return 0;
	catalogue_release(stock);
	SBX_EACH(name, &names)
		if (sbx_tree_remove(shelf, *name, err) < 0)
			return -1;
	return 0;
}

/* Returns false if the shelf has all the tips already. */
static bool list_new(const struct catalogue *wanted, const struct catalogue *stock,
                     struct sbx_buffer *revisions)
{
	SBX_EACH(tip, &wanted->tips)
		if (!sbx_sorted_has(&stock->tips, *tip))
			sbx_buffer_addf(revisions, "%s\n", *tip);
	return revisions->length > 0;
}

/* The user's `git gc` may have dropped an old tip, and git cannot leave out what it lacks. */
static int leave_out(const struct repo *repo, const struct catalogue *stock,
                     struct sbx_buffer *revisions, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) tips = { 0 };
	SBX_AUTO(sbx_buffer) lines = { 0 };

	SBX_EACH(tip, &stock->tips)
		sbx_buffer_addf(&tips, "%s\n", *tip);
	if (tips.length &&
	    SBX_GIT(&repo->git, &tips, &lines, err, "cat-file", "--batch-check=^%(objectname)") < 0)
		return -1;
	SBX_GIT_EACH(line, &lines, '\n')
		if (*line == '^')
			sbx_buffer_addf(revisions, "%s\n", line);
	return 0;
}

static int restock(const struct repo *repo, const struct state *refs, int shelf, const char *folder,
                   struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_path_join(folder, CATALOGUE);
	SBX_AUTO(catalogue) wanted = { 0 };
	SBX_AUTO(catalogue) stock = { 0 };
	SBX_AUTO(sbx_buffer) revisions = { 0 };
	struct sbx_git git;

	describe(&wanted, repo, refs);
	if (take_stock(shelf, path, &wanted, &stock, err) < 0)
		return -1;
	if (!list_new(&wanted, &stock, &revisions))
		return 0;
	if (!stock.tips.count)
		sbx_progress_announce("copying the history without its secrets");

	SBX_AUTO_FREE char *scratch = repo_make_scratch(repo, &git, err);

	if (!scratch || leave_out(repo, &stock, &revisions, err) < 0 ||
	    objects_pack_into(repo, &git, "--no-local", &revisions, folder, err) < 0)
		return -1;
	return sbx_stored_save(&stored_catalogue, path, &wanted, SBX_ATOMIC_ONLY, err);
}

static int link_files(int from, const char *prefix, const char *folder, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	if (sbx_folder_make(folder, err) < 0 || sbx_folder_list(from, ".", &names, err) < 0)
		return -1;
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *path = sbx_path_join(folder, *name);

		if (sbx_after(*name, prefix) && linkat(from, *name, AT_FDCWD, path, 0) < 0 &&
		    errno != EEXIST)
			return sbx_fail_errno(err, "create %s", path);
	}
	return 0;
}

int lend_history(const struct repo *repo, const struct state *refs, const char *bundle,
                 struct sbx_error *err)
{
	SBX_AUTO_FREE char *name = bundle_name(repo->common);
	SBX_AUTO_FREE char *folder = sbx_format("%s/%s.shelf", repo->site->cache, name);
	SBX_AUTO_FREE char *packs = sbx_path_join(bundle, LENT "/pack");
	SBX_AUTO_FD int shelf = sbx_folder_make(folder, err) < 0
	                                ? -1
	                                : sbx_lock(AT_FDCWD, folder, SBX_LOCK_WAIT, err);

	if (shelf < 0 || restock(repo, refs, shelf, folder, err) < 0)
		return -1;
	return link_files(shelf, PACK_PREFIX, packs, err);
}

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

/* Loose objects sort first, so one that git packs meanwhile is not missed. */
static int link_objects(const struct repo *repo, const char *lent, struct sbx_error *err)
{
	SBX_AUTO_FREE char *objects = sbx_path_join(repo->common, "objects");
	SBX_AUTO(sbx_strings) names = { 0 };

	if (sbx_folder_list(AT_FDCWD, objects, &names, err) < 0)
		return -1;
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *source = sbx_path_join(objects, *name);
		SBX_AUTO_FREE char *folder = sbx_path_join(lent, *name);
		SBX_AUTO_FD int from = open(source, O_PATH | O_CLOEXEC);

		if ((strlen(*name) == 2 || sbx_equal(*name, "pack")) &&
		    link_files(from, "", folder, err) < 0)
			return -1;
	}
	return 0;
}

/* The files of a nested repository are walked, and a second name would make each a hazard. */
static bool may_link_objects(const struct repo *repo)
{
	SBX_AUTO_FREE char *own = sbx_path_join(repo->site->project, ".git");
	SBX_AUTO_FREE char *chain = sbx_path_join(repo->common, "objects/info/alternates");

	return access(chain, F_OK) < 0 && (sbx_path_within(repo->common, own) ||
	                                   !sbx_path_within(repo->common, repo->site->project));
}

int sow_lending(struct sowing *sowing, struct sbx_error *err)
{
	const struct repo *repo = sowing->repo;
	SBX_AUTO_FREE char *lent = sbx_path_join(sowing->bundle, LENT);
	bool has_secrets = sowing->seed->vetted;

	sowing->seed->vetted |= repo->site->frozen;
	if (!sowing->seed->vetted)
		return 0;
	/* Without secrets every object will do, as of now. Links fail between two disks. */
	if (!has_secrets && may_link_objects(repo) && link_objects(repo, lent, err) == 0)
		return 0;
	if (sbx_tree_remove(AT_FDCWD, lent, err) < 0 ||
	    lend_history(repo, &sowing->base, sowing->bundle, err) < 0)
		return -1;
	return lend_uncommitted(sowing, err);
}

int lfs_may_hold_secrets(const struct sowing *sowing, struct sbx_error *err)
{
	static const char verdict[] = "\0filter\0lfs";
	const struct repo *repo = sowing->repo;
	SBX_AUTO_FD int top = open(repo->top, O_PATH | O_CLOEXEC);
	SBX_AUTO(stamp) files = { 0 };
	SBX_AUTO(sbx_buffer) paths = { 0 };
	SBX_AUTO(sbx_buffer) filters = { 0 };

	sbx_strings_add_all(&files.paths, &sowing->staged_secrets);
	sbx_strings_add_all(&files.paths, &sowing->stashed_secrets);
	SBX_EACH(mask, &sowing->seed->masked) {
		SBX_AUTO_FREE char *path = sbx_path_join(repo->site->project, mask->path);

		if (stamp_add_tree(&files, top, sbx_path_within(path, repo->top), true, err) < 0)
			return 1;
	}
	SBX_EACH(path, &files.paths)
		sbx_buffer_add(&paths, *path, strlen(*path) + 1);
	if (SBX_GIT(&repo->git, &paths, &filters, err, "check-attr", "--cached", "--stdin", "-z",
	            "filter") < 0)
		return -1;
	return filters.length && memmem(filters.data, filters.length, verdict, sizeof(verdict));
}
