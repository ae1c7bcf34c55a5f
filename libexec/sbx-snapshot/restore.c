#include "merge.h"
#include "verbs.h"

#include "base/path.h"
#include "store/writer.h"
#include "json/stored.h"

#define LAST "last-restore.json"

/* Kept so that a repeated request gets the same way back, even if the first reply was lost. */
struct last_restore {
	char *holder, *from, *to, *before, *after;
};
SBX_SHAPED(last_restore)

// clang-format off
SBX_SHAPE(last_restore,
	SBX_TEXT(last_restore, holder, .required = true),
	SBX_TEXT(last_restore, from, .required = true),
	SBX_TEXT(last_restore, to, .required = true),
	SBX_TEXT(last_restore, before, .required = true),
	SBX_TEXT(last_restore, after, .required = true));
// clang-format on

static const struct sbx_stored stored_last = { &last_restore_shape, 1 };

static int choose_paths(const struct sbx_strings *written, struct sbx_strings *paths,
                        struct sbx_error *err)
{
	SBX_EACH(path, written) {
		if (!sbx_path_is_plain(*path))
			return sbx_fail(err, "bad_value",
			                "paths: '%s' is not a plain path below the project", *path);
		sbx_strings_add(paths, *path);
	}
	sbx_strings_sort_unique(paths);
	return 0;
}

static int recall_restored(struct merge *merge, const struct sbx_restore_request *request,
                           struct sbx_error *err)
{
	SBX_EACH(earlier, &request->restored) {
		SBX_AUTO(sbx_span) span = { 0 };

		if (sbx_span_read(&span, merge->store, earlier->from, earlier->to, err) < 0 ||
		    merge_add_restored(merge, &span, err) < 0)
			return -1;
	}
	return 0;
}

static int save_present(struct workspace *workspace, const struct sbx_restore_request *request,
                        struct sbx_snapshot *now, struct sbx_error *err)
{
	SBX_AUTO(sbx_taken) taken = { 0 };
	struct sbx_take_request take = {
		.project = request->project,
		.store = request->store,
		.holder = request->holder,
		.since = request->from,
		.masks = request->masks,
		.unmask = request->unmask,
		.notes = request->notes,
	};

	if (take_snapshot(workspace, &take, &taken, err) < 0)
		return -1;
	return sbx_snapshot_read(&workspace->store, taken.snapshot, now, err);
}

/* Gives `folder` the content that `actual` has for the folders that it leaves out. */
static int fill_uncovered(struct sbx_store *store, struct sbx_entry *folder,
                          const struct sbx_entry *actual, struct sbx_error *err)
{
	SBX_AUTO(sbx_tree) ours = { 0 };
	SBX_AUTO(sbx_tree) theirs = { 0 };

	if (!S_ISDIR(folder->mode) || !sbx_entry_is_tree(actual) || sbx_entry_equal(folder, actual))
		return 0;
	if (folder->mode & SBX_UNCOVERED) {
		*folder = (struct sbx_entry){ folder->name, actual->mode, actual->id };
		return 0;
	}
	if (sbx_tree_read(store, folder, &ours, err) < 0 ||
	    sbx_tree_read(store, actual, &theirs, err) < 0)
		return -1;
	SBX_EACH(entry, &ours)
		if (fill_uncovered(store, entry, sbx_tree_find(&theirs, entry->name), err) < 0)
			return -1;
	folder->id = sbx_tree_add(store, &ours);
	return 0;
}

/* An earlier preview may leave out a folder that this restore covers. It plans nothing there. */
static int read_present(struct workspace *workspace, const struct sbx_restore_request *request,
                        struct sbx_snapshot *now, struct sbx_error *err)
{
	SBX_AUTO(sbx_snapshot) actual = { 0 };

	if (!request->present)
		return save_present(workspace, request, now, err);
	if (!request->preview)
		return sbx_fail(err, "bad_value", "present: only a preview takes one");
	if (save_present(workspace, request, &actual, err) < 0 ||
	    sbx_snapshot_read(&workspace->store, request->present, now, err) < 0 ||
	    fill_uncovered(&workspace->store, &now->root, &actual.root, err) < 0)
		return -1;
	return sbx_store_commit(&workspace->store, err);
}

