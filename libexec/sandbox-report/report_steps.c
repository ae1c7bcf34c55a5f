/* The timeline, in groups that fold: one for each prompt, in parts if it led to many calls. */
#include "report.h"

#define PART_STEPS 100
#define OPEN_MAX_STEPS 60
#define STEPS_MAX_BYTES (2 * SBX_MIB) /* of HTML; after that, groups have only their headings */
#define MAX_GROUPS 1000
#define TOOL_MAX_BYTES 64
#define TITLE_MAX_BYTES 200
#define NAMES_SHOWN 5

struct group {
	const struct sbx_step *first, *end;
	const struct sbx_step *prompt; /* or NULL */
};

static void put_hosts_of(struct page *page, const char *class, const char *sign,
                         const struct sbx_strings *hosts)
{
	for (size_t i = 0; i < SBX_MIN(hosts->count, NAMES_SHOWN); i++)
		put(page, "<span class=\"%s\">%s %s</span>", class, sign, hosts->items[i]);
	if (hosts->count > NAMES_SHOWN)
		put(page, "<span>and %zu more</span>", hosts->count - NAMES_SHOWN);
}

static void put_effects(struct page *page, const struct sbx_step *step)
{
	size_t shown = SBX_MIN(step->files.count, NAMES_SHOWN);
	bool moved_git = sbx_interval_differs(&step->work.git);

	if (!shown && !moved_git && !step->hosts.count && !step->refused.count)
		return;
	put(page, "<p class=effects>");
	for (size_t i = 0; i < shown; i++) {
		put(page, "<span>");
		put_change_kind(page, step->files.items[i].kind);
		put(page, "%s</span>", step->files.items[i].path);
	}
	if (step->file_count > (int64_t)shown)
		put(page, "<span>and %'zu more</span>", (size_t)step->file_count - shown);
	if (moved_git)
		put(page, "<span>git refs or index</span>");
	put_hosts_of(page, "reached", "→", &step->hosts);
	put_hosts_of(page, "bad", "✗", &step->refused);
	put(page, "</p>");
}

static void put_verdict(struct page *page, const struct sbx_step *step)
{
	if (step->verdict == SBX_STEP_ALLOWED && !step->rule)
		return;
	put(page, "<p class=verdict><span class=\"tag %s\">%s</span> %s<small>%s</small></p>",
	    step->verdict == SBX_STEP_DENIED ? "high" : "medium",
	    sbx_step_verdict_names[step->verdict], step->reason, step->rule);
}

/* File tools name their files in full. */
static const char *text_of(const struct sbx_step *step, const char *project)
{
	const char *below = step->text ? sbx_after(step->text, project) : NULL;

	return below && *below == '/' ? below + 1 : step->text;
}

static void put_what(struct page *page, const struct sbx_step *step, const char *project)
{
	static const char *const sentences[] = {
		[SBX_STEP_START] = "The sandbox started",
		[SBX_STEP_BETWEEN] = "Changed between tool calls, perhaps by the user",
		[SBX_STEP_REDO] = "The user took that undo back",
		[SBX_STEP_RESTORE] = "Undone, redone or set aside",
	};

	if (step->kind == SBX_STEP_CALL) {
		put(page, "<b>");
		put_text(page, step->tool ?: "a tool", TOOL_MAX_BYTES);
		put(page, "</b><div><code>%s</code>", text_of(step, project));
	} else if (step->kind == SBX_STEP_PROMPT) {
		put(page, "<b>prompt</b><div><q>%s</q>", step->text);
	} else if (step->kind == SBX_STEP_UNDO) {
		put(page, "<b></b><div><em>The user went back to step %zu</em>",
		    (size_t)step->number);
	} else {
		put(page, "<b></b><div><em>%s</em>", sentences[step->kind]);
	}
}

