/* Text that fills the screen: a command's output, or what another view has to show in full. */
#include "view.h"

static void on_output(const struct job *job);

static struct {
	char *title;
	struct text text;
	struct query query;
} self = { .query = { on_output } };

void text_show_job(struct text *text, const struct job *job)
{
	const struct sbx_buffer *output = job_output(job);
	SBX_AUTO(sbx_strings) errors = { 0 };

	text_clear(text);
	text_add_output(text, output->data, output->length);
	sbx_strings_split(&errors, job->errors.data, '\n');
	SBX_EACH(line, &errors)
		text_add(text, job->status ? SBX_RED : SBX_PLAIN, "%s", *line);
	if (job->status && !errors.count)
		text_add(text, SBX_RED, "It ended with status %d.", job->status);
}

static void on_output(const struct job *job)
{
	text_show_job(&self.text, job);
}

static void draw(struct area area)
{
	draw_rule(&area, "%s", self.title);
	if (self.query.job && !self.query.has_answer)
		draw_placeholder(area, "Working…");
	else
		text_draw(&self.text, area);
}

static bool take_key(int key)
{
	return text_scroll(&self.text, key);
}

static void close_page(void)
{
	text_release(&self.text);
}

static const struct view page_view = {
	.draw = draw,
	.take_key = take_key,
	.query = &self.query,
	.close = close_page,
};

struct text *page_open(const char *title)
{
	if (frame_shows(&page_view))
		frame_pop();
	sbx_replace(&self.title, sbx_strdup(title));
	frame_push(&page_view);
	return &self.text;
}

void page_open_command(const char *const *words, bool follows_end)
{
	page_open("")->follows_end = follows_end;
	query_set(&self.query, words);
	sbx_replace(&self.title, sbx_strdup(self.query.job->title));
}
