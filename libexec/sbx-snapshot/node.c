#include "scan.h"

char *node_path(const struct node *node)
{
	size_t length = 0;

	for (const struct node *part = node; part->parent; part = part->parent)
		length += strlen(part->name) + (part != node);

	char *path = sbx_alloc(length + 1);

	for (const struct node *part = node; part->parent; part = part->parent) {
		size_t part_length = strlen(part->name);

		if (part != node)
			path[--length] = '/';
		length -= part_length;
		memcpy(path + length, part->name, part_length);
	}
	return path;
}

static int compare(const void *name, const void *node)
{
	return strcmp(name, ((const struct node *)node)->name);
}

struct node *node_child(const struct node *folder, const char *name)
{
	return SBX_SEARCH(folder, name, compare);
}

static struct node *node_after(struct node *node)
{
	for (; node->parent; node = node->parent)
		if (node + 1 < node->parent->items + node->parent->count)
			return node + 1;
	return NULL;
}

struct node *node_next(struct node *node)
{
	return node->count && !node->is_settled ? node->items : node_after(node);
}

void node_unsettle(struct node *node)
{
	for (; node; node = node->parent)
		node->is_settled = false;
}

struct sbx_entry node_entry(const struct node *node)
{
	return (struct sbx_entry){ node->name, node->facts.stamp.mode | node->facts.marks,
		                   node->facts.id };
}

void node_release(struct node *node)
{
	SBX_EACH(child, node)
		if (child->items)
			node_release(child);
	if (node->names)
		free(node->items);
	free(SBX_TAKE(node->names));
	node->items = NULL;
	node->count = 0;
}

struct node *node_at(struct node *folder, const char *path)
{
	struct node *node = folder;
	SBX_AUTO(sbx_strings) names = { 0 };

	sbx_strings_split(&names, path, '/');
	for (size_t i = 0; node && i < names.count; i++)
		node = node_child(node, names.items[i]);
	return node;
}
