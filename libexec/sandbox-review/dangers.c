/*
 * The end of a run quarantines new repositories and sets aside what runs on opening the folder. A
 * checkpoint is from before that, and may hold such things that were gone again by the end.
 */
#include "route.h"

#include "base/path.h"
#include "base/sorted.h"
#include "store/compare.h"
#include "workspace/on_open.h"

struct search {
	const struct sbx_store *store;
	struct sbx_on_open on_open;
	struct sbx_strings guarded;      /* sorted */
	struct sbx_strings repositories; /* the ids of the user's that have left their place */
	struct sbx_strings runnable, of_git;
	struct route *route;
};

static void search_release(struct search *search)
{
	sbx_on_open_release(&search->on_open);
	sbx_strings_release(&search->guarded);
	sbx_strings_release(&search->repositories);
	sbx_strings_release(&search->runnable);
	sbx_strings_release(&search->of_git);
}

static int note_repository(void *context, const struct sbx_difference *difference,
                           SBX_UNUSED struct sbx_error *err)
{
	struct search *search = context;

	/* A .git that is a file may lead somewhere else from another place. */
	if ((difference->older->mode & SBX_REPOSITORY) && sbx_entry_is_tree(difference->older))
		sbx_strings_add(&search->repositories, sbx_id_format(&difference->older->id).text);
	return 0;
}

/* The top of a project carries no mark, even where git would take it for a bare repository. */
static int check_top(struct search *search, const struct sbx_entry *top, struct sbx_error *err)
{
	SBX_AUTO(sbx_tree) tree = { 0 };

	if (sbx_tree_read(search->store, top, &tree, err) < 0)
		return -1;
	if (sbx_tree_find(&tree, "HEAD")->mode &&
	    (sbx_tree_find(&tree, "commondir")->mode || sbx_tree_find(&tree, "objects")->mode))
		sbx_strings_split(&search->guarded, "HEAD commondir objects refs config", ' ');
	sbx_strings_sort_unique(&search->guarded);
	return 0;
}

static bool leads_to_guarded(const struct search *search, const char *path)
{
	SBX_EACH(guarded, &search->guarded)
		if (sbx_path_within(*guarded, path))
			return true;
	return false;
}

static int note_danger(void *context, const struct sbx_difference *difference,
                       SBX_UNUSED struct sbx_error *err)
{
	const struct sbx_entry *entry = difference->newer;
	const char *path = difference->path;
	struct search *search = context;

	if (!entry->mode || ((entry->mode & SBX_REPOSITORY) &&
	                     sbx_sorted_has(&search->repositories, sbx_id_format(&entry->id).text)))
		return SBX_COMPARE_SKIP;
	if (((entry->mode & SBX_REPOSITORY) && !sbx_after(entry->name, SBX_QUARANTINED)) ||
	    sbx_sorted_has(&search->guarded, path) ||
	    (S_ISLNK(entry->mode) && leads_to_guarded(search, path))) {
		sbx_strings_add(&search->of_git, path);
		return SBX_COMPARE_SKIP;
	}
	if (!S_ISDIR(entry->mode) && sbx_on_open_matches(&search->on_open, path))
		sbx_strings_add(&search->runnable, path);
	return 0;
}

/* One that is in the project already is no news. */
static int note_coming(void *context, const struct sbx_difference *difference,
                       SBX_UNUSED struct sbx_error *err)
{
	struct search *search = context;

	if (sbx_sorted_has(&search->of_git, difference->path))
		sbx_strings_add(&search->route->of_git, difference->path);
	else if (sbx_sorted_has(&search->runnable, difference->path))
		sbx_strings_add(&search->route->on_open, difference->path);
	return 0;
}

int route_find_dangers(struct route *route, const struct sbx_store *store, const char *project,
                       const struct sbx_step *start, struct sbx_error *err)
{
	SBX_AUTO(search) search = { store, .route = route };
	SBX_AUTO(sbx_span) run = { 0 };
	SBX_AUTO(sbx_span) back = { 0 };
	const struct sbx_difference made = { "", &run.from.root, &run.to.root };
	const struct sbx_difference coming = { "", &back.from.root, &back.to.root };

	sbx_strings_add_all(&search.guarded, &start->guarded);
	if (sbx_on_open_init(&search.on_open, err) < 0 ||
	    sbx_span_read(&run, store, start->work.tree.after, route->to.tree, err) < 0 ||
	    sbx_span_read(&back, store, route->from.tree, route->to.tree, err) < 0 ||
	    check_top(&search, &run.to.root, err) < 0 ||
	    sbx_compare(store, &made, note_repository, &search, err) < 0)
		return -1;
	sbx_on_open_add_links(&search.on_open, project);
	sbx_strings_sort_unique(&search.repositories);
	if (sbx_compare(store, &made, note_danger, &search, err) < 0)
		return -1;
	sbx_strings_sort_unique(&search.of_git);
	sbx_strings_sort_unique(&search.runnable);
	return sbx_compare(store, &coming, note_coming, &search, err);
}
