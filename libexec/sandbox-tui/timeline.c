/* A sandbox's steps, with the diff of the one under the cursor. */
#include "view.h"

#include "base/text.h"

#include <inttypes.h>

#define TOOL_WIDTH 7
#define MARKS_WIDTH 16

static void on_timeline(const struct job *job);
static void on_diff(const struct job *job);

static struct {
	char *sandbox, *failure;
	struct timeline timeline;
	struct query steps, diff;
	struct cursor cursor;
	struct text text;
	char *described; /* which step the text is of, and in what state */
} self = { .steps = { on_timeline }, .diff = { on_diff } };

static const struct sbx_step *selected(void)
{
	return self.cursor.at < self.timeline.steps.count
	               ? &self.timeline.steps.items[self.cursor.at]
	               : NULL;
}

static bool is_call(void)
{
	return selected() && selected()->kind == SBX_STEP_CALL;
}

static bool has_number(const struct sbx_step *step)
{
	return step->kind == SBX_STEP_CALL ||
	       (step->kind == SBX_STEP_START && step == self.timeline.steps.items);
}

static bool can_rewind(void)
{
	return selected() && has_number(selected());
}

/* A cursor on the latest step follows. */
static void on_timeline(const struct job *job)
{
	bool follows = self.cursor.at + 1 >= self.timeline.steps.count;
	struct sbx_error err;

	sbx_replace(&self.failure, NULL);
	if (job_parse(job, &timeline_shape, &self.timeline, &err) < 0)
		self.failure = sbx_strdup(err.message);
	if (follows && self.timeline.steps.count)
		self.cursor.at = self.timeline.steps.count - 1;
}

static void on_diff(const struct job *job)
{
	text_show_job(&self.text, job);
}

static char *describe(const struct sbx_step *step)
{
	static const char *const fixed[] = {
		[SBX_STEP_START] = "started",
		[SBX_STEP_BETWEEN] = "changed between tool calls, perhaps by you",
		[SBX_STEP_REDO] = "you took that undo back",
		[SBX_STEP_RESTORE] = "undone, redone or set aside",
	};

	if (step->kind == SBX_STEP_UNDO)
		return sbx_format("you went to step %" PRId64, step->number);
	return sbx_format("%s%s", step->kind == SBX_STEP_PROMPT ? "> " : "",
	                  fixed[step->kind] ?: step->text ?: "");
}

static void fetch_diff(const struct sbx_step *step)
{
	SBX_AUTO_FREE char *number = sbx_format("%" PRId64, step->number);
	SBX_AUTO_FREE char *text = describe(step);
	SBX_AUTO_FREE char *state = sbx_format("%zu %" PRId64 " %" PRId64, self.cursor.at,
	                                       step->ended_ms, step->file_count);

	if (sbx_equal(state, self.described))
		return;
	sbx_replace(&self.described, SBX_TAKE(state));
	text_release(&self.text);
	query_release(&self.diff);
	if (step->kind == SBX_STEP_CALL) {
		query_set(&self.diff, WORDS("review", self.sandbox, "--step", number, "--diff"));
		return;
	}
	text_add(&self.text, SBX_PLAIN, "%s", text);
	SBX_EACH(file, &step->files)
		text_add(&self.text, SBX_PLAIN, "  %-8s  %s", sbx_change_kind_names[file->kind],
		         file->path);
}

static void draw_marks(struct pen *pen, const struct sbx_step *step)
{
	if (step->kind == SBX_STEP_CALL && step->verdict == SBX_STEP_DENIED)
		pen_put(pen, SBX_RED, " denied");
	if (step->file_count)
		pen_put(pen, SBX_CYAN, " %" PRId64 " file%s", step->file_count,
		        sbx_plural(step->file_count));
	if (step->hosts.count)
		pen_put(pen, SBX_GREEN, " →%zu", step->hosts.count);
	if (step->refused.count)
		pen_put(pen, SBX_RED, " ✗%zu", step->refused.count);
}

static void draw_step(struct pen pen, const struct sbx_step *step)
{
	SBX_AUTO_FREE char *number = sbx_format("%" PRId64, step->number);
	SBX_AUTO_FREE char *text = describe(step);

	if (step == selected())
		pen_select(&pen);
	pen_cell(&pen, -4, SBX_BOLD, has_number(step) ? number : "");
	pen_clock(&pen, step->time_ms);
	if (step->kind == SBX_STEP_CALL)
		pen_cell(&pen, TOOL_WIDTH, SBX_CYAN, step->tool ?: "a tool");
	pen_cell(&pen, SBX_MAX(pen.end - pen.column - MARKS_WIDTH, MARKS_WIDTH),
	         step->kind == SBX_STEP_CALL     ? SBX_PLAIN
	         : step->kind == SBX_STEP_PROMPT ? SBX_BOLD
	                                         : SBX_DIM,
	         text);
	draw_marks(&pen, step);
}

static void draw(struct area area)
{
	size_t count = self.timeline.steps.count;

	draw_rule(&area, "Timeline of %s", self.sandbox);
	if (!count) {
		draw_placeholder(area, self.failure ? self.failure
		                       : self.steps.has_answer
		                               ? "No agent has made a tool call here."
		                               : "Working…");
		return;
	}

	struct area list = area_take_top(&area, (int)SBX_MIN(count, (size_t)area.height * 2 / 5));
	size_t end = cursor_fit(&self.cursor, list, count);

	for (size_t i = self.cursor.top; i < end; i++)
		draw_step(pen_take(&list), &self.timeline.steps.items[i]);
	fetch_diff(selected());
	if (can_rewind())
		draw_rule(&area, "Step %" PRId64, selected()->number);
	else
		draw_rule(&area, "Between steps");
	if (self.diff.job)
		draw_placeholder(area, "Working…");
	else
		text_draw(&self.text, area);
}

static bool take_key(int key)
{
	if (key == PAGE_UP || key == PAGE_DOWN || key == ' ')
		return text_scroll(&self.text, key);
	return cursor_move(&self.cursor, key, self.timeline.steps.count);
}

static void show_diff(void)
{
	SBX_AUTO_FREE char *number = sbx_format("%" PRId64, selected()->number);

	page_open_command(WORDS("review", self.sandbox, "--step", number, "--diff"), false);
}

static void rewind_here(void)
{
	SBX_AUTO_FREE char *number = sbx_format("%" PRId64, selected()->number);

	run_in_terminal(WORDS("undo", self.sandbox, "--to", number));
}

static void redo(void)
{
	run_in_terminal(WORDS("redo", self.sandbox));
}

static void close_timeline(void)
{
	query_release(&self.diff);
	timeline_release(&self.timeline);
	text_release(&self.text);
	sbx_replace(&self.described, NULL);
	sbx_replace(&self.failure, NULL);
	self.cursor = (struct cursor){ 0 };
}

static const struct view timeline_view = {
	.draw = draw,
	.bindings =
		(const struct binding[]){
			{ ENTER, "full screen", "show the step on the whole screen", show_diff,
	                  is_call },
			{ 'r', "rewind to here", "go back to just after this step", rewind_here,
	                  can_rewind },
			{ 'R', "redo", "take the last rewind back", redo },
			{ 0 },
		},
	.take_key = take_key,
	.query = &self.steps,
	.close = close_timeline,
};

void timeline_open(const char *sandbox)
{
	sbx_replace(&self.sandbox, sbx_strdup(sandbox));
	query_set(&self.steps, WORDS("timeline", sandbox, "-o", "json"));
	frame_push(&timeline_view);
}
