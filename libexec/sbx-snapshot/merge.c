#include "merge.h"

#include "base/path.h"
#include "base/sorted.h"

enum {
	FROM,
	TO,
	NOW,
	SIDES
};

struct merging {
	struct merge *merge;
	struct sbx_strings above_paths; /* the folders on the way to the chosen paths */
	/* Ids of hidden secrets: those that `from` has in a new place, those that we put back. */
	struct sbx_strings moved, returned, returning;
	bool lost_uncovered; /* something that no snapshot holds was deleted, or else moved */
};

/* One name, as the three trees have it. */
struct place {
	const char *path;
	const struct sbx_entry *from, *to, *now;
	bool in_repository; /* one that stays */
};

static bool hides(const struct merging *merging, const struct place *place,
                  const struct sbx_entry *entry)
{
	return sbx_span_hides(merging->merge->span, place->path, entry);
}

static bool has_id(const struct sbx_strings *ids, const struct sbx_entry *entry)
{
	return sbx_sorted_has(ids, sbx_id_format(&entry->id).text);
}

static bool is_chosen(const struct merging *merging, const char *path)
{
	return !merging->merge->paths.count || sbx_sorted_covers(&merging->merge->paths, path);
}

static int keep(struct sbx_strings *list, const struct place *place)
{
	sbx_strings_add(list, *place->path ? place->path : ".");
	return 0;
}

static char *describe_newer(const struct sbx_difference *difference)
{
	const struct sbx_entry *entry = difference->newer;

	return sbx_format("%o %s %s", entry->mode & (S_IFMT | ALLPERMS),
	                  sbx_entry_is_tree(entry) ? "" : sbx_id_format(&entry->id).text,
	                  difference->path);
}

static int note_restored(void *restored, const struct sbx_difference *difference,
                         SBX_UNUSED struct sbx_error *err)
{
	if (!sbx_difference_is_only_above(difference))
		*SBX_PUSH((struct sbx_strings *)restored) = describe_newer(difference);
	return 0;
}

int merge_add_restored(struct merge *merge, const struct sbx_span *span, struct sbx_error *err)
{
	struct sbx_difference whole = { "", &span->from.root, &span->to.root };
	int result = sbx_compare(merge->store, &whole, note_restored, &merge->restored, err);

	sbx_strings_sort_unique(&merge->restored);
	return result;
}

struct edit_search {
	const struct sbx_strings *restored;
	bool found;
};

static int find_edit(void *context, const struct sbx_difference *difference,
                     SBX_UNUSED struct sbx_error *err)
{
	struct edit_search *search = context;
	SBX_AUTO_FREE char *state = describe_newer(difference);

	search->found |= !sbx_difference_is_only_above(difference) &&
	                 !sbx_sorted_has(search->restored, state);
	return search->found ? SBX_COMPARE_SKIP : 0;
}

/* Returns 1 if the name has changed since `from`, 0 if not, and -1 on failure. */
static int was_edited(const struct merging *merging, const struct place *place,
                      struct sbx_error *err)
{
	struct sbx_difference since = { place->path, place->from, place->now };
	struct edit_search search = { &merging->merge->restored };

	return sbx_compare(merging->merge->store, &since, find_edit, &search, err) < 0
	               ? -1
	               : search.found;
}

/*
 * The sandbox could not write a hidden secret: it was moved, or else the change is the user's. But
 * it may have made one, or changed a plain file into one, before that was hidden.
 */
static bool must_spare_secret(const struct merging *merging, const struct place *place)
{
	if (sbx_sorted_has(&merging->merge->late, place->path) && !hides(merging, place, place->to))
		return false;
	if (hides(merging, place, place->now))
		return !has_id(&merging->returned, place->now);
	if (hides(merging, place, place->from))
		return place->now->mode || hides(merging, place, place->to);
	return hides(merging, place, place->to) && place->now->mode &&
	       !has_id(&merging->moved, place->to);
}

static int merge_whole(struct merging *merging, const struct place *place, struct sbx_entry *result,
                       struct sbx_error *err)
{
	struct merge *merge = merging->merge;

	if (!is_chosen(merging, place->path) && !sbx_entry_is_tree(place->to))
		return 0;
	if ((place->to->mode & SBX_UNCOVERED) || must_spare_secret(merging, place) ||
	    ((place->now->mode & SBX_UNCOVERED) && !place->to->mode))
		return keep(&merge->left, place);

	int edited = was_edited(merging, place, err);

