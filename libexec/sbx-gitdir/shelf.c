/* A copy of a repository's history. It grows pack by pack in the cache, and bundles link to it. */
#include "adopt.h"
#include "base/digest.h"
#include "base/path.h"
#include "base/sorted.h"
#include "copy.h"
#include "objects.h"
#include "sow.h"

#define CATALOGUE "catalogue.json"
/* Git slows down with many packs. Small ones are joined; past this, the shelf starts again. */
#define SHELF_MAX_FILES 400
#define SMALL_PACKS_MAX_COUNT 24
#define SMALL_PACK_BYTES (256 * SBX_KIB)

/* The shelf has all that `tips` reach, in a history that is cut off as `shallow` says. */
struct catalogue {
	struct sbx_strings tips;
	struct sbx_strings former; /* earlier tips, whose objects it still has */
	char *shallow;
	struct sbx_strings loose; /* but for these objects, which are the user's own files */
	int64_t bytes; /* of its packs, which are not flushed: a crash leaves them short */
};
SBX_SHAPED(catalogue)
SBX_SHAPE(catalogue, SBX_TEXT_LIST(catalogue, tips),
          SBX_TEXT_LIST(catalogue, former, .required = true), SBX_TEXT(catalogue, shallow),
          SBX_TEXT_LIST(catalogue, loose, .sparse = true), SBX_INT(catalogue, bytes));

static const struct sbx_stored stored_catalogue = { &catalogue_shape, 1 };

struct lending {
	const struct repo *repo;
	const struct state *refs;
	const struct sowing *sowing; /* NULL for a running sandbox */
	char *folder;                /* the shelf's */
	int shelf;
};

static void lending_release(struct lending *lending)
{
	free(lending->folder);
	sbx_close(&lending->shelf);
}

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

static void list_former(const struct catalogue *stock, struct catalogue *wanted)
{
	const struct sbx_strings *lists[] = { &stock->tips, &stock->former };

	for (size_t i = 0; i < SBX_COUNT(lists); i++)
		SBX_EACH(tip, lists[i])
			if (!sbx_sorted_has(&wanted->tips, *tip))
				sbx_strings_add(&wanted->former, *tip);
	sbx_strings_sort_unique(&wanted->former);
}

/* Adds to `revisions` a line for each of `tips` that the user's `git gc` has left. */
static int add_present(const struct repo *repo, const struct sbx_strings *tips, const char *sign,
                       struct sbx_buffer *revisions, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) asked = { 0 };
	SBX_AUTO(sbx_buffer) lines = { 0 };
	int count = 0;

	objects_add_lines(&asked, "", tips);
	if (asked.length &&
	    SBX_GIT(&repo->git, &asked, &lines, err, "cat-file", "--batch-check=%(objectname)") < 0)
		return -1;
	SBX_GIT_EACH(line, &lines, '\n') {
		if (strchr(line, ' '))
			continue;
		sbx_buffer_addf(revisions, "%s%s\n", sign, line);
		count++;
	}
	return count;
}

static void keep_listed(struct sbx_strings *tips, struct sbx_strings *listed)
{
	SBX_AUTO(sbx_strings) all = *tips;

	*tips = (struct sbx_strings){ 0 };
	sbx_strings_sort_unique(listed);
	SBX_EACH(tip, &all)
		if (sbx_sorted_has(listed, *tip))
			sbx_strings_add(tips, *tip);
}

/*
 * A commit that was taken back no longer makes a secret public, and one that is gone may hold any.
 * Former tips that the present ones reach are forgotten.
 */