static void put_step(struct page *page, const struct sbx_step *step, const char *project)
{
	put(page, step->verdict == SBX_STEP_DENIED ? "<li class=denied><i>" : "<li><i>");
	if (step->kind == SBX_STEP_CALL)
		put(page, "%zu", (size_t)step->number);
	put(page, "</i><time>");
	put_time(page, "%T", step->time_ms);
	put(page, "</time>");
	put_what(page, step, project);
	put_verdict(page, step);
	put_effects(page, step);
	put(page, "</div></li>\n");
}

static void put_group_figures(struct page *page, const struct group *group)
{
	size_t first = 0, last = 0, changes = 0, refusals = 0;

	for (const struct sbx_step *step = group->first; step < group->end; step++) {
		last = step->kind == SBX_STEP_CALL ? (size_t)step->number : last;
		first = first ?: last;
		changes += step->file_count;
		refusals += step->refused.count + (step->verdict == SBX_STEP_DENIED);
	}
	if (refusals)
		put(page, "<span class=\"tag high\">%'zu refused</span>", refusals);
	put(page, "<small>");
	if (changes)
		put_count(page, changes, "file change");
	put(page, "</small><small class=range>");
	if (first != last)
		put(page, "steps %zu–%zu", first, last);
	else if (first)
		put(page, "step %zu", first);
	put(page, "</small>");
}

static void put_list(struct page *page, const struct report *report, const struct group *group,
                     size_t end_bytes)
{
	const struct sbx_step *step = group->first;

	put(page, "<ol>\n");
	for (; step < group->end && page->html.length < end_bytes; step++)
		put_step(page, step, sbx_record_project(&report->record));
	put(page, "</ol>");
	put_omitted(page, group->end - step, "step", "timeline");
}

static void put_parts(struct page *page, const struct report *report, const struct group *group,
                      size_t end_bytes)
{
	for (struct group part = { .end = group->first }; part.end < group->end;) {
		part.first = part.end;
		part.end += SBX_MIN(group->end - part.first, PART_STEPS);
		put(page, "<details class=group><summary><span class=\"title continued\">From ");
		put_time(page, "%T", part.first->time_ms);
		put(page, "</span>");
		put_group_figures(page, &part);
		put(page, "</summary>");
		put_list(page, report, &part, end_bytes);
		put(page, "</details>\n");
	}
}

static void put_group(struct page *page, const struct report *report, const struct group *group,
                      size_t end_bytes)
{
	put(page, "<details class=group%s><summary><span class=title>",
	    report->steps.count <= OPEN_MAX_STEPS ? " open" : "");
	put_text(page, group->prompt ? group->prompt->text : "Without a prompt", TITLE_MAX_BYTES);
	put(page, "</span>");
	put_group_figures(page, group);
	put(page, "</summary>");
	if (group->end - group->first > PART_STEPS && page->html.length < end_bytes)
		put_parts(page, report, group, end_bytes);
	else
		put_list(page, report, group, end_bytes);
	put(page, "</details>\n");
}

/* A start belongs with the prompt that follows it. */
static struct group group_at(const struct sbx_step *first, const struct sbx_step *end)
{
	struct group group = { first, first };

	for (bool has_begun = false; group.end < end; group.end++) {
		enum sbx_step_kind kind = group.end->kind;

		if (has_begun && (kind == SBX_STEP_PROMPT || kind == SBX_STEP_START))
			break;
		if (kind == SBX_STEP_PROMPT)
			group.prompt = group.end;
		has_begun |= kind == SBX_STEP_PROMPT || kind == SBX_STEP_CALL;
	}
	return group;
}

void put_steps(struct page *page, const struct report *report)
{
	if (!report->steps.count)
		return;

	const struct sbx_step *end = report->steps.items + report->steps.count;
	struct group group = { .end = report->steps.items };
	size_t end_bytes = page->html.length + STEPS_MAX_BYTES;

	put(page, "<section id=steps><h2>Steps</h2>\n<div class=card>\n");
	for (size_t i = 0; i < MAX_GROUPS && group.end < end; i++) {
		group = group_at(group.end, end);
		put_group(page, report, &group, end_bytes);
	}
	put(page, "</div>\n");
	put_omitted(page, end - group.end, "step", "timeline");
	put(page, "</section>\n");
}
