#include "record/record.h"

#include "workspace/snapshot.h"

void sbx_record_ask_snapshot(struct sbx_stage *stage, const struct sbx_record *record, bool store,
                             const struct sbx_stint *stint)
{
	SBX_AUTO_FREE char *folder = sbx_record_store(record);
	struct sbx_take_request request = {
		.project = record->recipe.request.project,
		.store = folder,
		.holder = store ? record->name : NULL,
		.masks = record->masks,
		.unmask = record->unmask,
	};

	if (stint) {
		request.since = stint->work.tree.before;
		request.masked = stint->masked;
		request.visible = stint->visible;
	}
	sbx_stage_send(stage, &request);
}

int sbx_record_take_snapshot(const struct sbx_record *record, const struct sbx_stint *stint,
                             char **snapshot, struct sbx_error *err)
{
	SBX_AUTO(sbx_stage) stage = { 0 };
	SBX_AUTO(sbx_taken) taken = { 0 };

	sbx_record_trim_snapshots(record);
	if (sbx_stage_start(&stage, &sbx_snapshot_take, NULL, err) < 0)
		return -1;
	sbx_record_ask_snapshot(&stage, record, true, stint);
	if (sbx_stage_receive(&stage, &taken, err) < 0)
		return -1;
	sbx_replace(snapshot, SBX_TAKE(taken.snapshot));
	return 0;
}
