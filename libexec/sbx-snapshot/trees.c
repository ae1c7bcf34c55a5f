/* From nodes to the trees that the store keeps. */
#include "scan.h"

/* The time of the last change is in it because, unlike the others, no program can set it. */
static struct sbx_id fingerprint(const struct node *node)
{
	const struct stamp *stamp = &node->facts.stamp;
	SBX_AUTO(sbx_buffer) state = { 0 };

	if (!node_is(node, S_IFDIR) || (node->facts.flags & NODE_SEALED)) {
		int64_t numbers[] = { stamp->inode, stamp->bytes, stamp->modified_ns,
			              stamp->changed_ns };

		return sbx_id_of_bytes(numbers, sizeof(numbers));
	}
	SBX_EACH(child, node) {
		struct sbx_id id = fingerprint(child);

		sbx_buffer_add(&state, child->name, strlen(child->name) + 1);
		sbx_buffer_add(&state, &child->facts.stamp.mode, sizeof(child->facts.stamp.mode));
		sbx_buffer_add(&state, &id, sizeof(id));
	}
	return sbx_id_of_bytes(state.data, state.length);
}

static int add_tree(struct sbx_store *store, struct node *folder, struct sbx_error *err)
{
	SBX_AUTO(sbx_tree) tree = { 0 };

	SBX_EACH(child, folder) {
		if (child->facts.flags & NODE_GONE)
			continue;
		if (node_is(child, S_IFDIR) && !child->is_stale) {
			*SBX_PUSH(&tree) = node_entry(child);
			continue;
		}
		if (child->facts.marks & SBX_UNCOVERED)
			child->facts.id = fingerprint(child);
		else if (!node_is(child, S_IFDIR) && !(child->facts.flags & NODE_STORED))
			child->facts.id = (struct sbx_id){ 0 };
		else if (node_is(child, S_IFDIR) && add_tree(store, child, err) < 0)
			return -1;
		*SBX_PUSH(&tree) = node_entry(child);
	}
	folder->facts.id = sbx_tree_add(store, &tree);
	return sbx_store_spill(store, &store->draft, err);
}

int trees_add(struct scan *scan, struct sbx_error *err)
{
	if (scan->watches)
		again_mark_stale(&scan->root);
	if (add_tree(scan->store, &scan->root, err) < 0)
		return -1;
	if (scan->watches)
		again_settle(&scan->root);
	return 0;
}
