#include "record/restore.h"

#include "record/timeline.h"

/* Without this line the timeline only takes the change for one between two calls. */
static void note_in_timeline(const struct sbx_record *record, const struct sbx_restored *restored)
{
	struct sbx_error ignored;

	if (!sbx_record_has_copy(record) && !sbx_equal(restored->before, restored->after) &&
	    sbx_timeline_note(record, (struct sbx_moment){ restored->before },
	                      &(struct sbx_step){ SBX_STEP_RESTORE },
	                      (struct sbx_moment){ restored->after }, &ignored) < 0)
		return;
}

int sbx_record_restore(const struct sbx_record *record, const struct sbx_restore_request *request,
                       struct sbx_restored *restored, struct sbx_error *err)
{
	SBX_AUTO_FREE char *store = sbx_record_store(record);
	struct sbx_restore_request whole = *request;

	whole.project = record->recipe.request.project;
	whole.store = store;
	whole.holder = record->name;
	whole.masks = record->masks;
	whole.unmask = record->unmask;
	if (sbx_stage_call(&sbx_snapshot_restore, &whole, restored, err) < 0)
		return -1;
	note_in_timeline(record, restored);
	return 0;
}
