#include "store/tree.h"

#include "base/path.h"
#include "base/sorted.h"
#include "base/text.h"

/* Git takes an entry of this type for a submodule, and so does not look for its object. */
#define TYPE_GITLINK 0160000
#define REAL_TYPE_SHIFT 12

bool sbx_entry_equal(const struct sbx_entry *a, const struct sbx_entry *b)
{
	uint32_t compared = S_IFMT | ALLPERMS | SBX_UNCOVERED | SBX_IN_PIECES;

	return !((a->mode ^ b->mode) & compared) && sbx_id_equal(&a->id, &b->id);
}

static uint32_t stored_mode(uint32_t mode)
{
	if (!(mode & SBX_UNCOVERED))
		return mode;
	return (mode & ~S_IFMT) | TYPE_GITLINK | (mode & S_IFMT) << REAL_TYPE_SHIFT;
}

static uint32_t real_mode(uint32_t mode)
{
	if (!(mode & SBX_UNCOVERED))
		return mode;
	return (mode & ~(S_IFMT | S_IFMT << REAL_TYPE_SHIFT)) | (mode >> REAL_TYPE_SHIFT & S_IFMT);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct sbx_entry *)a)->name, ((const struct sbx_entry *)b)->name);
}

/* Git sorts a folder as if its name ended with a slash. */
static int compare_as_git(const void *first, const void *second)
{
	const struct sbx_entry *a = first, *b = second;
	size_t i = 0;

	while (a->name[i] && a->name[i] == b->name[i])
		i++;
	return (a->name[i] ? (uint8_t)a->name[i] : sbx_entry_is_tree(a) * '/') -
	       (b->name[i] ? (uint8_t)b->name[i] : sbx_entry_is_tree(b) * '/');
}

static void sort(struct sbx_tree *tree, int (*compare)(const void *, const void *))
{
	for (size_t i = 1; i < tree->count; i++) {
		if (compare(&tree->items[i - 1], &tree->items[i]) > 0) {
			SBX_SORT(tree, compare);
			return;
		}
	}
}

int sbx_tree_read(const struct sbx_store *store, const struct sbx_entry *folder,
                  struct sbx_tree *tree, struct sbx_error *err)
{
	if (!sbx_entry_is_tree(folder))
		return 0;
	if (sbx_store_read(store, &folder->id, SBX_OBJECT_TREE, &tree->names, err) < 0)
		return -1;
	for (char *next = tree->names.data, *end = next + tree->names.length; next < end;) {
		struct sbx_entry *entry = SBX_PUSH(tree);

		entry->mode = real_mode(strtoul(next, &next, 8));
		if (*next != ' ' || (size_t)(end - next) < strlen(next) + 1 + SBX_ID_BYTES ||
		    !sbx_path_is_plain(next + 1) || strchr(next, '/'))
			return sbx_store_fail_damaged(store, &folder->id, err);
		entry->name = next + 1;
		next += strlen(next) + 1;
		memcpy(&entry->id, next, SBX_ID_BYTES);
		next += SBX_ID_BYTES;
	}
	sort(tree, compare_names);
	return 0;
}

const struct sbx_entry *sbx_tree_find(const struct sbx_tree *tree, const char *name)
{
	static const struct sbx_entry absent;
	const struct sbx_entry key = { .name = name }, *found = NULL;

	if (tree->count)
		found = bsearch(&key, tree->items, tree->count, sizeof(key), compare_names);
	return found ? found : &absent;
}

/* In octal, and then a space. snprintf(3) would take longer than all the rest of a tree. */
static void add_mode(struct sbx_buffer *bytes, uint32_t mode)
{
	char text[16], *end = text + sizeof(text), *start = end;

	*--start = ' ';
	do
		*--start = (char)('0' + (mode & 7));
	while (mode >>= 3);
	sbx_buffer_add(bytes, start, end - start);
}

