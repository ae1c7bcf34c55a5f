/* sandbox review */
#include "commands.h"
#include "pager.h"
#include "show.h"

#include "cli/output.h"
#include "cli/report.h"
#include "control/supervise.h"

#define SUMMARY_LINES 20

struct review_flags {
	bool diff, summary;
	struct sbx_report_flags report;
};

struct review {
	char *sandbox, *project;
	bool running;
	enum sbx_fate fate;
	struct sbx_changes changes;
	struct sbx_carried git;
};
SBX_SHAPED(review)

// clang-format off
SBX_SHAPE(review,
	SBX_TEXT(review, sandbox),
	SBX_BYTES(review, project),
	SBX_BOOL(review, running),
	SBX_ENUM(review, fate, sbx_fate_names),
	SBX_STRUCT_LIST(review, changes, sbx_change),
	SBX_STRUCT(review, git, sbx_carried));
// clang-format on

/* The work of a running sandbox ends, for now, with the project as it is. */
static int look_now(struct sbx_record *record, struct sbx_error *err)
{
	struct sbx_span *tree = &record->work.tree;
	SBX_AUTO(sbx_stage) stage = { 0 };
	SBX_AUTO(sbx_taken) taken = { 0 };

	if (sbx_stage_start(&stage, &sbx_snapshot_take, NULL, err) < 0)
		return -1;
	sbx_record_ask_snapshot(&stage, record, true, tree->before);
	if (sbx_stage_receive(&stage, &taken, err) < 0)
		return -1;
	sbx_replace(&tree->after, SBX_TAKE(taken.snapshot));
	return 0;
}

static int list_changes(const struct sbx_record *record, bool patch, struct sbx_diff *flagged,
                        struct sbx_error *err)
{
	SBX_AUTO_FREE char *store = sbx_project_path(record->request.project, "snapshots");
	SBX_AUTO(sbx_stage) reviewer = { 0 };
	SBX_AUTO(sbx_diff) diff = { 0 };
	struct sbx_diff_request request = {
		.project = record->request.project,
		.store = store,
		.from = record->work.tree.before,
		.to = record->work.tree.after,
		.patch = patch,
		.review = record->review,
	};

	if (!sbx_span_differs(&record->work.tree))
		return 0;
	if (sbx_stage_start(&reviewer, &sbx_review, NULL, err) < 0 ||
	    sbx_stage_call(&sbx_snapshot_diff, &request, &diff, err) < 0)
		return -1;
	sbx_stage_send(&reviewer, &diff);
	return sbx_stage_receive(&reviewer, flagged, err);
}

static int print_review(const struct review *review, bool has_snapshot,
                        const struct review_flags *flags, struct sbx_error *err)
{
	SBX_AUTO(pager) pager = { .stream = stdout };

	if (flags->diff && pager_open(&pager, err) < 0)
		return -1;
	if (review->fate == SBX_FATE_UNDONE)
		sbx_line(pager.stream, SBX_DIM, "This was undone; 'sandbox redo %s' brings it back.", review->sandbox);
	if (has_snapshot)
		show_changes(pager.stream, review->running ? "changed so far" : "changed", &review->changes,
		             flags->summary ? SUMMARY_LINES : SHOW_ALL);
	else
		sbx_line(pager.stream, SBX_BOLD, "No snapshot was taken, so changed files cannot be listed");
	show_carried(pager.stream, &review->git);
	if (flags->diff) {
		sbx_end_line(pager.stream);
		show_patches(pager.stream, isatty(STDOUT_FILENO), &review->changes);
	}
	return 0;
}

static int run(const void *parsed, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	const struct review_flags *flags = parsed;
	const char *name = arguments->words.items[0];
	SBX_AUTO(sbx_record) record = { 0 };
	SBX_AUTO(sbx_diff) diff = { 0 };
	int lock = sbx_sandbox_acquire(name, SBX_LOCK_TRY, &record, err);

	if (lock < 0 && (!sbx_equal(err->code, "busy") || sbx_record_load(name, &record, err) < 0))
		return -1;
	sbx_close(&lock);
	sbx_program_distrust(record.request.project);
	if ((record.live && record.work.tree.before && look_now(&record, err) < 0) ||
	    list_changes(&record, flags->diff, &diff, err) < 0)
		return -1;

	struct review review = {
		record.name, record.request.project, record.live, record.fate, diff.changes, record.carried,
	};

	if (sbx_report_as_json(&flags->report, &review_shape, &review))
		return SBX_EXIT_OK;
	return print_review(&review, record.work.tree.before, flags, err);
}

// clang-format off
const struct sbx_command cmd_review = {
	.name = "review",
	.usage = "NAME [OPTION...]",
	.summary = "Show what a sandbox changed, and which of it can run code on this machine",
	.examples = (const char *const[]){ "sandbox review myapp-7f3a --diff", NULL },
	.options = (const struct sbx_option[]){
		{ "diff", .help = "show the changes line by line", SBX_INTO(review_flags, diff) },
		{ "summary", .help = "list only the first files", SBX_INTO(review_flags, summary) },
		SBX_OPTION_GROUP(review_flags, report, sbx_report_options),
		{ 0 },
	},
	.flags_size = sizeof(struct review_flags),
	.min_words = 1,
	.max_words = 1,
	.run = run,
};
// clang-format on
