#include "scan.h"

#include "base/sorted.h"

struct level {
	struct sbx_tree tree;
	struct level **below; /* one for each entry, NULL until it is asked about */
};

struct baseline {
	const struct sbx_store *store;
	struct sbx_snapshot snapshot;
	struct level *top;
	struct sbx_strings masked, visible;
	bool failed;
	struct sbx_error failure;
};

int baseline_open(struct scan *scan, struct sbx_error *err)
{
	struct baseline *baseline = scan->baseline = sbx_alloc(sizeof(*baseline));

	baseline->store = scan->store;
	if (sbx_snapshot_read(scan->store, scan->request->since, &baseline->snapshot, err) < 0)
		return -1;
	sbx_strings_add_all(&baseline->masked, &scan->request->masked);
	sbx_strings_add_all(&baseline->visible, &scan->request->visible);
	sbx_strings_add_all(&baseline->visible, &baseline->snapshot.visible);
	sbx_strings_sort_unique(&baseline->masked);
	sbx_strings_sort_unique(&baseline->visible);
	return 0;
}

static struct level *read_level(struct baseline *baseline, const struct sbx_entry *folder)
{
	struct level *level = sbx_alloc(sizeof(*level));

	if (sbx_tree_read(baseline->store, folder, &level->tree, &baseline->failure) < 0) {
		baseline->failed = true;
		sbx_tree_release(&level->tree);
	}
	level->below = sbx_alloc((level->tree.count + 1) * sizeof(*level->below));
	return level;
}

const struct sbx_entry *baseline_entry(struct baseline *baseline, const char *path)
{
	const struct sbx_entry *entry = &baseline->snapshot.root;
	struct level **level = &baseline->top;
	SBX_AUTO(sbx_strings) names = { 0 };

	sbx_strings_split(&names, path, '/');
	SBX_EACH(name, &names) {
		if (!*level)
			*level = read_level(baseline, entry);
		entry = sbx_tree_find(&(*level)->tree, *name);
		if (!entry->mode)
			break;
		level = &(*level)->below[entry - (*level)->tree.items];
	}
	return entry;
}

bool baseline_masked(const struct baseline *baseline, const char *path)
{
	return sbx_sorted_covers(&baseline->masked, path);
}

bool baseline_hid(struct baseline *baseline, const char *path)
{
	return (baseline_entry(baseline, path)->mode & SBX_SECRET) &&
	       (baseline_masked(baseline, path) || !sbx_sorted_covers(&baseline->visible, path));
}

struct finishing {
	struct baseline *baseline;
	struct sbx_strings *visible;
};

static int note_visible(void *context, const struct sbx_difference *difference,
                        SBX_UNUSED struct sbx_error *err)
{
	const struct finishing *finishing = context;

	if ((difference->older->mode & SBX_SECRET) &&
	    !baseline_hid(finishing->baseline, difference->path))
		sbx_strings_add(finishing->visible, difference->path);
	return sbx_entry_is_tree(difference->older) ? 0 : SBX_COMPARE_SKIP;
}

int baseline_finish(struct scan *scan, struct sbx_snapshot *snapshot, struct sbx_error *err)
{
	struct baseline *baseline = scan->baseline;
	struct sbx_difference whole = { "", &baseline->snapshot.root, &snapshot->root };
	struct finishing finishing = { baseline, &snapshot->visible };

	if (sbx_entry_equal(whole.older, whole.newer))
		sbx_strings_add_all(&snapshot->visible, &baseline->snapshot.visible);
	/* The new trees can be compared only once they are written. */
	else if (baseline->visible.count &&
	         (sbx_store_commit(scan->store, err) < 0 ||
	          sbx_compare(scan->store, &whole, note_visible, &finishing, err) < 0))
		return -1;
	if (baseline->failed)
		*err = baseline->failure;
	return baseline->failed ? -1 : 0;
}

static void level_free(struct level *level)
{
	if (!level)
		return;
	for (size_t i = 0; i < level->tree.count; i++)
		level_free(level->below[i]);
	sbx_tree_release(&level->tree);
	free(level->below);
	free(level);
}

void baseline_free(struct baseline *baseline)
{
	if (!baseline)
		return;
	level_free(baseline->top);
	sbx_snapshot_release(&baseline->snapshot);
	sbx_strings_release(&baseline->masked);
	sbx_strings_release(&baseline->visible);
	free(baseline);
}
