/*
 * Frees what neither a holder nor the latest snapshot needs. What is still needed goes into new
 * packs before any old one is removed, so a kill or a full disk loses nothing.
 */
#include "scan.h"
#include "verbs.h"

#include "base/path.h"
#include "base/sorted.h"
#include "store/content.h"
#include "json/stored.h"

#define LAST "collected.json"
#define DUE "collection-due"
#define DUE_AFTER_PACKS 32
#define DUE_AFTER_BYTES (64 * SBX_MIB)
/* A pack of this size stays as it is while three quarters of its content are needed. */
#define SETTLED_BYTES (8 * SBX_MIB)
/* This many small packs of like size are joined into one. */
#define JOINED_PACKS 16
#define JOINED_LEAST_BYTES (32 * SBX_KIB)

struct extent {
	int64_t packs, bytes;
};
SBX_SHAPED(extent)
SBX_SHAPE(extent, SBX_INT(extent, packs), SBX_INT(extent, bytes));

static const struct sbx_stored stored_extent = { &extent_shape, 1 };

struct collection {
	struct sbx_store *store;
	bool **needed; /* for each pack, for each of its objects */
	bool repays;   /* copies what is borrowed, and lets go of those packs */
};

static struct extent measure(const struct sbx_store *store)
{
	struct extent extent = { .packs = store->packs.count };

	SBX_EACH(pack, &store->packs)
		extent.bytes += pack->objects.length + pack->index.length;
	return extent;
}

void collect_consider(const struct sbx_store *store)
{
	SBX_AUTO_FREE char *path = sbx_path_join(store->path, LAST);
	struct extent now = measure(store), last = { 0 };
	struct sbx_error ignored;

	if (sbx_stored_load(&stored_extent, path, &last, &ignored) < 0)
		last = (struct extent){ 0 };
	if (sbx_borrowed_costs_space(&store->borrowed, store->folder) ||
	    now.packs > last.packs + DUE_AFTER_PACKS ||
	    now.bytes > 2 * last.bytes + (int64_t)DUE_AFTER_BYTES)
		mknodat(store->folder, DUE, S_IFREG | 0600, 0);
}

/* True if the object exists and was not marked before. */
static bool mark(struct collection *collection, const struct sbx_id *id)
{
	size_t position;
	const struct sbx_pack *pack = sbx_store_find(collection->store, id, &position);
	bool *needed =
		pack ? &collection->needed[pack - collection->store->packs.items][position] : NULL;

	return needed && !*needed && (*needed = true);
}

static int mark_entry(struct collection *collection, const struct sbx_entry *entry,
                      struct sbx_error *err)
{
	SBX_AUTO(sbx_tree) tree = { 0 };
	SBX_AUTO(sbx_buffer) ids = { 0 };

	if (entry->mode & SBX_UNCOVERED)
		return 0;
	/* A file may have the same bytes as a list of pieces, so that is looked into each time. */
	if (!mark(collection, &entry->id) && !(entry->mode & SBX_IN_PIECES))
		return 0;
	if (sbx_tree_read(collection->store, entry, &tree, err) < 0 ||
	    ((entry->mode & SBX_IN_PIECES) &&
	     sbx_content_pieces(collection->store, entry, &ids, err) < 0))
		return -1;
	for (size_t at = 0; at < ids.length; at += SBX_ID_BYTES)
		mark(collection, (void *)(ids.data + at));
	SBX_EACH(child, &tree)
		if (mark_entry(collection, child, err) < 0)
			return -1;
	return 0;
}

static int mark_snapshot(struct collection *collection, const char *text, struct sbx_error *err)
{
	SBX_AUTO(sbx_snapshot) snapshot = { 0 };
	struct sbx_id id;

	if (!sbx_id_parse(text, &id) || !mark(collection, &id))
		return 0;
	if (sbx_snapshot_read(collection->store, text, &snapshot, err) < 0)
		return -1;
	return mark_entry(collection, &snapshot.root, err);
}

