#include "review/stints.h"

#include "record/aside.h"
#include "record/changes.h"

// clang-format off
SBX_SHAPE(sbx_reviewed_stint,
	SBX_ENUM(sbx_reviewed_stint, fate, sbx_fate_names),
	SBX_BOOL(sbx_reviewed_stint, snapshot),
	SBX_STRUCT_LIST(sbx_reviewed_stint, changes, sbx_change),
	SBX_STRUCT(sbx_reviewed_stint, git, sbx_carried));

SBX_SHAPE(sbx_reviewed,
	SBX_TEXT(sbx_reviewed, sandbox),
	SBX_BYTES(sbx_reviewed, project),
	SBX_BOOL(sbx_reviewed, running),
	SBX_BYTES_LIST(sbx_reviewed, set_aside),
	SBX_STRUCT_LIST(sbx_reviewed, stints, sbx_reviewed_stint));
// clang-format on

int sbx_stints_read(struct sbx_record *record, bool patch, struct sbx_reviewed *review,
                    struct sbx_error *err)
{
	struct sbx_stint *last = sbx_record_stint(record);

	review->sandbox = sbx_strdup(record->name);
	review->project = sbx_strdup(sbx_record_project(record));
	review->running = record->live;
	sbx_aside_list_sensitive(record, &review->set_aside);
	/* The work of a running sandbox ends, for now, with the project as it is. */
	if (record->live && last->work.tree.before &&
	    sbx_record_worked_in(record, sbx_record_project(record)) &&
	    sbx_record_take_snapshot(record, last, &last->work.tree.after, err) < 0)
		return -1;
	SBX_EACH(stint, &record->stints) {
		struct sbx_reviewed_stint *part = SBX_PUSH(&review->stints);

		part->fate = stint->fate;
		part->snapshot = stint->work.tree.before;
		sbx_shape_copy(&sbx_carried_shape, &stint->carried, &part->git);
		if (sbx_interval_differs(&stint->work.tree) &&
		    sbx_changes_list(record, &stint->work.tree, patch, &part->changes, err) < 0)
			return -1;
	}
	return 0;
}