static bool may_hold_secret(const struct sowing *sowing, struct catalogue *wanted)
{
	SBX_AUTO(sbx_buffer) revisions = { 0 };
	SBX_AUTO(sbx_buffer) listing = { 0 };
	SBX_AUTO(sbx_strings) listed = { 0 };
	SBX_AUTO(sbx_strings) secrets = { 0 };
	const struct repo *repo = sowing->repo;
	struct sbx_error ignored;

	/* Told to pass over missing blobs, git passes over missing tips too. */
	if (!repo->partial)
		objects_add_lines(&revisions, "", &wanted->former);
	else if (add_present(repo, &wanted->former, "", &revisions, &ignored) !=
	         (int)wanted->former.count)
		return true;
	objects_add_lines(&revisions, "^", &wanted->tips);
	if (SBX_GIT(&repo->git, &revisions, &listing, &ignored, "rev-list", "--objects",
	            objects_missing_option(repo), "--stdin") != 0 ||
	    search_listing(sowing, &listing, &listed, &secrets, &ignored) != 0)
		return true;
	keep_listed(&wanted->former, &listed);
	return false;
}

/* Returns the size of all the packs. `small` may be NULL; it gets the names of the small ones. */
static int64_t weigh(int shelf, struct sbx_strings *small)
{
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error ignored;
	struct stat status;
	int64_t bytes = 0;

	if (FIND(shelf, "", &names, &ignored, PACK_PREFIX "-*") < 0 ||
	    names.count > SHELF_MAX_FILES)
		return -1;
	SBX_EACH(name, &names) {
		const char *ending = strrchr(*name, '.');

		if (fstatat(shelf, *name, &status, 0) < 0)
			return -1;
		bytes += status.st_size;
		if (small && sbx_equal(ending, ".pack") &&
		    (size_t)status.st_size < SMALL_PACK_BYTES)
			*SBX_PUSH(small) = sbx_strndup(*name, ending - *name);
	}
	return bytes;
}

/* Each commit of the user's adds a pack. */
static int join_small_packs(const struct lending *lending, const struct sbx_git *scratch,
                            struct sbx_error *err)
{
	static const char *const endings[] = { "idx", "pack", "promisor" };
	SBX_AUTO(sbx_strings) small = { 0 };
	SBX_AUTO(sbx_strings) ids = { 0 };
	SBX_AUTO(sbx_buffer) lines = { 0 };

	if (weigh(lending->shelf, &small) < 0 || small.count <= SMALL_PACKS_MAX_COUNT)
		return 0;
	SBX_EACH(stem, &small) {
		SBX_AUTO_FREE char *index = sbx_format("%s/%s.idx", lending->folder, *stem);

		if (objects_list_pack(lending->repo, index, &ids, err) < 0)
			return -1;
		for (size_t i = 0; i < SBX_COUNT(endings); i++) {
			SBX_AUTO_FREE char *name = sbx_format("%s.%s", *stem, endings[i]);

			unlinkat(lending->shelf, name, 0);
		}
	}
	objects_add_lines(&lines, "", &ids);
	return objects_pack_into(lending->repo, scratch, NULL, &lines, lending->folder, err);
}