static int list_held(const struct sbx_store *store, struct sbx_strings *ids, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) holders = { 0 };
	SBX_AUTO(cache) cache = { 0 };

	cache_load(&cache, store);
	sbx_strings_add(ids, sbx_id_format(&cache.premises.snapshot).text);
	if (sbx_folder_list(store->folder, "holders", &holders, err) < 0)
		return -1;
	SBX_EACH(holder, &holders) {
		SBX_AUTO_FREE char *path = sbx_path_join("holders", *holder);
		SBX_AUTO(sbx_buffer) lines = { 0 };

		if (sbx_file_read(store->folder, path, SBX_OBJECT_MAX_BYTES, &lines, err) < 0 &&
		    err->number != ENOENT)
			return -1;
		sbx_strings_split(ids, lines.data, '\n');
	}
	return 0;
}

static bool is_settled(const struct sbx_pack *pack, const bool *needed)
{
	size_t all_bytes = 0, needed_bytes = 0;

	if (pack->objects.length < SETTLED_BYTES)
		return false;
	for (size_t i = 0; i < pack->count; i++) {
		size_t bytes = sbx_pack_object_bytes(pack, i) + 1;

		all_bytes += bytes;
		needed_bytes += needed[i] ? bytes : 0;
	}
	return needed_bytes >= all_bytes / 4 * 3;
}

static int copy_needed(struct sbx_store *store, const struct sbx_pack *pack, const bool *needed,
                       bool repays, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) bytes = { 0 };
	enum sbx_object_type type;

	for (size_t i = 0; i < pack->count; i++) {
		if (needed && !needed[i])
			continue;
		if (!sbx_pack_read(pack, i, &type, &bytes))
			return sbx_store_fail_damaged(store, &pack->ids[i], err);
		if (repays && type == SBX_OBJECT_BORROWED &&
		    sbx_store_read(store, &pack->ids[i], type = SBX_OBJECT_BLOB, &bytes, err) < 0)
			return -1;
		sbx_draft_add(&store->draft, &pack->ids[i], type, bytes.data, bytes.length);
		if (sbx_store_spill(store, &store->draft, err) < 0)
			return -1;
	}
	return 0;
}

/* A pack is named after its content, so one that we copied may have been written again. */
static bool was_rewritten(const struct sbx_store *store, const char *name, ino_t old_inode)
{
	SBX_AUTO_FREE char *index = sbx_format("%s.idx", name);
	struct stat status;

	return fstatat(store->packs_folder, index, &status, 0) == 0 && status.st_ino != old_inode;
}

static void remove_pack_file(const struct sbx_store *store, const char *name, const char *suffix)
{
	SBX_AUTO_FREE char *file = sbx_format("%s%s", name, suffix);

	unlinkat(store->packs_folder, file, 0);
}

/* Those whose writer was killed before it came to their index. */
static int remove_orphans(const struct sbx_store *store, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	if (sbx_folder_list(store->packs_folder, ".", &names, err) < 0)
		return -1;
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *stem = sbx_strndup(*name, strcspn(*name, "."));
		SBX_AUTO_FREE char *index = sbx_format("%s.idx", stem);

		if (!sbx_sorted_has(&names, index))
			remove_pack_file(store, stem, ".pack");
	}
	return 0;
}

static int sweep(struct collection *collection, struct sbx_error *err)
{
	struct sbx_store *store = collection->store;
	SBX_AUTO_FREE bool *settled = sbx_alloc(store->packs.count + 1);

	for (size_t i = 0; i < store->packs.count; i++) {
		settled[i] = !collection->repays &&
		             is_settled(&store->packs.items[i], collection->needed[i]);
		if (!settled[i] && copy_needed(store, &store->packs.items[i], collection->needed[i],
		                               collection->repays, err) < 0)
			return -1;
	}
	if (sbx_draft_write(&store->draft, store->packs_folder, err) < 0)
		return -1;
	for (size_t i = 0; i < store->packs.count; i++) {
		const struct sbx_pack *pack = &store->packs.items[i];

		if (!settled[i] && !was_rewritten(store, pack->name, pack->index.inode))
			remove_pack_file(store, pack->name, ".idx");
	}
	/* No pack that names them may come back after a crash. */
	if (collection->repays && fsync(store->packs_folder) == 0) {
		SBX_EACH(pack, &store->borrowed)
			pack->is_used = false;
		sbx_borrowed_drop_unused(&store->borrowed, store->folder);
	}
	return remove_orphans(store, err);
}

