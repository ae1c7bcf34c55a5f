/* A walk of only what has just changed, while a sandbox runs. */
#include "scan.h"

#include "base/path.h"
#include "base/sorted.h"
#include "glob/glob.h"

#define EXAMPLE_MAX_BYTES SBX_MIB

bool within_covers(const struct scan *scan, const struct node *node)
{
	const struct sbx_strings *within = &scan->request->within;

	if (!within->count || !**within->items)
		return true;

	SBX_AUTO_FREE char *path = node_path(node);

	return sbx_sorted_covers(within, path);
}

bool within_reaches(const struct scan *scan, const struct node *folder)
{
	if (within_covers(scan, folder))
		return true;

	SBX_AUTO_FREE char *path = node_path(folder);

	SBX_EACH(wanted, &scan->request->within)
		if (sbx_path_within(*wanted, path))
			return true;
	return false;
}

static bool read_node(const struct scan *scan, const struct node *node, struct sbx_buffer *content)
{
	SBX_AUTO_FREE char *path = node_path(node);
	SBX_AUTO_FD int file = sbx_open_beneath(scan->project, path, O_RDONLY, 0);
	struct sbx_error ignored;

	return file >= 0 && sbx_buffer_read_all(content, file, EXAMPLE_MAX_BYTES, &ignored) == 0;
}

static bool is_copy_of(const struct scan *scan, const struct node *node, const struct node *example)
{
	if (!node_is(example, S_IFREG) || example->facts.stamp.bytes != node->facts.stamp.bytes ||
	    (example->facts.flags & NODE_SECRET))
		return false;

	SBX_AUTO_FREE char *path = node_path(example);
	SBX_AUTO(sbx_buffer) ours = { 0 };
	SBX_AUTO(sbx_buffer) theirs = { 0 };
	struct sbx_globs *unmask = sbx_globs_new(&scan->request->unmask);
	bool is_example = sbx_globs_match(unmask, path) >= 0;

	sbx_globs_free(unmask);
	return is_example && read_node(scan, node, &ours) && read_node(scan, example, &theirs) &&
	       ours.length && ours.length == theirs.length &&
	       memcmp(ours.data, theirs.data, ours.length) == 0;
}

bool within_tells_secret(const struct scan *scan, const struct node *node)
{
	if (!node_is(node, S_IFREG) || !node->facts.stamp.bytes)
		return false;
	SBX_EACH(neighbour, node->parent)
		if (is_copy_of(scan, node, neighbour))
			return false;
	return true;
}