	if (edited < 0)
		return -1;
	if (edited)
		keep(&merge->conflicts, place);
	if (edited && !merge->force)
		return 0;
	*result = *place->to;
	return 1;
}

static int note_returning(void *context, const struct sbx_difference *difference,
                          SBX_UNUSED struct sbx_error *err)
{
	struct merging *merging = context;

	if (sbx_span_hides(merging->merge->span, difference->path, difference->newer))
		sbx_strings_add(&merging->returning, sbx_id_format(&difference->newer->id).text);
	return 0;
}

static int merge_place(struct merging *merging, const struct place *place, struct sbx_entry *result,
                       struct sbx_error *err);

static int merge_entries(struct merging *merging, const struct place *folder,
                         struct sbx_tree *merged, struct sbx_tree *trees, struct sbx_error *err)
{
	const struct sbx_store *store = merging->merge->store;
	struct sbx_entry entries[SIDES], result;
	size_t positions[SIDES] = { 0 };

	if (sbx_tree_read(store, folder->from, &trees[FROM], err) < 0 ||
	    sbx_tree_read(store, folder->to, &trees[TO], err) < 0 ||
	    sbx_tree_read(store, folder->now, &trees[NOW], err) < 0)
		return -1;
	for (const char *name; (name = sbx_trees_next(trees, SIDES, positions, entries));) {
		SBX_AUTO_FREE char *path = sbx_path_join(folder->path, name);
		struct place place = { path, &entries[FROM], &entries[TO], &entries[NOW],
			               folder->in_repository ||
			                       (folder->to->mode & SBX_REPOSITORY) };

		if (merge_place(merging, &place, &result, err) < 0)
			return -1;
		if (result.mode)
			*SBX_PUSH(merged) = result;
	}
	return 0;
}

static uint32_t merge_folder_mode(struct merging *merging, const struct place *place)
{
	uint32_t from = place->from->mode & ALLPERMS, to = place->to->mode & ALLPERMS;
	uint32_t now = place->now->mode & ALLPERMS;

	if (!sbx_entry_is_tree(place->now))
		return place->to->mode;
	if (!place->to->mode || !is_chosen(merging, place->path))
		return place->now->mode;
	if (!sbx_entry_is_tree(place->from) || from == to)
		return (place->to->mode & ~ALLPERMS) | now;
	/* Whoever reopens a folder that the run closed to its owner has made no edit. */
	if (now != to && now != (from | (now & S_IRWXU)))
		keep(&merging->merge->conflicts, place);
	return place->to->mode;
}

static int merge_folder(struct merging *merging, const struct place *place,
                        struct sbx_entry *result, struct sbx_error *err)
{
	struct sbx_tree trees[SIDES] = { 0 };
	SBX_AUTO(sbx_tree) merged = { 0 };
	int status = merge_entries(merging, place, &merged, trees, err);
	bool chosen = is_chosen(merging, place->path);
	/* An empty folder exists as in `to` if the run made or removed it, and else as it does now.
	 */
	bool run_decides = chosen && sbx_entry_is_tree(place->from) != sbx_entry_is_tree(place->to);

	if (status == 0 && (merged.count || (run_decides ? place->to : place->now)->mode)) {
		result->mode = merge_folder_mode(merging, place);
		result->id = sbx_tree_add(merging->merge->store, &merged);
	} else {
		*result = (struct sbx_entry){ .name = result->name };
	}
	for (size_t i = 0; i < SIDES; i++)
		sbx_tree_release(&trees[i]);
	return status;
}

static int find_uncovered(void *found, const struct sbx_difference *difference,
                          SBX_UNUSED struct sbx_error *err)
{
	*(bool *)found |= (difference->older->mode & SBX_UNCOVERED) != 0;
	return 0;
}

/* Returns 1 for a folder that the run made but that has to stay, whole. */
static int must_spare_folder(const struct merging *merging, const struct place *place,
                             struct sbx_error *err)
{
	struct sbx_difference removal = { place->path, place->now, place->to };
	bool incomplete = false;

	if (place->to->mode || !sbx_entry_is_tree(place->now))
		return 0;
	if (sbx_after(place->now->name, SBX_QUARANTINED) ||
	    ((place->now->mode & SBX_GENERATED) && merging->lost_uncovered))
		return 1;
	if (!(place->now->mode & SBX_REPOSITORY))
		return 0;
	/* A repository goes only if all of it is saved, and nobody has worked in it since. */
	if (sbx_compare(merging->merge->store, &removal, find_uncovered, &incomplete, err) < 0)
		return -1;
	return incomplete ? 1 : was_edited(merging, place, err);
}

