#include "report.h"

#include "control/supervise.h"

/* A pull request holds all of a copy's work, also what has been applied already. */
static int read_copy(struct report *report, struct sbx_error *err)
{
	SBX_AUTO(sbx_copy) copy = { 0 };

	if (sbx_offer_read(&report->record, false, true, &report->pull, err) < 0 ||
	    sbx_copy_peek(report->record.name, &copy, err) < 0)
		return -1;

	const struct sbx_interval applied = { copy.origin, report->pull.offer.base };

	if (sbx_interval_differs(&applied)) {
		struct sbx_reviewed_stint *part = SBX_PUSH(&report->review.stints);

		*part = (struct sbx_reviewed_stint){ SBX_FATE_KEPT, .snapshot = true };
		if (sbx_changes_list(&report->record, &applied, true, &part->changes, err) < 0)
			return -1;
	}
	*SBX_PUSH(&report->review.stints) =
		(struct sbx_reviewed_stint){ SBX_FATE_PENDING, true, report->pull.changes };
	report->pull.changes = (struct sbx_changes){ 0 };
	return 0;
}

static void take_event(struct sbx_event *event, void *context)
{
	struct report *report = context;

	sbx_tally_add(&report->hosts, event);
	note_incident(report, event);
	note_points(report, event);
}

int report_read(struct report *report, const char *name, struct sbx_error *err)
{
	struct sbx_record *record = &report->record;
	struct sbx_error ignored;

	if (sbx_sandbox_inspect(name, record, err) < 0 || sbx_record_check_astray(record, err) < 0)
		return -1;
	sbx_record_distrust(record);
	if ((sbx_record_is_pulled_from(record)
	             ? read_copy(report, err)
	             : sbx_stints_read(record, true, &report->review, err)) < 0 ||
	    sbx_timeline_read_visiting(record, &report->steps, take_event, report, err) < 0)
		return -1;
	SBX_EACH(part, &report->review.stints)
		sbx_totals_add(&report->totals, &part->changes);
	sbx_tally_sort(&report->hosts);
	/* What a sandbox did is worth telling even if it could not start again. */
	report->has_policy = sbx_stage_call(&sbx_policy_explain, &record->recipe.request,
	                                    &report->policy, &ignored) == 0;
	if (report->has_policy)
		sbx_first_policy_spell(&report->policy.resolution.policy, &report->today);
	sbx_first_policy_load(record, &report->first);
	return 0;
}

void report_release(struct report *report)
{
	sbx_record_release(&report->record);
	sbx_reviewed_release(&report->review);
	sbx_pull_report_release(&report->pull);
	sbx_steps_release(&report->steps);
	sbx_tally_release(&report->hosts);
	for (size_t kind = 0; kind < SBX_COUNT(report->incidents); kind++) {
		SBX_EACH(incident, &report->incidents[kind])
			free(incident->text);
		free(report->incidents[kind].items);
	}
	free(report->points.items);
	sbx_explanation_release(&report->policy);
	sbx_first_policy_release(&report->first);
	sbx_first_policy_release(&report->today);
}
