#include "record/changes.h"

#include "remote/remote.h"

int sbx_changes_list(const struct sbx_record *record, const struct sbx_interval *tree, bool patch,
                     struct sbx_changes *changes, struct sbx_error *err)
{
	SBX_AUTO_FREE char *store = sbx_record_store(record);
	SBX_AUTO(sbx_stage) reviewer = { 0 };
	SBX_AUTO(sbx_diff) diff = { 0 };
	struct sbx_diff_request request = {
		.project = record->recipe.request.project,
		.store = store,
		.from = tree->before,
		.to = tree->after,
		.patch = patch,
		.review = record->review,
	};

	if (sbx_stage_start(&reviewer, &sbx_review, NULL, err) < 0 ||
	    sbx_stage_call(&sbx_snapshot_diff, &request, &diff, err) < 0)
		return -1;
	sbx_stage_send(&reviewer, &diff);
	sbx_diff_release(&diff);
	if (sbx_stage_receive(&reviewer, &diff, err) < 0)
		return -1;
	*changes = diff.changes;
	diff.changes = (struct sbx_changes){ 0 };
	return 0;
}

int sbx_changes_of_step(const struct sbx_record *record, const struct sbx_interval *tree,
                        bool patch, struct sbx_changes *changes, struct sbx_error *err)
{
	const struct sbx_remote_span span = { record->name, *tree, patch };
	SBX_AUTO(sbx_diff) diff = { 0 };

	if (!sbx_record_target(record))
		return sbx_changes_list(record, tree, patch, changes, err);
	if (sbx_stage_call(&sbx_remote_changes, &span, &diff, err) < 0)
		return -1;
	*changes = diff.changes;
	diff.changes = (struct sbx_changes){ 0 };
	return 0;
}

enum sbx_severity sbx_change_severity(const struct sbx_change *change)
{
	enum sbx_severity worst = SBX_SEVERITY_INFO;

	SBX_EACH(flag, &change->flags)
		worst = SBX_MAX(worst, flag->severity);
	return worst;
}

bool sbx_change_is_implied(const struct sbx_change *change, const struct sbx_changes *changes)
{
	const struct sbx_change *next = change + 1;

	if (!change->folder || change->flags.count || next == changes->items + changes->count)
		return false;

	const char *below = sbx_after(next->path, change->path);

	return change->kind != SBX_CHANGE_MODIFIED && below && *below == '/';
}
