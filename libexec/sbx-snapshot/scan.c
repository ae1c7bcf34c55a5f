/* The passes of a scan, in their order, and when the cache makes them needless. */
#include "scan.h"
#include "verbs.h"

static struct sbx_id digest_rules(const struct sbx_take_request *request)
{
	SBX_AUTO(sbx_buffer) text = { 0 };

	sbx_buffer_add_text(&text, request->holder ? SBX_VERSION " snapshot" : SBX_VERSION " walk");
	SBX_EACH(mask, &request->masks)
		sbx_buffer_add(&text, *mask, strlen(*mask) + 1);
	sbx_buffer_add(&text, "", 1);
	SBX_EACH(mask, &request->unmask)
		sbx_buffer_add(&text, *mask, strlen(*mask) + 1);
	return sbx_id_of_bytes(text.data, text.length);
}

/* While this stays the same, the store has all that the cache says it has. */
static int64_t packs_changed_ns(const struct sbx_store *store)
{
	struct stat status;

	if (fstatat(store->folder, SBX_STORE_PACKS, &status, 0) < 0)
		return -1;
	return (int64_t)status.st_ctim.tv_sec * 1000000000 + status.st_ctim.tv_nsec;
}

static bool cache_answers(const struct scan *scan, const struct premises *now)
{
	const struct premises *then = &scan->cache.premises;
	const char *since = scan->request->since;

	if (scan->changed || !sbx_id_equal(&then->rules, &now->rules))
		return false;
	if (!scan->request->holder)
		return true;
	return then->packs_changed_ns == now->packs_changed_ns &&
	       (since ? sbx_equal(since, sbx_id_format(&then->snapshot).text) : !then->ends_run);
}

static int store_snapshot(struct scan *scan, struct premises *premises, struct sbx_error *err)
{
	SBX_AUTO(sbx_snapshot) snapshot = { 0 };

	if (trees_add(scan, err) < 0)
		return -1;
	snapshot.root = node_entry(&scan->root);
	if (scan->baseline && baseline_finish(scan, &snapshot, err) < 0)
		return -1;
	sbx_snapshot_add(scan->store, &snapshot);
	if (sbx_store_commit(scan->store, err) < 0)
		return -1;
	premises->snapshot = snapshot.id;
	collect_consider(scan->store);
	premises->packs_changed_ns = packs_changed_ns(scan->store);
	return 0;
}

static int work_out(struct scan *scan, struct premises *premises, struct sbx_error *err)
{
	const struct sbx_take_request *request = scan->request;
	bool trust_stored = premises->packs_changed_ns == scan->cache.premises.packs_changed_ns;

	if (request->holder &&
	    (sbx_store_load(scan->store, err) < 0 ||
	     (request->since && !scan->baseline && baseline_open(scan, err) < 0)))
		return -1;
	cover_folders(scan);
	links_examine(scan);
	if (contents_read(scan, trust_stored, err) < 0 || secrets_find(scan, err) < 0 ||
	    (request->holder && store_snapshot(scan, premises, err) < 0))
		return -1;
	if (scan->store && !scan->watches)
		cache_save(scan, premises);
	return 0;
}

int scan_project(struct scan *scan, struct sbx_taken *taken, struct sbx_error *err)
{
	const struct sbx_take_request *request = scan->request;

	if (scan->store)
		cache_load(&scan->cache, scan->store);
	else if (request->holder)
		sbx_bug("a snapshot without a store");

	struct premises premises = scan->cache.premises;

	premises.rules = digest_rules(request);
	premises.ends_run = request->since != NULL;
	if (request->holder)
		premises.packs_changed_ns = packs_changed_ns(scan->store);

	int64_t packs_before_ns = premises.packs_changed_ns;

	if (walk_project(scan, err) < 0 ||
	    (!cache_answers(scan, &premises) && work_out(scan, &premises, err) < 0))
		return -1;
	if (request->holder) {
		bool grown = premises.packs_changed_ns != packs_before_ns;

		if (sbx_store_hold(scan->store, request->holder, &premises.snapshot,
		                   grown ? SBX_DURABLE : SBX_ATOMIC_ONLY, err) < 0)
			return -1;
		taken->snapshot = sbx_strdup(sbx_id_format(&premises.snapshot).text);
	}
	hazards_report(scan, taken);
	return 0;
}

static int walk_again(struct scan *scan, struct sbx_error *err)
{
	struct watches *watches = scan->watches;

	watches->saw_link = false;
	if (walk_project(scan, err) < 0)
		return -1;
	if (watches->saw_link && !watches->lost_track) {
		watches->lost_track = true;
		if (walk_project(scan, err) < 0)
			return -1;
	}
	watches_forget(watches);
	return 0;
}

/* Returns `result`, or -1. An earlier failure keeps its message. */
static int undo_loosening(struct scan *scan, int result, struct sbx_error *err)
{
	struct sbx_error ignored;

	if (scan->loosened &&
	    modes_put_back(scan->store, scan->project, result < 0 ? &ignored : err) < 0)
		result = -1;
	scan->loosened = false;
	return result;
}

int scan_again(struct scan *scan, struct sbx_id *snapshot, struct sbx_error *err)
{
	bool is_first = !scan->root.name;

	if (is_first)
		cache_load(&scan->cache, scan->store);

	/* What the last call found stored still is, as its snapshot is held. */
	struct premises premises = { .packs_changed_ns =
		                             is_first ? packs_changed_ns(scan->store)
		                                      : scan->cache.premises.packs_changed_ns };
	int result = walk_again(scan, err) < 0 ? -1 : work_out(scan, &premises, err);

	*snapshot = premises.snapshot;
	return undo_loosening(scan, result, err);
}

int scan_end(struct scan *scan, int result, struct sbx_error *err)
{
	result = undo_loosening(scan, result, err);
	baseline_free(scan->baseline);
	node_release(&scan->root);
	cache_release(&scan->cache);
	return result;
}
