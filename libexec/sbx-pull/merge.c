/* A three-way merge of trees, path by path. It touches nothing in the project. */
#include "pull.h"

#include "base/path.h"
#include "base/sorted.h"
#include "store/content.h"

#include <dlfcn.h>
#include <git2.h>

#define LIBGIT2(library, name) ((__typeof__(&(name)))dlsym(library, #name))

static int conflict(const struct merge *merge, const char *path,
                    const struct sbx_entry sides[SIDES], struct sbx_entry *result)
{
	sbx_strings_add(merge->conflicts, path);
	if (merge->force && !(sides[OURS].mode & (SBX_SECRET_LIKE | SBX_UNCOVERED)))
		*result = sides[THEIRS];
	return 0;
}

/* Each bit that they changed is theirs. */
static uint32_t merge_permissions(const struct sbx_entry sides[SIDES])
{
	uint32_t changed = sides[BASE].mode ^ sides[THEIRS].mode;

	if (changed & S_IFMT)
		changed = 0;
	return ((sides[OURS].mode & ~changed) | (sides[THEIRS].mode & changed)) & ALLPERMS;
}

/* With the twenty libraries behind it, it takes 5 ms to load, and few pulls merge by line. */
static void *load_libgit2(void)
{
	static void *library;

	if (!library && (library = dlopen("libgit2.so." LIBGIT2_SOVERSION, RTLD_LAZY)))
		LIBGIT2(library, git_libgit2_init)();
	return library;
}

/* Returns 1 if the changes go together, 0 if not, or -1. */
static int merge_texts(struct sbx_store *store, const struct sbx_buffer texts[SIDES],
                       enum driver driver, struct sbx_entry *result, struct sbx_error *err)
{
	git_merge_file_options options = GIT_MERGE_FILE_OPTIONS_INIT;
	git_merge_file_input inputs[SIDES];
	git_merge_file_result merged;
	void *libgit2 = load_libgit2();

	if (!libgit2)
		return sbx_fail(err, "merge", "%s", dlerror());
	for (size_t i = 0; i < SIDES; i++) {
		if (memchr(texts[i].data, '\0', texts[i].length))
			return 0;
		inputs[i] = (git_merge_file_input){ GIT_MERGE_FILE_INPUT_VERSION, texts[i].data,
			                            texts[i].length };
	}
	if (driver == DRIVER_UNION)
		options.favor = GIT_MERGE_FILE_FAVOR_UNION;
	if (LIBGIT2(libgit2, git_merge_file)(&merged, &inputs[BASE], &inputs[OURS], &inputs[THEIRS],
	                                     &options) < 0)
		return sbx_fail(err, "merge", "cannot merge the versions of %s", result->name);

	bool clean = merged.automergeable && merged.len <= SBX_PIECE_BYTES;

	if (clean)
		result->id = sbx_store_add(store, &store->draft, SBX_OBJECT_BLOB, merged.ptr ?: "",
		                           merged.len);
	LIBGIT2(libgit2, git_merge_file_result_free)(&merged);
	return clean;
}

static int merge_lines(struct sbx_store *store, const struct sbx_entry sides[SIDES],
                       enum driver driver, struct sbx_entry *result, struct sbx_error *err)
{
	struct sbx_buffer texts[SIDES] = { 0 };
	int status = driver != DRIVER_NONE &&
	             !((sides[BASE].mode | sides[THEIRS].mode | sides[OURS].mode) & SBX_IN_PIECES);

	for (size_t i = 0; i < SIDES && status > 0; i++)
		if (sbx_content_read(store, &sides[i], &texts[i], err) < 0)
			status = -1;
	if (status > 0)
		status = merge_texts(store, texts, driver, result, err);
	for (size_t i = 0; i < SIDES; i++)
		sbx_buffer_release(&texts[i]);
	return status;
}

static bool is_file(const struct sbx_entry *entry)
{
	return S_ISREG(entry->mode) && sbx_entry_is_blob(entry);
}

/* Both sides have a file. Returns like merge_texts(). */
static int merge_file(const struct merge *merge, const char *path,
                      const struct sbx_entry sides[SIDES], struct sbx_entry *result,
                      struct sbx_error *err)
{
	bool agree = sbx_id_equal(&sides[OURS].id, &sides[THEIRS].id);
	int status = 1;

	if (!is_file(&sides[BASE]))
		return agree && !((sides[OURS].mode ^ sides[THEIRS].mode) & S_IXUSR);
	if (sbx_id_equal(&sides[BASE].id, &sides[OURS].id))
		*result = sides[THEIRS];
	else if (!agree && !sbx_id_equal(&sides[BASE].id, &sides[THEIRS].id))
		status = merge->by_line ? merge_lines(merge->store, sides, driver_for(merge, path),
		                                      result, err)
		                        : 0;
	if (status > 0)
		result->mode = (result->mode & ~ALLPERMS) | merge_permissions(sides);
	return status;
}