/* Empties a shelf that cannot be added to, the catalogue first: it sorts before the packs. */
static int take_stock(const struct lending *lending, const char *path, struct catalogue *wanted,
                      struct catalogue *stock, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	if (sbx_stored_load(&stored_catalogue, path, stock, err) == 0 && stock->bytes >= 0 &&
	    stock->bytes == weigh(lending->shelf, NULL) &&
	    sbx_equal(stock->shallow, wanted->shallow)) {
		list_former(stock, wanted);
		if (!lending->sowing || !wanted->former.count ||
		    !may_hold_secret(lending->sowing, wanted))
			return 0;
	}
	sbx_strings_release(&wanted->former);
	catalogue_release(stock);
	if (sbx_folder_list(lending->shelf, ".", &names, err) < 0)
		return -1;
	SBX_EACH(name, &names)
		if (sbx_tree_remove(lending->shelf, *name, err) < 0)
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

static int add_to_shelf(const struct lending *lending, const struct adoption *adoption,
                        const struct catalogue *stock, struct sbx_buffer *revisions,
                        struct sbx_error *err)
{
	int adopted = stock->tips.count ? 0 : adopt_history(adoption, revisions, err);

	if (adopted)
		return adopted;
	/* Git cannot leave out what it lacks. For a sowing, take_stock() has found them all. */
	if (lending->sowing) {
		objects_add_lines(revisions, "^", &stock->tips);
		if (join_small_packs(lending, adoption->scratch, err) < 0)
			return -1;
	} else if (add_present(adoption->repo, &stock->tips, "^", revisions, err) < 0) {
		return -1;
	}
	return objects_pack_into(adoption->repo, adoption->scratch, "--no-local", revisions,
	                         adoption->shelf, err);
}

/* Gives `loose` the objects that the shelf leaves out. Without it, a new shelf leaves out none. */
static int restock(const struct lending *lending, struct sbx_strings *loose, struct sbx_error *err)
{
	const struct repo *repo = lending->repo;
	SBX_AUTO_FREE char *path = sbx_path_join(lending->folder, CATALOGUE);
	SBX_AUTO(catalogue) wanted = { 0 };
	SBX_AUTO(catalogue) stock = { 0 };
	SBX_AUTO(sbx_buffer) revisions = { 0 };
	struct sbx_git git;

	describe(&wanted, repo, lending->refs);
	if (take_stock(lending, path, &wanted, &stock, err) < 0)
		return -1;
	sbx_strings_add_all(&wanted.loose, &stock.loose);
	if (list_new(&wanted, &stock, &revisions)) {
		SBX_AUTO_FREE char *scratch = repo_make_scratch(repo, &git, err);
		const struct adoption adoption = { repo, &git, lending->folder,
			                           loose ? &wanted.loose : NULL };

		if (!scratch || add_to_shelf(lending, &adoption, &stock, &revisions, err) < 0)
			return -1;
		wanted.bytes = weigh(lending->shelf, NULL);
		if (sbx_stored_save(&stored_catalogue, path, &wanted, SBX_FLEETING, err) < 0)
			return -1;
	}
	if (loose)
		sbx_strings_add_all(loose, &wanted.loose);
	return 0;
}

static int link_packs(int shelf, const char *folder, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	if (sbx_folder_list(shelf, ".", &names, err) < 0)
		return -1;
	/* Backwards, a pack comes before the index by which git inside finds it. */
	for (size_t i = names.count; i-- > 0;) {
		SBX_AUTO_FREE char *path = sbx_path_join(folder, names.items[i]);

		if (sbx_after(names.items[i], PACK_PREFIX) &&
		    linkat(shelf, names.items[i], AT_FDCWD, path, 0) < 0 && errno != EEXIST)
			return sbx_fail_errno(err, "create %s", path);
	}
	return 0;
}

int shelf_lend(const struct repo *repo, const struct state *refs, const struct sowing *sowing,
               const char *bundle, struct sbx_error *err)
{
	SBX_AUTO_FREE char *name = bundle_name(repo->common);
	SBX_AUTO(lending) lending = { repo, refs, sowing,
		                      sbx_format("%s/%s.shelf", repo->site->cache, name), -1 };
	SBX_AUTO_FREE char *lent = sbx_path_join(bundle, LENT);
	SBX_AUTO_FREE char *packs = sbx_path_join(lent, "pack");
	SBX_AUTO(sbx_strings) loose = { 0 };

	if (sbx_folder_make(lending.folder, err) < 0 ||
	    (lending.shelf = sbx_lock(AT_FDCWD, lending.folder, SBX_LOCK_WAIT, err)) < 0 ||
	    sbx_folder_make(packs, err) < 0 || restock(&lending, &loose, err) < 0)
		return -1;
	if (adopt_loose(repo, &loose, lent, err) < 0 &&
	    (sbx_tree_remove(lending.shelf, CATALOGUE, err) < 0 ||
	     restock(&lending, NULL, err) < 0))
		return -1;
	return link_packs(lending.shelf, packs, err);
}
