/* sandbox compare */
#include "commands.h"
#include "gate.h"
#include "rivals.h"

#include "cli/output.h"
#include "cli/table.h"
#include "control/supervise.h"
#include "event/tally.h"
#include "record/events.h"
#include "record/timeline.h"
#include "review/offer.h"
#include "review/show.h"

#include <inttypes.h>

struct compare_flags {
	bool wait;
	struct sbx_report_flags report;
};

struct rival {
	char *sandbox, *harness, *state;
	int64_t status;
	int64_t files, added_lines, deleted_lines, flagged;
	enum sbx_severity severity;
	int64_t steps, denied, refused;
	char *pull; /* NULL if there is nothing to pull */
};
SBX_SHAPED(rival)

struct comparison {
	struct {
		SBX_LIST(struct rival);
	} sandboxes;
};
SBX_SHAPED(comparison)

// clang-format off
SBX_SHAPE(rival,
	SBX_TEXT(rival, sandbox),
	SBX_TEXT(rival, harness),
	SBX_TEXT(rival, state),
	SBX_INT(rival, status),
	SBX_INT(rival, files),
	SBX_INT(rival, added_lines),
	SBX_INT(rival, deleted_lines),
	SBX_INT(rival, flagged),
	SBX_ENUM(rival, severity, sbx_severity_names),
	SBX_INT(rival, steps),
	SBX_INT(rival, denied),
	SBX_INT(rival, refused),
	SBX_TEXT(rival, pull));
// clang-format on

SBX_SHAPE(comparison, SBX_STRUCT_LIST(comparison, sandboxes, rival));

static const char *state_of(const struct sbx_record *record)
{
	if (record->job == SBX_JOB_FINISHED)
		return record->job_status ? "failed" : "done";
	if (record->live)
		return "running";
	return record->job == SBX_JOB_NONE ? "stopped" : "interrupted";
}

static int count_changes(const struct sbx_record *record, struct rival *rival,
                         struct sbx_error *err)
{
	SBX_AUTO(sbx_pull_report) pull = { 0 };
	struct sbx_totals totals = { 0 };

	if (sbx_offer_read(record, false, false, &pull, err) < 0)
		return -1;
	sbx_totals_add(&totals, &pull.changes);
	rival->files = (int64_t)totals.files;
	rival->added_lines = totals.added_lines;
	rival->deleted_lines = totals.deleted_lines;
	rival->flagged = (int64_t)totals.flagged;
	rival->severity = worst_change(&pull.changes);
	if (sbx_offer_has_work(&pull))
		rival->pull = sbx_format("sandbox pull %s --apply", record->name);
	return 0;
}

static int count_steps(const struct sbx_record *record, struct rival *rival, struct sbx_error *err)
{
	SBX_AUTO(sbx_steps) lines = { 0 };

	if (sbx_timeline_read_lines(record, &lines, err) < 0)
		return -1;
	SBX_EACH(line, &lines) {
		rival->steps += line->kind == SBX_STEP_CALL;
		rival->denied += line->kind == SBX_STEP_CALL && line->verdict == SBX_STEP_DENIED;
	}
	return 0;
}

static void count_refusal(struct sbx_event *event, void *context)
{
	struct rival *rival = context;

	rival->refused += event->kind == SBX_EVENT_REFUSED ? sbx_event_times(event) : 0;
}

static int measure(const char *name, struct rival *rival, struct sbx_error *err)
{
	SBX_AUTO(sbx_record) record = { 0 };

	if (sbx_sandbox_inspect(name, &record, err) < 0)
		return -1;
	if (!sbx_record_has_copy(&record)) {
		sbx_fail(err, "no_copy", "%s works on the project itself, not on a copy", name);
		return sbx_hint(err, "see its changes with 'sandbox review %s'", name);
	}
	sbx_record_distrust(&record);
	rival->sandbox = sbx_strdup(name);
	rival->harness = sbx_strdup(record.recipe.request.harness);
	rival->state = sbx_strdup(state_of(&record));
	rival->status = record.job == SBX_JOB_FINISHED ? record.job_status : 0;
	if (count_changes(&record, rival, err) < 0 || count_steps(&record, rival, err) < 0 ||
	    sbx_record_visit_events(name, 0, count_refusal, rival, err) < 0)
		return sbx_prefix(err, "%s", name);
	return 0;
}

static void add_row(struct sbx_strings *cells, const struct rival *rival)
{
	sbx_strings_add(cells, rival->sandbox);
	sbx_strings_addf(cells, rival->status ? "%s (%" PRId64 ")" : "%s", rival->state,
	                 rival->status);
	sbx_strings_addf(cells, "%" PRId64, rival->files);
	sbx_strings_addf(cells, "+%" PRId64 " -%" PRId64, rival->added_lines, rival->deleted_lines);
	sbx_strings_addf(cells, rival->flagged ? "%" PRId64 " %s" : "%" PRId64, rival->flagged,
	                 sbx_severity_names[rival->severity]);
	sbx_strings_addf(cells, "%" PRId64, rival->steps);
	sbx_strings_addf(cells, "%" PRId64, rival->denied);
	sbx_strings_addf(cells, "%" PRId64, rival->refused);
	sbx_strings_add(cells, rival->pull ?: "-");
}

static void print_comparison(const struct comparison *comparison)
{
	SBX_AUTO(sbx_strings) cells = { 0 };

	sbx_strings_split(&cells, "NAME STATE FILES LINES FLAGGED STEPS DENIED REFUSED PULL", ' ');

	size_t columns = cells.count;

	SBX_EACH(rival, &comparison->sandboxes)
		add_row(&cells, rival);
	sbx_table_print_sparing(&cells, columns, (const char *const[]){ "PULL", NULL });
	fflush(stdout);
	if (isatty(STDOUT_FILENO))
		sbx_line(
			stderr, SBX_DIM,
			"Read one: sandbox review NAME --diff. Take it: sandbox pull NAME --apply");
}

static int run(const void *parsed, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	const struct compare_flags *flags = parsed;
	SBX_AUTO(comparison) comparison = { 0 };
	SBX_AUTO(sbx_strings) names = { 0 };

	if (rivals_choose(&arguments->words, &names, err) < 0 ||
	    (flags->wait && rivals_await(&names, err) < 0))
		return -1;
	SBX_EACH(name, &names)
		if (measure(*name, SBX_PUSH(&comparison.sandboxes), err) < 0)
			return -1;
	if (!sbx_report_as_json(&flags->report, &comparison_shape, &comparison))
		print_comparison(&comparison);
	return SBX_EXIT_OK;
}

// clang-format off
const struct sbx_command cmd_compare = {
	.name = "compare",
	.usage = "[NAME...] [OPTION...]",
	.summary = "Show side by side what several copies changed",
	.examples = (const char *const[]){ "sandbox compare --wait", "sandbox compare try-1 try-3", NULL },
	.options = (const struct sbx_option[]){
		{ "wait", 'w', .help = "first wait for their detached runs to end", SBX_INTO(compare_flags, wait) },
		SBX_OPTION_GROUP(compare_flags, report, sbx_report_options),
		{ 0 },
	},
	.flags_size = sizeof(struct compare_flags),
	.max_words = SBX_ANY_NUMBER,
	.run = run,
};
// clang-format on
