#include "review/offer.h"

#include "base/text.h"
#include "cli/output.h"
#include "review/show.h"
#include "workspace/on_open.h"

#define NAMES_SHOWN 5

// clang-format off
SBX_SHAPE(sbx_pull_report,
	SBX_TEXT(sbx_pull_report, sandbox),
	SBX_BYTES(sbx_pull_report, project),
	SBX_STRUCT_LIST(sbx_pull_report, changes, sbx_change),
	SBX_BOOL(sbx_pull_report, sensitive),
	SBX_STRUCT(sbx_pull_report, offer, sbx_offer),
	SBX_BOOL(sbx_pull_report, applied),
	SBX_BOOL(sbx_pull_report, up_to_date),
	SBX_BYTES(sbx_pull_report, branch),
	SBX_BYTES(sbx_pull_report, patch),
	SBX_BYTES_LIST(sbx_pull_report, conflicts),
	SBX_BYTES_LIST(sbx_pull_report, notices));
// clang-format on

static bool is_sensitive(const struct sbx_change *change)
{
	SBX_EACH(flag, &change->flags)
		if (flag->severity >= SBX_SEVERITY_HIGH)
			return true;
	return false;
}

/* What a live run would set aside at its end needs consent here, however it was flagged. */
static int weigh(const struct sbx_record *record, struct sbx_pull_report *pull,
                 struct sbx_error *err)
{
	SBX_AUTO_FREE char *copy = sbx_record_workspace(record);
	SBX_AUTO(sbx_on_open) on_open = { 0 };

	if (sbx_on_open_init(&on_open, err) < 0)
		return -1;
	sbx_on_open_add_links(&on_open, pull->project);
	sbx_on_open_add_links(&on_open, copy);
	SBX_EACH(change, &pull->changes) {
		if (!is_sensitive(change) && change->kind != SBX_CHANGE_DELETED &&
		    sbx_on_open_matches(&on_open, change->path))
			*SBX_PUSH(&change->flags) = (struct sbx_flag){
				sbx_strdup("auto-exec"), SBX_SEVERITY_HIGH,
				sbx_strdup("can run when the folder is opened")
			};
		pull->sensitive |= is_sensitive(change);
	}
	return 0;
}

int sbx_offer_read(const struct sbx_record *record, bool ignored, bool patches,
                   struct sbx_pull_report *pull, struct sbx_error *err)
{
	pull->sandbox = sbx_strdup(record->name);
	pull->project = sbx_strdup(sbx_record_project(record));
	if (sbx_stage_call(&sbx_pull_survey, &(struct sbx_survey_request){ record->name, ignored },
	                   &pull->offer, err) < 0)
		return -1;

	const struct sbx_interval work = { pull->offer.base, pull->offer.tip };

	if (sbx_interval_differs(&work) &&
	    sbx_changes_list(record, &work, patches, &pull->changes, err) < 0)
		return -1;
	return pull->changes.count ? weigh(record, pull, err) : 0;
}

static void show_names(FILE *out, const char *label, const struct sbx_strings *names)
{
	if (!names->count)
		return;
	sbx_put(out, SBX_DIM, "  %s: ", label);
	for (size_t i = 0; i < SBX_MIN(names->count, NAMES_SHOWN); i++)
		sbx_put(out, SBX_PLAIN, "%s%s", i ? ", " : "", names->items[i]);
	if (names->count > NAMES_SHOWN)
		sbx_put(out, SBX_PLAIN, " and %zu more", names->count - NAMES_SHOWN);
	sbx_end_line(out);
}

void sbx_offer_show(FILE *out, const struct sbx_pull_report *pull, size_t max_lines)
{
	const struct sbx_offer *offer = &pull->offer;
	int64_t commits = offer->history.head_commits;

	sbx_show_changes(
		out, offer->incremental ? "changed since the last apply" : "changed in the copy",
		&pull->changes, max_lines);
	if (commits)
		sbx_line(out, SBX_CYAN, "  git %lld new commit%s", (long long)commits,
		         sbx_plural(commits));
	show_names(out, "other commits", &offer->history.side_refs);
	show_names(out, "tags", &offer->history.tags);
	show_names(out, "held back from the copy", &offer->held_back);
	show_names(out, "ignored, and not brought back", &offer->ignored);
	for (size_t i = 0; i < SBX_MIN(offer->stranded.count, max_lines); i++)
		sbx_line(out, SBX_YELLOW, "  ! stays in the copy: %s", offer->stranded.items[i]);
	for (size_t i = 0; i < SBX_MIN(offer->history.notices.count, max_lines); i++)
		sbx_line(out, SBX_YELLOW, "  ! %s", offer->history.notices.items[i]);
	if (offer->destination && !offer->unpulled)
		sbx_line(out, SBX_DIM, "Nothing is new since the last pull, which went to %s.",
		         offer->destination);
}
