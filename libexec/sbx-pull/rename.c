#include "rename.h"

#include "base/path.h"

/* Past this many pairs to compare, only a file that is unchanged is followed. */
#define MAX_COMPARISONS 1000000

struct candidate {
	struct edit *edit;
	struct outline outline;
};

struct candidates {
	SBX_LIST(struct candidate);
};

struct match {
	struct edit *deleted, *added;
	double likeness;
};

struct matches {
	SBX_LIST(struct match);
};

static void candidates_release(struct candidates *candidates)
{
	SBX_EACH(candidate, candidates)
		outline_release(&candidate->outline);
	free(candidates->items);
}

static void matches_release(struct matches *matches)
{
	free(matches->items);
}

void edits_release(struct edits *edits)
{
	SBX_EACH(edit, edits)
		free(edit->path);
	free(edits->items);
	sbx_strings_release(&edits->gone);
}

static int note_edit(void *context, const struct sbx_difference *difference,
                     SBX_UNUSED struct sbx_error *err)
{
	const struct sbx_entry *older = difference->older, *newer = difference->newer;
	struct edits *edits = context;

	if (S_ISDIR(older->mode) && !newer->mode)
		sbx_strings_add(&edits->gone, difference->path);
	if (sbx_entry_is_blob(older) || sbx_entry_is_blob(newer))
		*SBX_PUSH(edits) = (struct edit){ sbx_strdup(difference->path),
			                          { NULL, older->mode, older->id },
			                          { NULL, newer->mode, newer->id } };
	return 0;
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const struct edit *)a)->path, ((const struct edit *)b)->path);
}

int edits_list(struct edits *edits, const struct sbx_store *store, const struct sbx_entry *base,
               const struct sbx_entry *side, struct sbx_error *err)
{
	if (sbx_compare(store, &(struct sbx_difference){ "", base, side }, note_edit, edits, err) <
	    0)
		return -1;
	SBX_SORT(edits, by_path);
	sbx_strings_sort_unique(&edits->gone);
	return 0;
}

struct edit *edits_find(const struct edits *edits, const char *path)
{
	const struct edit wanted = { (char *)path };

	return SBX_SEARCH(edits, &wanted, by_path);
}

static const struct sbx_entry *content_of(const struct edit *edit)
{
	return edit->newer.mode ? &edit->newer : &edit->older;
}

static int compare_content(const struct edit *a, const struct edit *b)
{
	return sbx_id_compare(&content_of(a)->id, &content_of(b)->id)
	               ?: S_ISLNK(content_of(a)->mode) - S_ISLNK(content_of(b)->mode);
}

static int compare_names(const struct edit *a, const struct edit *b)
{
	return compare_content(a, b) ?: strcmp(sbx_path_name(a->path), sbx_path_name(b->path));
}

static int by_content(const void *first, const void *second)
{
	const struct edit *a = ((const struct candidate *)first)->edit;
	const struct edit *b = ((const struct candidate *)second)->edit;

	return compare_names(a, b) ?: by_path(a, b);
}

static void list_unpaired(struct edits *edits, bool added, struct candidates *candidates)
{
	/* All empty files are equal, which tells nothing. */
	const struct sbx_id empty = sbx_id_of_object(SBX_OBJECT_BLOB, "", 0);

	SBX_EACH(edit, edits)
		if (!edit->partner && !(added ? edit->older : edit->newer).mode &&
		    !sbx_id_equal(&content_of(edit)->id, &empty))
			SBX_PUSH(candidates)->edit = edit;
	SBX_SORT(candidates, by_content);
}

static void pair(struct edit *deleted, struct edit *added)
{
	if (deleted->partner || added->partner)
		return;
	deleted->partner = added;
	added->partner = deleted;
}

static void pair_equal(struct edits *edits, int compare(const struct edit *, const struct edit *))
{
	SBX_AUTO(candidates) deleted = { 0 };
	SBX_AUTO(candidates) added = { 0 };

	list_unpaired(edits, false, &deleted);
	list_unpaired(edits, true, &added);
	for (size_t i = 0, j = 0; i < deleted.count && j < added.count;) {
		int order = compare(deleted.items[i].edit, added.items[j].edit);

		if (order == 0)
			pair(deleted.items[i].edit, added.items[j].edit);
		i += order <= 0;
		j += order >= 0;
	}
}

static int add_matches(const struct sbx_store *store, const struct candidates *deleted,
                       struct edit *added, struct matches *matches, struct sbx_error *err)
{
	SBX_AUTO(outline) outline = { 0 };

	if (outline_read(&outline, store, &added->newer, err) < 0)
		return -1;
	SBX_EACH(candidate, deleted) {
		double likeness = outline_likeness(&candidate->outline, &outline);

		if (likeness >= MIN_LIKENESS)
			*SBX_PUSH(matches) = (struct match){ candidate->edit, added, likeness };
	}
	return 0;
}

static bool keeps_name(const struct match *match)
{
	return sbx_equal(sbx_path_name(match->deleted->path), sbx_path_name(match->added->path));
}

static int best_first(const void *first, const void *second)
{
	const struct match *a = first, *b = second;

	if (a->likeness != b->likeness)
		return a->likeness > b->likeness ? -1 : 1;
	return keeps_name(b) - keeps_name(a) ?: by_path(a->deleted, b->deleted) ?: by_path(a->added, b->added);
}

static int pair_alike(struct edits *edits, const struct sbx_store *store, struct sbx_error *err)
{
	SBX_AUTO(candidates) deleted = { 0 };
	SBX_AUTO(candidates) added = { 0 };
	SBX_AUTO(matches) matches = { 0 };

	SBX_EACH(edit, edits)
		if (edit->matters && !edit->partner)
			SBX_PUSH(&deleted)->edit = edit;
	list_unpaired(edits, true, &added);
	if (!deleted.count || deleted.count * added.count > MAX_COMPARISONS)
		return 0;
	SBX_EACH(candidate, &deleted)
		if (outline_read(&candidate->outline, store, &candidate->edit->older, err) < 0)
			return -1;
	SBX_EACH(candidate, &added)
		if (add_matches(store, &deleted, candidate->edit, &matches, err) < 0)
			return -1;
	SBX_SORT(&matches, best_first);
	SBX_EACH(match, &matches)
		pair(match->deleted, match->added);
	return 0;
}

int edits_pair(struct edits *edits, const struct sbx_store *store, struct sbx_error *err)
{
	pair_equal(edits, compare_names);
	pair_equal(edits, compare_content);
	return pair_alike(edits, store, err);
}
