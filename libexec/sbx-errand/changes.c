/* What the sandbox has done to the files that a command may read. */
#include "errand.h"

#include "base/path.h"
#include "base/text.h"
#include "record/changes.h"
#include "record/copy.h"

#define MAX_FILES_SHOWN 40

static int find_origin(const struct sbx_record *record, char **snapshot, struct sbx_error *err)
{
	SBX_AUTO(sbx_copy) copy = { 0 };

	if (sbx_record_has_copy(record) && sbx_copy_peek(record->name, &copy, err) < 0)
		return -1;
	*snapshot =
		sbx_strdup(sbx_record_has_copy(record) ? copy.origin
	                                               : record->stints.items[0].work.tree.before);
	if (*snapshot)
		return 0;
	sbx_fail(err, "no_snapshot",
	         "without a snapshot, the user cannot be shown what has changed");
	return sbx_hint(err, "start the sandbox with workspace.snapshot on");
}

static int take_of_copy(const struct sbx_record *record, char *origin, char **snapshot,
                        struct sbx_error *err)
{
	SBX_AUTO_FREE char *store = sbx_record_store(record);
	SBX_AUTO_FREE char *notes = sbx_sandbox_path(record->name, SBX_COPY_NOTES);
	SBX_AUTO_FREE char *tree = sbx_record_workspace(record);
	SBX_AUTO(sbx_taken) taken = { 0 };
	struct sbx_take_request request = {
		.project = tree,
		.store = store,
		.notes = notes,
		.holder = record->name,
		.since = origin,
		.masks = record->masks,
		.unmask = record->unmask,
	};

	if (sbx_stage_call(&sbx_snapshot_take, &request, &taken, err) < 0)
		return -1;
	sbx_replace(snapshot, SBX_TAKE(taken.snapshot));
	return 0;
}

int take_snapshot(const struct errand *errand, char **snapshot, struct sbx_error *err)
{
	const struct sbx_record *record = &errand->record;
	SBX_AUTO_FREE char *origin = NULL;

	if (record->workspace == SBX_WORKSPACE_READ_ONLY)
		return 0;
	if (find_origin(record, &origin, err) < 0)
		return -1;
	return sbx_record_has_copy(record)
	               ? take_of_copy(record, origin, snapshot, err)
	               : sbx_record_take_snapshot(record, sbx_record_stint(record), snapshot, err);
}

static int compare(const struct errand *errand, const struct sbx_interval *span,
                   struct sbx_diff *diff, struct sbx_error *err)
{
	return sbx_interval_differs(span)
	               ? sbx_changes_list(&errand->record, span, false, &diff->changes, err)
	               : 0;
}

/* As in "-f deploy/stack.yml" or "--file=stack.yml". */
static bool is_named(const struct errand *errand, const struct sbx_change *change)
{
	SBX_EACH(word, &errand->argv)
		if (!change->folder && strstr(*word, sbx_path_name(change->path)))
			return true;
	return false;
}

#define RANK_NAMED (SBX_SEVERITY_CRITICAL + 1)

/* How much it deserves a look; 0 for no more than any other file. */
static int rank(const struct errand *errand, const struct sbx_change *change)
{
	return is_named(errand, change) ? RANK_NAMED : (int)sbx_change_severity(change);
}

static void add_file(struct sbx_buffer *out, const struct sbx_change *change, int its_rank)
{
	SBX_AUTO_FREE char *path = sbx_text_quote(change->path);
	const char *why = its_rank == RANK_NAMED ? "in the command" : NULL;

	SBX_EACH(flag, &change->flags)
		why = why ?: flag->kind;
	sbx_buffer_addf(out, "%s (%s, %s)", path, sbx_change_kind_names[change->kind], why);
}

static void add_flagged(const struct errand *errand, const struct sbx_changes *changes,
                        struct sbx_buffer *out)
{
	size_t count = 0;

	for (int wanted = RANK_NAMED; wanted > 0; wanted--) {
		SBX_EACH(change, changes) {
			if (rank(errand, change) != wanted || count++ >= MAX_FILES_SHOWN)
				continue;
			sbx_buffer_add_text(out, count == 1 ? ", flagged: " : ", ");
			add_file(out, change, wanted);
		}
	}
	if (count > MAX_FILES_SHOWN)
		sbx_buffer_addf(out, " and %zu more", count - MAX_FILES_SHOWN);
	sbx_buffer_addf(out, "%s; to see them: sandbox review %s --diff",
	                count ? "" : ", none flagged", errand->record.name);
}

int describe_changes(const struct errand *errand, char *snapshot, struct sbx_buffer *out,
                     struct sbx_error *err)
{
	SBX_AUTO_FREE char *origin = NULL;
	SBX_AUTO(sbx_diff) diff = { 0 };
	size_t files = 0;

	if ((snapshot && find_origin(&errand->record, &origin, err) < 0) ||
	    compare(errand, &(struct sbx_interval){ origin, snapshot }, &diff, err) < 0)
		return -1;
	SBX_EACH(change, &diff.changes)
		files += !sbx_change_is_implied(change, &diff.changes);
	sbx_buffer_addf(out, "%zu file%s changed", files, sbx_plural(files));
	if (files)
		add_flagged(errand, &diff.changes, out);
	return 0;
}

/* A server that runs inside goes on writing these while the user thinks. */
static bool is_restless(const struct sbx_change *change)
{
	return change->uncovered || sbx_equal(strrchr(change->path, '.'), ".log");
}

int list_late_changes(const struct errand *errand, const struct sbx_interval *wait,
                      struct sbx_strings *paths, struct sbx_error *err)
{
	SBX_AUTO(sbx_diff) diff = { 0 };

	if (compare(errand, wait, &diff, err) < 0)
		return -1;
	SBX_EACH(change, &diff.changes)
		if (!sbx_change_is_implied(change, &diff.changes) &&
		    (rank(errand, change) || !is_restless(change)))
			sbx_strings_add(paths, change->path);
	return 0;
}