/* Later commits may build on any object, so none is taken out of a repository that stays. */
static bool is_new_history(const struct place *place)
{
	const char *objects = strstr(place->path, "/objects/");

	return place->in_repository && !place->to->mode && objects && !strstr(objects, "/info");
}

static int merge_place(struct merging *merging, const struct place *place, struct sbx_entry *result,
                       struct sbx_error *err)
{
	const struct sbx_entry *from = place->from, *to = place->to, *now = place->now;

	*result = *now;
	if (sbx_entry_equal(from, to) || sbx_entry_equal(now, to) || is_new_history(place) ||
	    sbx_sorted_has(&merging->merge->spared, place->path) ||
	    !(is_chosen(merging, place->path) ||
	      sbx_sorted_has(&merging->above_paths, place->path)))
		return 0;

	int spare = must_spare_folder(merging, place, err);

	if (spare)
		return spare < 0 ? -1 : keep(&merging->merge->left, place);
	if (sbx_entry_is_tree_or_absent(to) && sbx_entry_is_tree_or_absent(now) &&
	    (sbx_entry_is_tree_or_absent(from) || to->mode))
		return merge_folder(merging, place, result, err);

	int taken = merge_whole(merging, place, result, err);

	if (taken <= 0)
		return taken;
	if (!sbx_entry_is_tree(to))
		return note_returning(merging, &(struct sbx_difference){ place->path, now, to },
		                      err);

	/* A folder that comes back in place of a file is built up from nothing. */
	const struct sbx_entry absent = { .name = to->name };

	return merge_folder(merging, &(struct place){ place->path, &absent, to, &absent }, result,
	                    err);
}

static int survey(void *context, const struct sbx_difference *difference,
                  SBX_UNUSED struct sbx_error *err)
{
	struct merging *merging = context;

	if (sbx_span_hides(merging->merge->span, difference->path, difference->older))
		sbx_strings_add(&merging->moved, sbx_id_format(&difference->older->id).text);
	if ((difference->newer->mode & SBX_UNCOVERED) && !S_ISDIR(difference->older->mode))
		merging->lost_uncovered |= S_ISDIR(difference->newer->mode);
	return 0;
}

static void list_above(const struct sbx_strings *paths, struct sbx_strings *above)
{
	sbx_strings_add(above, "");
	SBX_EACH(path, paths)
		for (const char *slash = *path; (slash = strchr(slash, '/')); slash++)
			*SBX_PUSH(above) = sbx_strndup(*path, slash - *path);
	sbx_strings_sort_unique(above);
}

static int merge_passes(struct merging *merging, const struct place *top, struct sbx_entry *result,
                        struct sbx_error *err)
{
	struct merge *merge = merging->merge;

	list_above(&merge->paths, &merging->above_paths);
	if (sbx_compare(merge->store, &(struct sbx_difference){ "", top->from, top->to }, survey,
	                merging, err) < 0)
		return -1;
	sbx_strings_sort_unique(&merging->moved);
	if (merge_place(merging, top, result, err) < 0)
		return -1;
	if (!merging->returning.count)
		return 0;
	/* A secret may leave the place that the run moved it to, now that it is sure to come back.
	 */
	sbx_strings_add_all(&merging->returned, &merging->returning);
	sbx_strings_sort_unique(&merging->returned);
	sbx_strings_release(&merge->conflicts);
	sbx_strings_release(&merge->left);
	return merge_place(merging, top, result, err);
}

int merge_back(struct merge *merge, const struct sbx_entry *now, struct sbx_entry *result,
               struct sbx_error *err)
{
	struct place top = { "", &merge->span->from.root, &merge->span->to.root, now };
	struct merging merging = { merge };
	int status = merge_passes(&merging, &top, result, err);

	sbx_strings_release(&merging.above_paths);
	sbx_strings_release(&merging.moved);
	sbx_strings_release(&merging.returned);
	sbx_strings_release(&merging.returning);
	return status;
}

void merge_release(struct merge *merge)
{
	sbx_strings_release(&merge->paths);
	sbx_strings_release(&merge->late);
	sbx_strings_release(&merge->spared);
	sbx_strings_release(&merge->restored);
	sbx_strings_release(&merge->conflicts);
	sbx_strings_release(&merge->left);
}
