/* Which folders a snapshot leaves out. No ignore file has a say: a sandbox can write those. */
#include "scan.h"

/* A generated folder that a run creates is covered up to this size, so that undo removes it. */
#define NEW_GENERATED_MAX_BYTES (256 * SBX_MIB)

/* A name that source folders have too counts only with a file that its tool leaves in it. */
static const struct generated {
	const char *name, *marker;
	bool is_committed; /* by custom, so it is covered like any source */
} generated[] = {
	{ "node_modules" },
	{ "bower_components" },
	{ ".pnpm-store" },
	{ ".next" },
	{ ".nuxt" },
	{ ".svelte-kit" },
	{ ".parcel-cache" },
	{ ".turbo" },
	{ "__pycache__" },
	{ ".mypy_cache" },
	{ ".pytest_cache" },
	{ ".ruff_cache" },
	{ ".tox" },
	{ ".nox" },
	{ ".dart_tool" },
	{ ".stack-work" },
	{ ".zig-cache" },
	{ "dist-newstyle" },
	{ ".gradle", "buildOutputCleanup" },
	{ ".terraform", "providers" },
	{ ".venv", "pyvenv.cfg" },
	{ "venv", "pyvenv.cfg" },
	{ ".env", "pyvenv.cfg" },
	{ "env", "pyvenv.cfg" },
	{ "target", "CACHEDIR.TAG" },
	{ "target", ".rustc_info.json" },
	{ "target", "maven-status" },
	{ "build", "CMakeCache.txt" },
	{ "build", "build.ninja" },
	{ "build", "CACHEDIR.TAG" },
	{ "builddir", "build.ninja" },
	{ "cmake-build-debug", "CMakeCache.txt" },
	{ "cmake-build-release", "CMakeCache.txt" },
	{ "obj", "project.assets.json" },
	{ ".build", "workspace-state.json" },
	{ "Pods", "Manifest.lock" },
	{ "vendor", "modules.txt", .is_committed = true },
	{ "vendor", "autoload.php" },
};

/* Two snapshots of a folder can be compared only if both cover it, or neither. */
static bool was_left_out(const struct scan *scan, const struct node *folder)
{
	SBX_AUTO_FREE char *path = node_path(folder);

	return scan->baseline && (baseline_entry(scan->baseline, path)->mode & SBX_GENERATED);
}

static bool looks_generated(const struct scan *scan, const struct node *folder)
{
	for (const struct generated *kind = generated; kind < generated + SBX_COUNT(generated);
	     kind++)
		if (*kind->name == *folder->name && sbx_equal(kind->name, folder->name) &&
		    (!kind->marker || node_child(folder, kind->marker)))
			return !kind->is_committed || was_left_out(scan, folder);
	return false;
}

bool is_git_entry(const struct node *node)
{
	return *node->name == '.' && strcasecmp(node->name, ".git") == 0;
}

static bool is_bare_layout(const struct node *folder)
{
	const struct node *head = node_child(folder, "HEAD");

	return head && !node_is(head, S_IFDIR) &&
	       (node_child(folder, "commondir") ||
	        (node_child(folder, "objects") && node_child(folder, "refs")));
}

static uint64_t bytes_below(const struct node *folder)
{
	uint64_t bytes = 0;

	SBX_EACH(child, folder)
		bytes += SBX_MIN(child->facts.stamp.bytes, NEW_GENERATED_MAX_BYTES) +
		         bytes_below(child);
	return bytes;
}

static bool is_empty_tree(const struct sbx_entry *entry)
{
	struct sbx_id empty = sbx_id_of_object(SBX_OBJECT_TREE, "", 0);

	return sbx_id_equal(&entry->id, &empty);
}

/* A run cannot take a folder out of its own snapshot, or of later ones, by making it look so. */
static uint32_t marks_for_generated(const struct scan *scan, struct node *folder)
{
	if (!scan->baseline)
		return folder->facts.flags & NODE_SOURCE ? 0 : SBX_GENERATED | SBX_UNCOVERED;

	SBX_AUTO_FREE char *path = node_path(folder);
	const struct sbx_entry *then = baseline_entry(scan->baseline, path);

	if (sbx_entry_is_tree(then) && !(then->mode & SBX_GENERATED) && !is_empty_tree(then)) {
		folder->facts.flags |= NODE_SOURCE;
		return 0;
	}
	if ((then->mode & SBX_UNCOVERED) || bytes_below(folder) > NEW_GENERATED_MAX_BYTES)
		return SBX_GENERATED | SBX_UNCOVERED;
	return SBX_GENERATED;
}

static void cover(const struct scan *scan, struct node *node)
{
	const struct facts *above = &node->parent->facts;
	struct facts *facts = &node->facts;

	facts->marks |= above->marks & SBX_UNCOVERED;
	if ((above->marks & SBX_GENERATED) || (above->flags & NODE_IN_GENERATED))
		facts->flags |= NODE_IN_GENERATED;
	if (is_git_entry(node) || is_bare_layout(node))
		facts->marks |= SBX_REPOSITORY;
	if ((facts->flags & NODE_SEALED) || node_is(node, S_IFCHR) || node_is(node, S_IFBLK))
		facts->marks |= SBX_UNCOVERED;
	else if (!node_is(node, S_IFDIR) || !looks_generated(scan, node))
		facts->flags &= ~NODE_SOURCE;
	else if (!(facts->flags & NODE_IN_GENERATED))
		facts->marks |= marks_for_generated(scan, node);
}

static void forget_conclusions(struct node *node)
{
	node->facts.flags &= NODE_CONTENT_FACTS | NODE_SOURCE | NODE_RACY | NODE_SEALED |
	                     NODE_GONE | NODE_TOO_DEEP;
	node->facts.marks &= SBX_IN_PIECES;
	node->secret = NULL;
}

/* A branch may well be called node_modules, so nothing in a .git is taken for generated. */
static void cover_below(const struct scan *scan, struct node *folder, bool in_git)
{
	SBX_EACH(node, folder) {
		uint32_t marks = node->facts.marks, flags = node->facts.flags;

		forget_conclusions(node);
		cover(scan, node);
		if (in_git && (node->facts.marks & SBX_GENERATED))
			node->facts.marks &= ~(SBX_GENERATED | SBX_UNCOVERED);
		if (node->facts.marks != marks || node->facts.flags != flags)
			node->is_settled = false;
		if (!node->is_settled)
			cover_below(scan, node, in_git || is_git_entry(node));
	}
}

void cover_folders(struct scan *scan)
{
	forget_conclusions(&scan->root);
	cover_below(scan, &scan->root, false);
}
