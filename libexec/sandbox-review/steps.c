#include "steps.h"
#include "pager.h"

#include "cli/output.h"
#include "review/show.h"

#include <time.h>

#define INDENT "              "
#define BRIEF_BYTES 100
#define BRIEF_FILES 5

static void show_margin(FILE *out, const struct sbx_step *step, bool is_numbered)
{
	time_t seconds = step->time_ms / 1000;
	const struct tm *local = localtime(&seconds);
	char clock[16] = "";

	if (local)
		strftime(clock, sizeof(clock), "%T", local);
	if (is_numbered)
		sbx_put(out, SBX_BOLD, "%3lld ", (long long)step->number);
	sbx_put(out, SBX_DIM, "%s%s  ", is_numbered ? "" : "    ", clock);
}

static void show_text(FILE *out, enum sbx_style style, const char *text, enum step_length length)
{
	SBX_AUTO(sbx_strings) lines = { 0 };

	sbx_strings_split(&lines, text, '\n');
	if (length == STEP_IN_BRIEF && lines.count) {
		const char *first = lines.items[0];
		size_t shown = strnlen(first, BRIEF_BYTES);

		while (shown && (first[shown] & 0xc0) == 0x80)
			shown--;
		sbx_put(out, style, "%.*s%s", (int)shown, first,
		        first[shown] || lines.count > 1 ? " …" : "");
	}
	for (size_t i = 0; length == STEP_IN_FULL && i < lines.count; i++) {
		if (i)
			sbx_end_line(out);
		sbx_put(out, style, "%s%s", i ? INDENT : "", lines.items[i]);
	}
	sbx_end_line(out);
}

static void show_verdict(FILE *out, const struct sbx_step *step)
{
	bool is_denied = step->verdict == SBX_STEP_DENIED;

	if (step->verdict == SBX_STEP_ALLOWED && !step->rule)
		return;
	sbx_put(out, is_denied ? SBX_RED : SBX_YELLOW, INDENT "%s",
	        is_denied                            ? "✗ denied"
	        : step->verdict == SBX_STEP_APPROVED ? "✓ approved by you"
	                                             : "! allowed");
	if (step->reason)
		sbx_put(out, SBX_PLAIN, ": %s", step->reason);
	if (step->rule)
		sbx_put(out, SBX_DIM, " (%s)", step->rule);
	sbx_end_line(out);
}

static void show_hosts(FILE *out, enum sbx_style style, const char *sign,
                       const struct sbx_strings *hosts)
{
	SBX_AUTO_FREE char *list = sbx_strings_join(hosts, ", ");

	if (hosts->count)
		sbx_line(out, style, INDENT "%s %s", sign, list);
}

static void show_heading(FILE *out, const struct sbx_step *step, bool is_first,
                         enum step_length length)
{
	switch (step->kind) {
	case SBX_STEP_START:
		sbx_line(out, SBX_DIM, is_first ? "the start" : "started again");
		break;
	case SBX_STEP_PROMPT:
		sbx_put(out, SBX_BOLD, "> ");
		show_text(out, SBX_BOLD, step->text, length);
		break;
	case SBX_STEP_CALL:
	case SBX_STEP_EFFECT:
		sbx_put(out, SBX_CYAN, "%s ", step->tool ?: "a tool");
		show_text(out, SBX_PLAIN, step->text, length);
		break;
	case SBX_STEP_BETWEEN:
		sbx_line(out, SBX_YELLOW, "changed between tool calls, perhaps by you");
		break;
	case SBX_STEP_UNDO:
		sbx_line(out, SBX_YELLOW, "you went to step %lld", (long long)step->number);
		break;
	case SBX_STEP_REDO:
		sbx_line(out, SBX_YELLOW, "you took that undo back");
		break;
	case SBX_STEP_RESTORE:
		sbx_line(out, SBX_YELLOW, "undone, redone or set aside");
		break;
	}
}