/* Fills in `change->to`, the state that the project is to be in. */
static int plan(struct merge *merge, struct sbx_span *change, struct sbx_error *err)
{
	struct sbx_snapshot *after = &change->to;

	if (merge_back(merge, &change->from.root, &after->root, err) < 0)
		return -1;
	sbx_strings_add_all(&after->visible, &change->from.visible);
	if (!sbx_entry_equal(&after->root, &change->from.root)) {
		sbx_strings_add_all(&after->visible, &merge->span->from.visible);
		sbx_strings_add_all(&after->visible, &merge->span->to.visible);
	}
	sbx_snapshot_add(merge->store, after);
	return sbx_store_commit(merge->store, err);
}

static int recall_last(struct workspace *workspace, const struct sbx_restore_request *request,
                       struct sbx_restored *restored, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_path_join(request->store, LAST);
	SBX_AUTO(last_restore) last = { 0 };
	SBX_AUTO(sbx_span) done = { 0 };
	struct sbx_error ignored;

	if (sbx_stored_load(&stored_last, path, &last, &ignored) < 0 ||
	    !sbx_equal(last.holder, request->holder) || !sbx_equal(last.from, request->from) ||
	    !sbx_equal(last.to, request->to) ||
	    sbx_span_read(&done, &workspace->store, last.before, last.after, &ignored) < 0)
		return 0;
	sbx_replace(&restored->before, SBX_TAKE(last.before));
	sbx_replace(&restored->after, SBX_TAKE(last.after));
	return workspace->resumed ? sbx_span_list(&done, &restored->changes, NULL, NULL, err) : 0;
}

static int apply(struct workspace *workspace, const struct sbx_restore_request *request,
                 const struct sbx_span *change, struct sbx_restored *restored,
                 struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_path_join(request->store, LAST);
	struct last_restore last = { request->holder, request->from, request->to, restored->before,
		                     restored->after };

	if (sbx_store_hold(change->store, request->holder, &change->to.id, SBX_DURABLE, err) < 0 ||
	    sbx_stored_save(&stored_last, path, &last, SBX_DURABLE, err) < 0)
		return -1;
	return sbx_writer_apply(change, workspace->project, &restored->uncovered, err);
}

static int restore(struct workspace *workspace, const struct sbx_restore_request *request,
                   struct sbx_restored *restored, struct sbx_error *err)
{
	struct sbx_store *store = &workspace->store;
	SBX_AUTO(sbx_span) run = { 0 };
	SBX_AUTO(sbx_span) change = { .store = store };
	SBX_AUTO(merge) merge = { store, &run, .force = request->force };

	if (choose_paths(&request->paths, &merge.paths, err) < 0 ||
	    choose_paths(&request->late, &merge.late, err) < 0 ||
	    choose_paths(&request->spared, &merge.spared, err) < 0 ||
	    sbx_store_load(store, err) < 0 || recall_restored(&merge, request, err) < 0 ||
	    sbx_span_read(&run, store, request->from, request->to, err) < 0 ||
	    read_present(workspace, request, &change.from, err) < 0 ||
	    plan(&merge, &change, err) < 0 ||
	    sbx_span_list(&change, &restored->changes, NULL, NULL, err) < 0)
		return -1;

	bool held_back = request->preview || (merge.conflicts.count && !request->force);

	sbx_strings_add_all(&restored->conflicts, &merge.conflicts);
	sbx_strings_add_all(&restored->uncovered, &merge.left);
	restored->before = sbx_strdup(sbx_id_format(&change.from.id).text);
	restored->after =
		sbx_strdup(sbx_id_format(held_back ? &change.from.id : &change.to.id).text);
	if (request->preview)
		restored->planned = sbx_strdup(sbx_id_format(&change.to.id).text);
	if (held_back)
		return 0;

	struct sbx_difference whole = { "", &change.from.root, &change.to.root };
	ssize_t count = sbx_compare_count(store, &whole, 1, err);

	if (count < 0)
		return -1;
	if (count == 0)
		return recall_last(workspace, request, restored, err);
	return apply(workspace, request, &change, restored, err);
}

int run_restore(const void *untyped, void *reply, struct sbx_error *err)
{
	const struct sbx_restore_request *request = untyped;
	SBX_AUTO(workspace) workspace = { .project = -1, .notes = request->notes };
	struct sbx_restored *restored = reply;

	if (workspace_open(&workspace, request->project, request->store, err) < 0 ||
	    restore(&workspace, request, restored, err) < 0)
		return -1;
	sbx_strings_add_all(&restored->uncovered, &workspace.left);
	sbx_strings_sort_unique(&restored->uncovered);
	sbx_strings_sort_unique(&restored->conflicts);
	return 0;
}
