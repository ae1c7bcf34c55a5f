#include "route.h"

#include "base/sorted.h"
#include "store/compare.h"

/* Paths that have changed, each with all below it. */
struct region {
	struct sbx_strings paths, above;
};

static void region_release(struct region *region)
{
	sbx_strings_release(&region->paths);
	sbx_strings_release(&region->above);
}

static void region_close(struct region *region)
{
	sbx_strings_sort_unique(&region->paths);
	SBX_EACH(path, &region->paths)
		for (const char *slash = *path; (slash = strchr(slash, '/')); slash++)
			*SBX_PUSH(&region->above) = sbx_strndup(*path, slash - *path);
	sbx_strings_sort_unique(&region->above);
}

static bool region_meets(const struct region *region, const char *path)
{
	return sbx_sorted_covers(&region->paths, path) || sbx_sorted_has(&region->above, path);
}

/* What tools generate is nobody's edit, and goes back with the calls. */
static int add_path(void *region, const struct sbx_difference *difference,
                    SBX_UNUSED struct sbx_error *err)
{
	const struct sbx_entry *older = difference->older, *newer = difference->newer;
	struct sbx_id empty = sbx_id_of_object(SBX_OBJECT_TREE, "", 0);

	if ((older->mode | newer->mode) & (SBX_UNCOVERED | SBX_GENERATED))
		return SBX_COMPARE_SKIP;
	if (sbx_entry_is_tree(newer) &&
	    (sbx_entry_is_tree(older) || (!older->mode && !sbx_id_equal(&newer->id, &empty))))
		return 0;
	sbx_strings_add(&((struct region *)region)->paths, difference->path);
	return SBX_COMPARE_SKIP;
}

static int region_add(struct region *region, const struct sbx_store *store, const char *older,
                      const char *newer, struct sbx_error *err)
{
	SBX_AUTO(sbx_span) span = { 0 };

	if (sbx_span_read(&span, store, older, newer, err) < 0)
		return -1;
	return sbx_compare(store, &(struct sbx_difference){ "", &span.from.root, &span.to.root },
	                   add_path, region, err);
}

/* The last line of the calls up to `number`, before any later call has changed anything. */
static const struct sbx_step *find_cut(const struct sbx_steps *lines, int64_t number)
{
	const struct sbx_step *cut = lines->items;

	SBX_EACH(line, lines) {
		bool is_of_call = line->kind == SBX_STEP_CALL || line->kind == SBX_STEP_EFFECT;

		if (is_of_call && line->number <= number)
			cut = line;
		else if (is_of_call && line->work.tree.after)
			break;
	}
	return cut;
}

static struct sbx_moment moment_at(const struct sbx_steps *lines, const struct sbx_step *line)
{
	while (line > lines->items && !line->work.tree.after)
		line--;
	return (struct sbx_moment){ line->work.tree.after, line->work.git.after };
}

static const struct sbx_step *start_of_run(const struct sbx_steps *lines,
                                           const struct sbx_step *line)
{
	while (line > lines->items && line->kind != SBX_STEP_START)
		line--;
	return line;
}

/* The changes after the cut, by who made them. */
struct shares {
	struct region earlier, between, taken;
	struct region net; /* what differs between the two ends */
};

static void shares_release(struct shares *shares)
{
	region_release(&shares->earlier);
	region_release(&shares->between);
	region_release(&shares->taken);
	region_release(&shares->net);
}

static struct region *share_of(struct shares *shares, const struct sbx_step *line, int64_t number)
{
	if (line->kind == SBX_STEP_BETWEEN)
		return &shares->between;
	return line->kind == SBX_STEP_EFFECT && line->number <= number ? &shares->earlier
	                                                               : &shares->taken;
}

static int gather(struct shares *shares, struct region *share, const struct sbx_store *store,
                  const struct sbx_steps *later, int64_t number, struct sbx_error *err)
{
	SBX_EACH(line, later)
		if (line->file_count && share_of(shares, line, number) == share &&
		    region_add(share, store, line->work.tree.before, line->work.tree.after, err) <
		            0)
			return -1;
	region_close(share);
	return 0;
}

static void divide(const struct shares *shares, const struct region *share,
                   struct sbx_strings *alone, struct sbx_strings *too)
{
	SBX_EACH(path, &share->paths)
		if (region_meets(&shares->net, *path))
			sbx_strings_add(region_meets(&shares->taken, *path) ? too : alone, *path);
}

static int find_shares(struct route *route, const struct sbx_store *store,
                       const struct sbx_steps *later, int64_t number, struct sbx_error *err)
{
	SBX_AUTO(shares) shares = { 0 };

	if (gather(&shares, &shares.earlier, store, later, number, err) < 0 ||
	    gather(&shares, &shares.between, store, later, number, err) < 0)
		return -1;
	if (!shares.earlier.paths.count && !shares.between.paths.count)
		return 0;
	if (gather(&shares, &shares.taken, store, later, number, err) < 0 ||
	    region_add(&shares.net, store, route->to.tree, route->from.tree, err) < 0)
		return -1;
	region_close(&shares.net);
	divide(&shares, &shares.earlier, &route->earlier, &route->earlier_too);
	divide(&shares, &shares.between, &route->between, &route->between_too);
	return 0;
}

int route_find(struct route *route, const struct sbx_record *record, const struct sbx_steps *lines,
               int64_t number, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_record_store(record);
	const struct sbx_step *cut = find_cut(lines, number), *start = start_of_run(lines, cut);
	size_t taken = cut + 1 - lines->items;
	const struct sbx_steps later = { lines->items + taken, lines->count - taken };
	SBX_AUTO(sbx_store) store = { 0 };

	route->from = moment_at(lines, &lines->items[lines->count - 1]);
	route->to = moment_at(lines, cut);
	if (!start->work.tree.after)
		return sbx_fail(err, "no_snapshot", "step %lld of %s ran without a snapshot",
		                (long long)number, record->name);
	if (sbx_store_open_to_read(&store, folder, err) < 0 ||
	    find_shares(route, &store, &later, number, err) < 0)
		return -1;
	/* What a copy holds is checked when it is pulled. */
	return sbx_record_has_copy(record)
	               ? 0
	               : route_find_dangers(route, &store, sbx_record_project(record), start, err);
}

void route_release(struct route *route)
{
	sbx_strings_release(&route->earlier);
	sbx_strings_release(&route->earlier_too);
	sbx_strings_release(&route->between);
	sbx_strings_release(&route->between_too);
	sbx_strings_release(&route->on_open);
	sbx_strings_release(&route->of_git);
}