void show_step(FILE *out, const struct sbx_step *step, bool is_first, enum step_length length)
{
	show_margin(out, step,
	            step->kind == SBX_STEP_CALL || (is_first && step->kind == SBX_STEP_START));
	show_heading(out, step, is_first, length);
	show_verdict(out, step);
	show_hosts(out, SBX_GREEN, "→", &step->hosts);
	show_hosts(out, SBX_RED, "✗", &step->refused);
	if (step->overlapped && step->file_count)
		sbx_line(out, SBX_DIM,
		         INDENT "beside another call, whose changes may be among these");
}

void show_step_files(FILE *out, const struct sbx_step *step)
{
	size_t shown = SBX_MIN(step->files.count, BRIEF_FILES);

	for (size_t i = 0; i < shown; i++) {
		sbx_show_change_kind(out, INDENT, step->files.items[i].kind);
		sbx_line(out, SBX_PLAIN, "%s", step->files.items[i].path);
	}
	if (step->file_count > (int64_t)shown)
		sbx_line(out, SBX_DIM, INDENT "  and %zu more", (size_t)step->file_count - shown);
	if (sbx_interval_differs(&step->work.git))
		sbx_line(out, SBX_DIM, INDENT "git: refs or the index changed");
}

void show_standing_undo(FILE *out, const struct sbx_record *record)
{
	SBX_AUTO(sbx_steps) lines = { 0 };
	struct sbx_error ignored;

	if (!record->recipe.request.harness ||
	    sbx_timeline_read_lines(record, &lines, &ignored) < 0 || !lines.count)
		return;

	const struct sbx_step *last = &lines.items[lines.count - 1];

	if (last->kind == SBX_STEP_UNDO)
		sbx_line(out, SBX_DIM,
		         "What came after step %lld is undone; 'sandbox redo %s' brings it back.",
		         (long long)last->number, record->name);
}

struct step_review {
	struct sbx_step step;
	struct sbx_changes changes;
};
SBX_SHAPED(step_review)
SBX_SHAPE(step_review, SBX_STRUCT(step_review, step, sbx_step),
          SBX_STRUCT_LIST(step_review, changes, sbx_change));

/* Other calls may have had their turn between two effects of one that ran long. */
static int gather_effects(const struct sbx_record *record, bool diff, struct step_review *review,
                          struct sbx_error *err)
{
	SBX_AUTO(sbx_steps) lines = { 0 };

	if (sbx_timeline_read_lines(record, &lines, err) < 0)
		return -1;
	SBX_EACH(line, &lines) {
		SBX_AUTO(sbx_diff) part = { 0 };

		if (line->kind != SBX_STEP_EFFECT || line->number != review->step.number ||
		    !line->file_count)
			continue;
		if (sbx_changes_of_step(record, &line->work.tree, diff, &part.changes, err) < 0)
			return -1;
		SBX_EACH(change, &part.changes)
			sbx_shape_copy(&sbx_change_shape, change, SBX_PUSH(&review->changes));
	}
	return 0;
}

int review_step(const struct sbx_record *record, const char *number, bool diff, size_t max_lines,
                const struct sbx_report_flags *report, struct sbx_error *err)
{
	SBX_AUTO(sbx_steps) steps = { 0 };
	SBX_AUTO(step_review) review = { 0 };
	SBX_AUTO(pager) pager = { .stream = stdout };
	const struct sbx_step *step;

	if (sbx_timeline_read(record, &steps, err) < 0 ||
	    !(step = sbx_timeline_find(&steps, number, err)))
		return -1;
	sbx_shape_copy(&sbx_step_shape, step, &review.step);
	if (gather_effects(record, diff, &review, err) < 0)
		return -1;
	if (sbx_report_as_json(report, &step_review_shape, &review))
		return SBX_EXIT_OK;
	if (diff && pager_open(&pager, err) < 0)
		return -1;
	show_step(pager.stream, step, true, STEP_IN_FULL);
	sbx_show_changes(pager.stream, "changed", &review.changes, max_lines);
	if (sbx_interval_differs(&step->work.git))
		sbx_line(pager.stream, SBX_DIM, "  git: refs or the index changed");
	if (diff) {
		sbx_end_line(pager.stream);
		sbx_show_patches(pager.stream, isatty(STDOUT_FILENO), &review.changes);
	}
	return SBX_EXIT_OK;
}