struct sbx_id sbx_tree_add(struct sbx_store *store, struct sbx_tree *tree)
{
	SBX_AUTO(sbx_buffer) bytes = { 0 };

	sort(tree, compare_as_git);
	SBX_EACH(entry, tree) {
		add_mode(&bytes, stored_mode(entry->mode));
		sbx_buffer_add(&bytes, entry->name, strlen(entry->name) + 1);
		sbx_buffer_add(&bytes, &entry->id, SBX_ID_BYTES);
	}
	return sbx_store_add(store, &store->draft, SBX_OBJECT_TREE, bytes.data, bytes.length);
}

void sbx_tree_release(struct sbx_tree *tree)
{
	free(tree->items);
	sbx_buffer_release(&tree->names);
	*tree = (struct sbx_tree){ 0 };
}

const char *sbx_trees_next(const struct sbx_tree *trees, size_t count, size_t *positions,
                           struct sbx_entry *entries)
{
	const char *least = NULL;

	for (size_t i = 0; i < count; i++) {
		bool more = positions[i] < trees[i].count;

		entries[i] = more ? trees[i].items[positions[i]] : (struct sbx_entry){ 0 };
		if (more && (!least || strcmp(entries[i].name, least) < 0))
			least = entries[i].name;
	}
	for (size_t i = 0; least && i < count; i++) {
		if (sbx_equal(entries[i].name, least))
			positions[i]++;
		else
			entries[i] = (struct sbx_entry){ .name = least };
	}
	return least;
}

static bool parse_snapshot_line(const char *line, struct sbx_snapshot *snapshot)
{
	const char *value;

	if ((value = sbx_after(line, "object ")))
		return sbx_id_parse(value, &snapshot->root.id);
	if ((value = sbx_after(line, "mode ")))
		snapshot->root.mode = strtoul(value, NULL, 8);
	if ((value = sbx_after(line, "visible ")))
		return (*SBX_PUSH(&snapshot->visible) = sbx_bytes_decode(value)) != NULL;
	return true;
}

int sbx_snapshot_read(const struct sbx_store *store, const char *id, struct sbx_snapshot *snapshot,
                      struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) text = { 0 };
	SBX_AUTO(sbx_strings) lines = { 0 };

	if (!sbx_id_parse(id, &snapshot->id))
		return sbx_fail(err, "bad_value", "'%.80s' is not the id of a snapshot", id);
	if (sbx_store_read(store, &snapshot->id, SBX_OBJECT_TAG, &text, err) < 0)
		return -1;
	snapshot->root.name = "";
	sbx_strings_split(&lines, text.data, '\n');
	SBX_EACH(line, &lines)
		if (!parse_snapshot_line(*line, snapshot))
			return sbx_store_fail_damaged(store, &snapshot->id, err);
	return 0;
}

/* A snapshot is a tag, so that git takes its id wherever it takes a tree. */
void sbx_snapshot_add(struct sbx_store *store, struct sbx_snapshot *snapshot)
{
	SBX_AUTO(sbx_buffer) text = { 0 };

	sbx_strings_sort_unique(&snapshot->visible);
	sbx_buffer_addf(&text, "object %s\ntype tree\ntag snapshot\n\nmode %o\n",
	                sbx_id_format(&snapshot->root.id).text, snapshot->root.mode);
	SBX_EACH(path, &snapshot->visible) {
		SBX_AUTO_FREE char *encoded = sbx_bytes_encode(*path);

		sbx_buffer_addf(&text, "visible %s\n", encoded);
	}
	snapshot->id = sbx_store_add(store, &store->draft, SBX_OBJECT_TAG, text.data, text.length);
}

bool sbx_snapshot_shows(const struct sbx_snapshot *snapshot, const char *path)
{
	return sbx_sorted_has(&snapshot->visible, path);
}

void sbx_snapshot_release(struct sbx_snapshot *snapshot)
{
	sbx_strings_release(&snapshot->visible);
}
