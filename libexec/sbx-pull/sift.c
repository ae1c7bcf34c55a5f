/* From the copy as it is to the tree that is offered: `base`, with the changes that may come out.
 */
#include "pull.h"

#include "base/path.h"
#include "base/sorted.h"

bool is_bare_layout(const struct sbx_tree *tree)
{
	uint32_t head = sbx_tree_find(tree, "HEAD")->mode;

	return head && !S_ISDIR(head) &&
	       (sbx_tree_find(tree, "commondir")->mode ||
	        (sbx_tree_find(tree, "objects")->mode && sbx_tree_find(tree, "refs")->mode));
}

static int strand(struct sieve *sieve, const char *path, const char *reason)
{
	sbx_strings_addf(&sieve->stranded, "%s, %s", path, reason);
	return 0;
}

/* Returns true if the change stays in the copy because git makes nothing of it either. */
static bool is_disposable(struct sieve *sieve, const char *path, const struct sbx_entry *tip,
                          bool generated)
{
	SBX_AUTO_FREE char *asked = sbx_format("%s%s", path, generated ? "/" : "");

	if (!sieve->disposable) {
		sbx_strings_add(&sieve->asked, asked);
		return true;
	}
	if (!sbx_sorted_has(sieve->disposable, asked) || (sieve->with_ignored && !generated))
		return false;
	sbx_strings_add(&sieve->ignored, asked);
	if (!generated && (S_ISREG(tip->mode) || S_ISLNK(tip->mode) || S_ISDIR(tip->mode)))
		sbx_strings_add(&sieve->written, path);
	return true;
}

/* A link above a frozen path would decide what is found there. */
static bool is_frozen(const struct sieve *sieve, const char *path, const struct sbx_entry *tip)
{
	if (S_ISLNK(tip->mode))
		SBX_EACH(frozen, &sieve->job->frozen)
			if (sbx_path_within(*frozen, path))
				return true;
	return sbx_sorted_has(&sieve->job->frozen, path);
}

static int sift_entry(struct sieve *sieve, const char *path, const struct sbx_entry *base,
                      const struct sbx_entry *tip, struct sbx_entry *result, struct sbx_error *err);

/* Without its HEAD, a new bare layout is only a folder. */
static void disarm(struct sieve *sieve, const char *path, struct sbx_tree *kept)
{
	SBX_AUTO_FREE char *head_path = sbx_path_join(path, "HEAD");

	SBX_EACH(entry, kept)
		if (sbx_equal(entry->name, "HEAD"))
			*entry = kept->items[--kept->count];
	strand(sieve, head_path, "which would make its folder a repository");
}

static int sift_entries(struct sieve *sieve, const char *path, const struct sbx_tree trees[2],
                        struct sbx_tree *kept, struct sbx_error *err)
{
	struct sbx_entry entries[2], result;
	size_t positions[2] = { 0 };

	for (const char *name; (name = sbx_trees_next(trees, 2, positions, entries));) {
		SBX_AUTO_FREE char *child = sbx_path_join(path, name);

		if (sift_entry(sieve, child, &entries[0], &entries[1], &result, err) < 0)
			return -1;
		if (result.mode)
			*SBX_PUSH(kept) = result;
	}
	if (is_bare_layout(kept) && !is_bare_layout(&trees[0]))
		disarm(sieve, path, kept);
	return 0;
}

static int sift_folder(struct sieve *sieve, const char *path, const struct sbx_entry *base,
                       const struct sbx_entry *tip, struct sbx_entry *result, struct sbx_error *err)
{
	struct sbx_store *store = &sieve->job->store;
	struct sbx_tree trees[2] = { 0 };
	SBX_AUTO(sbx_tree) kept = { 0 };
	bool failed = sbx_tree_read(store, base, &trees[0], err) < 0 ||
	              sbx_tree_read(store, tip, &trees[1], err) < 0 ||
	              sift_entries(sieve, path, trees, &kept, err) < 0;

	/* A new folder comes only with something in it, or if it was made empty. */
	if (kept.count || (tip->mode && (S_ISDIR(base->mode) || !trees[1].count))) {
		result->mode = (tip->mode && *path ? tip : base)->mode & ~SBX_REPOSITORY;
		result->id = sbx_tree_add(store, &kept);
	} else if (!tip->mode) {
		*result = *tip;
	}
	sbx_tree_release(&trees[0]);
	sbx_tree_release(&trees[1]);
	return failed ? -1 : 0;
}

static int sift_entry(struct sieve *sieve, const char *path, const struct sbx_entry *base,
                      const struct sbx_entry *tip, struct sbx_entry *result, struct sbx_error *err)
{
	uint32_t marks = base->mode | tip->mode;

	*result = *base;
	if (sbx_entry_equal(base, tip))
		return 0;
	if (strcasecmp(tip->name, ".git") == 0)
		return base->mode ? 0 : strand(sieve, path, "a repository that the sandbox made");
	if (is_frozen(sieve, path, tip))
		return strand(sieve, path, "which is held back, or which git would run or obey");
	if (S_ISDIR(base->mode) && (base->mode & SBX_REPOSITORY))
		return strand(sieve, path, "a bare repository");
	if ((marks & SBX_GENERATED) && is_disposable(sieve, path, tip, true))
		return 0;
	if (marks & SBX_UNCOVERED)
		return !(marks & SBX_GENERATED) && is_disposable(sieve, path, tip, false)
		               ? 0
		               : strand(sieve, path, "which no snapshot covers");
	if (S_ISDIR(tip->mode) || (S_ISDIR(base->mode) && !tip->mode))
		return sift_folder(sieve, path, base, tip, result, err);
	if (is_disposable(sieve, path, tip, false))
		return 0;
	/* A socket or a FIFO is nobody's work. */
	*result = sbx_entry_is_blob(tip) ? *tip : (struct sbx_entry){ tip->name };
	result->mode &= ~(S_ISUID | S_ISGID | SBX_SECRET);
	return 0;
}

int sift(struct sieve *sieve, const struct sbx_entry *base, const struct sbx_entry *tip,
         struct sbx_entry *result, struct sbx_error *err)
{
	sbx_strings_release(&sieve->stranded);
	return sift_entry(sieve, "", base, tip, result, err);
}

void sieve_release(struct sieve *sieve)
{
	sbx_strings_release(&sieve->asked);
	sbx_strings_release(&sieve->ignored);
	sbx_strings_release(&sieve->written);
	sbx_strings_release(&sieve->stranded);
}