static int mark_and_sweep(struct sbx_store *store, struct sbx_error *err)
{
	struct collection collection = {
		store, sbx_alloc((store->packs.count + 1) * sizeof(bool *)),
		sbx_borrowed_costs_space(&store->borrowed, store->folder)
	};
	SBX_AUTO(sbx_strings) held = { 0 };
	int result = list_held(store, &held, err);

	for (size_t i = 0; i < store->packs.count; i++)
		collection.needed[i] = sbx_alloc(store->packs.items[i].count + 1);
	for (size_t i = 0; result == 0 && i < held.count; i++)
		result = mark_snapshot(&collection, held.items[i], err);
	if (result == 0)
		result = sweep(&collection, err);
	for (size_t i = 0; i < store->packs.count; i++)
		free(collection.needed[i]);
	free(collection.needed);
	return result;
}

static int collect(struct sbx_store *store, struct sbx_collected *collected, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_path_join(store->path, LAST);

	unlinkat(store->folder, DUE, 0);
	if (sbx_store_load(store, err) < 0)
		return -1;

	struct extent before = measure(store);

	if (mark_and_sweep(store, err) < 0)
		return -1;
	SBX_EACH(pack, &store->packs)
		sbx_pack_release(pack);
	store->packs.count = 0;
	if (sbx_store_load(store, err) < 0)
		return -1;

	struct extent after = measure(store);

	*collected = (struct sbx_collected){ SBX_MAX(before.bytes - after.bytes, 0), after.bytes };
	return sbx_stored_save(&stored_extent, path, &after, SBX_ATOMIC_ONLY, err);
}

void collect_if_due(struct sbx_store *store)
{
	struct sbx_collected collected;
	struct sbx_error ignored;

	if (faccessat(store->folder, DUE, F_OK, 0) == 0)
		collect(store, &collected, &ignored);
}

static bool is_of_size(const struct sbx_pack *pack, size_t below_bytes)
{
	size_t bytes = pack->objects.length;

	return bytes < below_bytes &&
	       (bytes >= below_bytes / JOINED_PACKS || below_bytes <= JOINED_LEAST_BYTES);
}

static int join_packs(struct sbx_store *store, size_t below_bytes, struct sbx_error *err)
{
	SBX_EACH(pack, &store->packs)
		if (is_of_size(pack, below_bytes) && copy_needed(store, pack, NULL, false, err) < 0)
			return -1;
	if (sbx_draft_write(&store->draft, store->packs_folder, err) < 0)
		return -1;
	SBX_EACH(pack, &store->packs)
		if (is_of_size(pack, below_bytes) &&
		    !was_rewritten(store, pack->name, pack->index.inode))
			remove_pack_file(store, pack->name, ".idx");
	return remove_orphans(store, err);
}

void collect_small_packs(struct sbx_store *store)
{
	struct sbx_error ignored;

	for (size_t below = JOINED_LEAST_BYTES; below <= SETTLED_BYTES; below *= JOINED_PACKS) {
		size_t count = 0;

		SBX_EACH(pack, &store->packs)
			count += is_of_size(pack, below);
		if (count >= JOINED_PACKS) {
			join_packs(store, below, &ignored);
			return;
		}
	}
}

int run_collect(const void *untyped, void *reply, struct sbx_error *err)
{
	const struct sbx_collect_request *request = untyped;
	SBX_AUTO(sbx_store) store = { 0 };

	return sbx_store_open(&store, request->store, err) < 0 ? -1 : collect(&store, reply, err);
}
