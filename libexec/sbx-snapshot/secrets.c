/* Secrets, by name and by content, and which of them a run could not see. */
#include "secrets.h"

#include "base/path.h"
#include "base/sorted.h"

static bool is_named(const struct finder *finder, struct node *node, const char *path)
{
	bool generated =
		(node->facts.flags & NODE_IN_GENERATED) || (node->facts.marks & SBX_GENERATED);

	if (!node->naming.is_tried || node->naming.as_generated != generated)
		node->naming = (struct naming){
			true, generated,
			sbx_globs_match(generated ? finder->path_masks : finder->masks, path) >= 0
		};
	return node->naming.matches;
}

static void find_by_name_and_content(struct finder *finder, struct node *folder,
                                     struct sbx_buffer *path, bool in_secret)
{
	size_t folder_bytes = path->length;

	SBX_EACH(node, folder) {
		path->length = folder_bytes;
		sbx_buffer_add_text(path, node->name);

		bool named = in_secret || is_named(finder, node, path->data);

		if ((named || (node->facts.flags & NODE_HAS_TOKEN)) &&
		    !sbx_globs_cover(finder->unmask, path->data)) {
			node->facts.flags |= NODE_SECRET;
			if (node_is(node, S_IFLNK) && !in_secret)
				*SBX_PUSH(&finder->links) = node;
		}
		if (named)
			node->is_settled = false;
		if (node->count && !node->is_settled) {
			sbx_buffer_add_text(path, "/");
			find_by_name_and_content(finder, node, path, named);
		}
	}
}

static void mark_tree(const struct finder *finder, struct node *node)
{
	node_unsettle(node);
	if (!is_unmasked(finder, node))
		node->facts.flags |= NODE_SECRET;
	SBX_EACH(child, node)
		mark_tree(finder, child);
}

/* A link cannot be masked, and what it stands for may lie in the project under a plain name. */
static void follow_links(struct finder *finder)
{
	const char *project = finder->scan->request->project;

	SBX_EACH(link, &finder->links) {
		SBX_AUTO_FREE char *relative = node_path(*link);
		SBX_AUTO_FREE char *path = sbx_path_join(project, relative);
		SBX_AUTO_FREE char *target = realpath(path, NULL);
		const char *inside = target ? sbx_path_within(target, project) : NULL;
		struct node *node = inside && *inside ? node_at(&finder->scan->root, inside) : NULL;

		(*link)->facts.flags &= ~NODE_SECRET;
		if (node && !(node->facts.marks & SBX_GENERATED))
			mark_tree(finder, node);
	}
}

/* At the end of a run, only what the sandbox could not see is kept from its review and undo. */
static bool was_hidden(const struct finder *finder, const struct node *node)
{
	struct baseline *baseline = finder->scan->baseline;
	SBX_AUTO_FREE char *path = node_path(node);
	const struct sbx_entry *then = baseline_entry(baseline, path);
	struct sbx_entry now = node_entry(node);

	if (sbx_entry_equal(then, &now) || (then->mode & now.mode & SBX_UNCOVERED))
		return then->mode & SBX_SECRET;
	for (size_t i = 0; node->secret && i + 1 < node->secret->paths.count; i++)
		if (baseline_hid(baseline, node->secret->paths.items[i]))
			return true;
	if (sbx_sorted_has(&finder->vacated, path) &&
	    !(node->secret && node->secret->paths.count > 1 && baseline_hid(baseline, path)))
		return false;
	return baseline_hid(baseline, path) || baseline_masked(baseline, path);
}

static void mark_and_learn(struct finder *finder)
{
	struct nodes fresh = { 0 };

	for (struct node *node = &finder->scan->root; node; node = node_next(node)) {
		if (!(node->facts.flags & NODE_SECRET))
			continue;
		if (!node_is(node, S_IFDIR))
			node->facts.marks |= SBX_SECRET_LIKE;
		if (!node_is(node, S_IFDIR) &&
		    (!finder->scan->baseline || was_hidden(finder, node)))
			node->facts.marks |= SBX_SECRET;
		if (node->secret && !node->secret->by_content &&
		    (node->facts.flags & NODE_HAS_TOKEN))
			node->secret->by_content = finder->learned = true;
		if (!node->secret && !node_is(node, S_IFLNK))
			*SBX_PUSH(&fresh) = node;
	}
	SBX_EACH(node, &fresh)
		known_add(finder, *node);
	free(fresh.items);
}

static int find(struct finder *finder, struct sbx_error *err)
{
	struct scan *scan = finder->scan;
	SBX_AUTO(sbx_buffer) path = { 0 };

	if (scan->store && known_load(finder, err) < 0)
		return -1;
	find_by_name_and_content(finder, &scan->root, &path, false);
	follow_links(finder);
	known_find(finder);
	links_examine(scan);
	mark_and_learn(finder);
	return scan->store && finder->learned ? known_save(finder, err) : 0;
}

int secrets_find(struct scan *scan, struct sbx_error *err)
{
	const struct sbx_take_request *request = scan->request;
	SBX_AUTO(sbx_strings) with_folder = { 0 };

	if (!request->masks.count && !request->holder)
		return 0;
	SBX_EACH(mask, &request->masks)
		if (strchr(*mask, '/') && !sbx_after(*mask, "**/*"))
			sbx_strings_add(&with_folder, *mask);

	struct finder finder = { scan, sbx_globs_new_masks(&request->masks),
		                 sbx_globs_new(&request->unmask), sbx_globs_new(&with_folder) };
	int result = find(&finder, err);

	sbx_globs_free(finder.masks);
	sbx_globs_free(finder.unmask);
	sbx_globs_free(finder.path_masks);
	memory_release(&finder.memory);
	sbx_strings_release(&finder.vacated);
	free(finder.links.items);
	return result;
}
