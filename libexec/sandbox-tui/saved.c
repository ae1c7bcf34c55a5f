/* The saved copies of a sandbox's settings. */
#include "view.h"

static void on_shelf(const struct job *job);

static struct {
	char *sandbox;
	struct shelf shelf;
	struct query query;
	struct cursor cursor;
} self = { .query = { on_shelf } };

static void on_shelf(const struct job *job)
{
	struct sbx_error err;

	if (job_parse(job, &shelf_shape, &self.shelf, &err) < 0)
		frame_say(SBX_RED, "%s", err.message);
}

static bool has_selection(void)
{
	return self.cursor.at < self.shelf.snapshots.count;
}

static const struct saved *selected(void)
{
	return &self.shelf.snapshots.items[self.cursor.at];
}

static void draw(struct area area)
{
	draw_rule(&area, "Saved settings of %s", self.sandbox);

	size_t end = cursor_fit(&self.cursor, area, self.shelf.snapshots.count);

	if (!self.shelf.snapshots.count)
		draw_placeholder(area,
		                 self.query.has_answer ? "None yet: s saves them." : "Working…");
	for (size_t i = self.cursor.top; i < end; i++) {
		struct pen pen = pen_take(&area);

		if (i == self.cursor.at)
			pen_select(&pen);
		pen_put(&pen, SBX_PLAIN, "%s", self.shelf.snapshots.items[i].id);
	}
}

static bool take_key(int key)
{
	return cursor_move(&self.cursor, key, self.shelf.snapshots.count);
}

static void show(void)
{
	SBX_AUTO(sbx_buffer) json = { 0 };

	if (jv_is_valid(selected()->recipe))
		sbx_json_print(&json, selected()->recipe, SBX_JSON_INDENTED);
	text_add_output(page_open(selected()->id), json.data, json.length);
}

static void save(void)
{
	run_change(WORDS("config", "save", self.sandbox));
}

static void restore(void)
{
	run_in_terminal(WORDS("config", "restore", self.sandbox, "--snapshot", selected()->id));
}

static void close_saved(void)
{
	shelf_release(&self.shelf);
}

static const struct view saved_view = {
	.draw = draw,
	.bindings =
		(const struct binding[]){
			{ ENTER, "show", "show what this copy holds", show, has_selection },
			{ 's', "save", "save the settings as they are now", save },
			{ 'r', "restore", "give the sandbox this copy", restore, has_selection },
			{ 0 },
		},
	.take_key = take_key,
	.query = &self.query,
	.close = close_saved,
};

void saved_open(const char *sandbox)
{
	sbx_replace(&self.sandbox, sbx_strdup(sandbox));
	query_set(&self.query, WORDS("config", "list", sandbox, "-o", "json"));
	frame_push(&saved_view);
}
