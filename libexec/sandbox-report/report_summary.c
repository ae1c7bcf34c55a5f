/* The top of the report: whose it is, and the run in figures. */
#include "report.h"

#include "base/path.h"
#include "base/text.h"

static const char *const workspace_words[] = {
	[SBX_WORKSPACE_EMPTY] = "an empty folder",
	[SBX_WORKSPACE_COPY] = "a copy",
	[SBX_WORKSPACE_READ_ONLY] = "read-only",
	[SBX_WORKSPACE_MOUNT] = "mounted live",
};

static void put_facts(struct page *page, const struct sbx_record *record)
{
	const struct sbx_policy_request *request = &record->recipe.request;

	put(page, "<p class=facts><span><b>%s</b> in <b>%s</b>, %s</span><span>",
	    request->harness
	            ?: request->program ? sbx_path_name(request->program)
	                                : "a shell",
	    sbx_path_name(request->project), workspace_words[record->workspace]);
	put_time(page, "%-d %B %Y, %H:%M %Z", record->created_ms);
	put(page, "</span><span>");
	if (record->live) {
		put(page, "still running");
	} else {
		put(page, "last run: ");
		put_duration(page, record->stopped_ms - record->started_ms);
	}
	put(page, "</span><span>policy <a href=#policy>%s</a></span></p>\n",
	    sbx_path_name(record->pack ?: ""));
}

static void put_prompt(struct page *page, const struct sbx_steps *steps)
{
	SBX_EACH(step, steps)
		if (step->kind == SBX_STEP_PROMPT && step->verdict != SBX_STEP_DENIED &&
		    step->text && *step->text) {
			put(page, "<blockquote>%s</blockquote>\n", step->text);
			return;
		}
}

static void open_figure(struct page *page, const char *section, const char *class, size_t number,
                        const char *noun, const char *rest)
{
	sbx_buffer_addf(&page->html, "<a href=#%s class=\"%s\">", section, class);
	put(page, "<b>%'zu</b><span>%s%s %s</span><small>", number, noun, sbx_plural(number), rest);
}

static void put_file_figures(struct page *page, const struct sbx_totals *totals)
{
	open_figure(page, "changes", "", totals->files, "file", "changed");
	put_line_counts(page, totals->added_lines, totals->deleted_lines);
	put(page, "</small></a>\n");
	open_figure(page, totals->flagged ? "flagged" : "changes", totals->flagged ? "warn" : "",
	            totals->flagged, "file", "flagged");
	put(page, "%s</small></a>\n", totals->flagged ? "check before running anything" : "");
}

static void put_call_figure(struct page *page, const struct sbx_steps *steps)
{
	size_t calls = 0, denied = 0;

	SBX_EACH(step, steps) {
		calls += step->kind == SBX_STEP_CALL;
		denied += step->kind == SBX_STEP_CALL && step->verdict == SBX_STEP_DENIED;
	}
	if (!steps->count)
		return;
	open_figure(page, "steps", "", calls, "tool call", "");
	if (denied)
		put(page, "<span class=bad>%'zu denied</span>", denied);
	put(page, "</small></a>\n");
}

static void put_host_figure(struct page *page, const struct sbx_tally *hosts)
{
	open_figure(page, "hosts", "", hosts->reached, "host", "reached");
	if (hosts->refused)
		put(page, "<span class=bad>%'zu refused</span>", hosts->refused);
	put(page, "</small></a>\n");
}

static void put_warnings(struct page *page, const struct sbx_record *record)
{
	static const char *const troubles[] = {
		[SBX_HOOKS_SILENT] = "fell silent",
		[SBX_HOOKS_UNREACHABLE] = "got no verdict",
		[SBX_HOOKS_TAMPERED] = "were tampered with",
	};

	if (record->hooks.health != SBX_HOOKS_OK)
		put(page, "<p class=warning>The agent’s hooks %s, so steps may be missing.</p>\n",
		    troubles[record->hooks.health]);
	if (record->ending && !record->live)
		put(page, "<p class=warning>Why it stopped: %s</p>\n", record->ending);
}

/* Where the figures below would mislead. A copy's are always of what it holds now. */
static void put_caveats(struct page *page, const struct report *report)
{
	const struct sbx_step *undo = sbx_timeline_standing_undo(&report->steps);
	bool is_blind = false;

	if (!sbx_record_is_live_mount(&report->record))
		return;
	SBX_EACH(part, &report->review.stints)
		is_blind |= !part->snapshot;
	if (is_blind)
		put(page,
		    "<p class=warning>It ran without a snapshot, so files may have changed that are not counted.</p>\n");
	if (undo)
		put(page,
		    "<p class=warning>The user went back to step %zu. The changes below include what that undid.</p>\n",
		    (size_t)undo->number);
}

void put_summary(struct page *page, const struct report *report)
{
	put(page, "<header><p class=kicker>sandbox report</p><h1>%s</h1>\n", report->record.name);
	put_facts(page, &report->record);
	put_prompt(page, &report->steps);
	put_warnings(page, &report->record);
	put_caveats(page, report);
	put(page, "</header>\n<nav>\n");
	put_file_figures(page, &report->totals);
	put_call_figure(page, &report->steps);
	put_host_figure(page, &report->hosts);
	put(page, "</nav>\n");
}
