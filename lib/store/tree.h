/* What a snapshot is made of: entries, the trees that list them, and the content of files. */
#pragma once

#include "store/store.h"

/* A larger file is stored in pieces of this size, so that memory does not grow with it. */
#define SBX_PIECE_BYTES (8 * SBX_MIB)

/* Marks, kept above the type and the permissions in an entry's mode, where git ignores them. */
enum {
	SBX_UNCOVERED = 1 << 16,   /* no content is kept; the id only tells whether it changed */
	SBX_SECRET = 1 << 17,      /* a file that the sandbox could not see */
	SBX_IN_PIECES = 1 << 18,   /* the blob lists the ids of the pieces */
	SBX_GENERATED = 1 << 19,   /* a dependency or build folder */
	SBX_REPOSITORY = 1 << 20,  /* a .git, or a bare layout */
	SBX_SECRET_LIKE = 1 << 21, /* by its name or content, whether or not it was hidden */
};

/* A zeroed entry stands for a name that does not exist. */
struct sbx_entry {
	const char *name;
	uint32_t mode;
	struct sbx_id id;
};

/* True for a folder whose entries are known. */
static inline bool sbx_entry_is_tree(const struct sbx_entry *entry)
{
	return S_ISDIR(entry->mode) && !(entry->mode & SBX_UNCOVERED);
}

static inline bool sbx_entry_is_tree_or_absent(const struct sbx_entry *entry)
{
	return !entry->mode || sbx_entry_is_tree(entry);
}

/* True for a file or a link whose content is known. */
static inline bool sbx_entry_is_blob(const struct sbx_entry *entry)
{
	return (S_ISREG(entry->mode) || S_ISLNK(entry->mode)) && !(entry->mode & SBX_UNCOVERED);
}

/* Compares type, permissions and id. Two trees that differ only in marks are unequal. */
bool sbx_entry_equal(const struct sbx_entry *a, const struct sbx_entry *b);

struct sbx_tree {
	SBX_LIST(struct sbx_entry); /* sorted by name */
	struct sbx_buffer names;
};

/* An entry that is no tree has no entries. */
SBX_MUST_CHECK int sbx_tree_read(const struct sbx_store *store, const struct sbx_entry *folder,
                                 struct sbx_tree *tree, struct sbx_error *err);
/* Never NULL: a missing name gives a zeroed entry. */
const struct sbx_entry *sbx_tree_find(const struct sbx_tree *tree, const char *name);
/* Adds a tree to the store's own draft. It leaves the entries in git's order. */
struct sbx_id sbx_tree_add(struct sbx_store *store, struct sbx_tree *tree);
void sbx_tree_release(struct sbx_tree *tree);

/*
 * Steps through `count` trees side by side, name by name, and returns NULL at the end. `positions`
 * starts zeroed. entries[i] becomes what trees[i] has under the name, or a zeroed entry.
 */
const char *sbx_trees_next(const struct sbx_tree *trees, size_t count, size_t *positions,
                           struct sbx_entry *entries);

struct sbx_snapshot {
	struct sbx_id id;
	struct sbx_entry root;
	/* Sorted. Marked secret when the run began, but left visible, and changed by it. */
	struct sbx_strings visible;
};

SBX_MUST_CHECK int sbx_snapshot_read(const struct sbx_store *store, const char *id,
                                     struct sbx_snapshot *snapshot, struct sbx_error *err);
/* Adds it to the store's own draft, and sets its id. */
void sbx_snapshot_add(struct sbx_store *store, struct sbx_snapshot *snapshot);
bool sbx_snapshot_shows(const struct sbx_snapshot *snapshot, const char *path);
void sbx_snapshot_release(struct sbx_snapshot *snapshot);