static void follow_move(const struct move *move, const char *name, struct sbx_entry sides[SIDES])
{
	for (size_t i = 0; i < SIDES; i++)
		sides[i] = (struct sbx_entry){ name, move->sides[i].mode, move->sides[i].id };
}

static int merge_entries(const struct merge *merge, const char *path,
                         const struct sbx_tree trees[SIDES], struct sbx_tree *merged,
                         struct sbx_error *err)
{
	struct sbx_entry entries[SIDES], result;
	size_t positions[SIDES] = { 0 };

	for (const char *name; (name = sbx_trees_next(trees, SIDES, positions, entries));) {
		SBX_AUTO_FREE char *child = sbx_path_join(path, name);
		const struct move *move = moves_find(&merge->moves, child);

		/* No edit tells of a folder that stands where the file is to go. */
		if (move && (S_ISDIR(entries[THEIRS].mode) || S_ISDIR(entries[OURS].mode)))
			sbx_strings_add(merge->conflicts, child);
		if (move)
			follow_move(move, name, entries);
		if (merge_entry(merge, child, entries, &result, err) < 0)
			return -1;
		if (result.mode)
			*SBX_PUSH(merged) = result;
	}
	/* Neither side is a repository, but the two together would be one. */
	if (is_bare_layout(merged) && !is_bare_layout(&trees[OURS]) &&
	    !is_bare_layout(&trees[THEIRS]))
		*SBX_PUSH(merge->conflicts) = sbx_path_join(path, "HEAD");
	return 0;
}

static int merge_folder(const struct merge *merge, const char *path,
                        const struct sbx_entry sides[SIDES], struct sbx_entry *result,
                        struct sbx_error *err)
{
	struct sbx_tree trees[SIDES] = { 0 };
	SBX_AUTO(sbx_tree) merged = { 0 };
	/* An empty folder exists as theirs does if they made or removed it, and else as ours does.
	 */
	bool they_decide = S_ISDIR(sides[BASE].mode) != S_ISDIR(sides[THEIRS].mode);
	int status = 0;

	for (size_t i = 0; i < SIDES && status == 0; i++)
		status = sbx_tree_read(merge->store, &sides[i], &trees[i], err);
	if (status == 0)
		status = merge_entries(merge, path, trees, &merged, err);
	if (merged.count || sides[they_decide ? THEIRS : OURS].mode) {
		result->mode = sides[OURS].mode
		                       ? (sides[OURS].mode & ~ALLPERMS) | merge_permissions(sides)
		                       : sides[THEIRS].mode;
		result->id = sbx_tree_add(merge->store, &merged);
	} else {
		*result = (struct sbx_entry){ result->name };
	}
	for (size_t i = 0; i < SIDES; i++)
		sbx_tree_release(&trees[i]);
	return status;
}

/* Returns 1 if they differ in more than marks, 0 if not, or -1. */
static int differ(const struct merge *merge, const struct sbx_entry *a, const struct sbx_entry *b,
                  struct sbx_error *err)
{
	ssize_t count =
		sbx_compare_count(merge->store, &(struct sbx_difference){ "", a, b }, 1, err);

	return count < 0 ? -1 : count > 0;
}

int merge_entry(const struct merge *merge, const char *path, const struct sbx_entry sides[SIDES],
                struct sbx_entry *result, struct sbx_error *err)
{
	const struct sbx_entry *base = &sides[BASE], *theirs = &sides[THEIRS], *ours = &sides[OURS];
	bool holds_move = sbx_sorted_has(&merge->moves.above, path);

	*result = *ours;
	if (!holds_move && (sbx_entry_equal(base, theirs) || sbx_entry_equal(ours, theirs)))
		return 0;
	if (sbx_entry_is_tree_or_absent(theirs) && sbx_entry_is_tree_or_absent(ours))
		return merge_folder(merge, path, sides, result, err);
	if (holds_move)
		return conflict(merge, path, sides, result);
	if (is_file(theirs) && is_file(ours)) {
		int merged = merge_file(merge, path, sides, result, err);

		return merged ? SBX_MIN(merged, 0) : conflict(merge, path, sides, result);
	}
	/* Both removed a folder, and one of them put a file in its place. */
	if (sbx_entry_is_tree(base) && !theirs->mode && !S_ISDIR(ours->mode))
		return 0;

	int edited = sbx_entry_is_tree(base) && !ours->mode ? 0 : differ(merge, base, ours, err);

	if (edited)
		return edited < 0 ? -1 : conflict(merge, path, sides, result);
	*result = *theirs;
	return 0;
}
