/* The tabs above a view, the message and the keys below it, and the keys that work everywhere. */
#include "view.h"

#include "cli/table.h"

#define MAX_DEPTH 8
#define SMALLEST_WIDTH 24
#define SMALLEST_HEIGHT 8
#define KEY_GAP 2

static const struct view *const tabs[] = { &sandboxes_view, &activity_view, &asks_view };

static struct {
	size_t tab, depth;
	const struct view *stack[MAX_DEPTH]; /* those on top of the tab */
	char *message;
	enum sbx_style message_style;
	struct sbx_strings unconfirmed; /* the command that the message asks about */
	bool has_quit;
} self;

static const struct view *current(void)
{
	return self.depth ? self.stack[self.depth - 1] : tabs[self.tab];
}

bool frame_shows(const struct view *view)
{
	return current() == view;
}

void frame_push(const struct view *view)
{
	if (self.depth == MAX_DEPTH)
		sbx_bug("too many views are open");
	self.stack[self.depth++] = view;
	asks_disturb();
}

void frame_pop(void)
{
	if (!self.depth)
		return;

	const struct view *view = self.stack[--self.depth];

	if (view->query)
		query_release(view->query);
	if (view->close)
		view->close();
}

void frame_refresh(void)
{
	for (size_t i = 0; i < self.depth; i++)
		if (self.stack[i]->query)
			self.stack[i]->query->is_stale = true;
}

bool frame_takes_text(void)
{
	return current()->takes_text;
}

void frame_call_attention(void)
{
	if (!self.unconfirmed.count)
		sbx_replace(&self.message, NULL);
	screen_ring();
}

bool frame_has_quit(void)
{
	return self.has_quit;
}

/* It replaces a question, which then no longer holds. */
void frame_say(enum sbx_style style, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	sbx_replace(&self.message, sbx_vformat(format, arguments));
	va_end(arguments);
	self.message_style = style;
	sbx_strings_release(&self.unconfirmed);
}

void frame_confirm(const char *const *words, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	SBX_AUTO_FREE char *question = sbx_vformat(format, arguments);
	va_end(arguments);
	frame_say(SBX_YELLOW, "%s", question);
	for (; *words; words++)
		sbx_strings_add(&self.unconfirmed, *words);
}

static char *name_key(int key)
{
	return key == ENTER    ? sbx_strdup("enter")
	       : key == ESCAPE ? sbx_strdup("esc")
	       : key == ' '    ? sbx_strdup("space")
	                       : sbx_format("%c", key);
}

static bool applies(const struct binding *binding)
{
	return !binding->applies || binding->applies();
}

static void open_help(void)
{
	static const char *const everywhere[][2] = {
		{ "1 2 3, tab", "go to the sandboxes, the activity or the asks" },
		{ "↑ ↓, k j", "move by a line" },
		{ "pgup pgdn", "move by a page; space is pgdn too" },
		{ "home end", "go to the start or the end; so do g and G" },
		{ "esc", "go back" },
		{ "m", "show all that the last action said" },
		{ "ctrl-l", "fetch and draw everything anew" },
		{ "q", "go back, or quit; the sandboxes keep running" },
	};
	const struct binding *binding = current()->bindings;
	struct text *text = page_open("Keys");

	for (; binding && binding->key; binding++) {
		SBX_AUTO_FREE char *key = name_key(binding->key);

		text_add(text, SBX_PLAIN, "%-12s%s", key, binding->help);
	}
	text_add(text, SBX_PLAIN, "%s", "");
	for (size_t i = 0; i < SBX_COUNT(everywhere); i++)
		text_add(text, SBX_PLAIN, "%s%*s%s", everywhere[i][0],
		         12 - (int)sbx_width(everywhere[i][0]), "", everywhere[i][1]);
}

static void go_to_tab(size_t tab)
{
	while (self.depth)
		frame_pop();
	if (current()->close)
		current()->close();
	self.tab = tab % SBX_COUNT(tabs);
}

static void take_common_key(int key)
{
	if (key >= '1' && key < '1' + (int)SBX_COUNT(tabs))
		go_to_tab(key - '1');
	else if (key == TAB)
		go_to_tab(self.tab + 1);
	else if (key == 'm')
		show_last_change();
	else if (key == '?')
		open_help();
	else if (key == 'q' && !self.depth)
		self.has_quit = true;
	else if (key == 'q' || key == ESCAPE)
		frame_pop();
}

static const struct binding *find_binding(int key)
{
	for (const struct binding *binding = current()->bindings; binding && binding->key;
	     binding++)
		if (binding->key == key && applies(binding))
			return binding;
	return NULL;
}

void frame_take_key(int key)
{
	SBX_AUTO(sbx_strings) confirmed = self.unconfirmed;
	const struct binding *binding = find_binding(key);

	self.unconfirmed = (struct sbx_strings){ 0 };
	sbx_replace(&self.message, NULL);
	if (confirmed.count) {
		if (key == 'y')
			run_change((const char *const *)confirmed.items);
	} else if (binding) {
		binding->act();
	} else if (key == CONTROL('l')) {
		screen_reset();
		watch_stop();
		watch_start();
		note_change(NULL);
	} else if (!current()->take_key || !current()->take_key(key)) {
		take_common_key(key);
	}
	asks_disturb();
}

static void draw_tabs(struct area area)
{
	struct pen pen = pen_take(&area);
	size_t asks = asks_open()->asks.count;
	SBX_AUTO_FREE char *running = sbx_format("%zu running", sandboxes_count_running());

	pen.column = 0;
	for (size_t i = 0; i < SBX_COUNT(tabs); i++) {
		bool is_calling = tabs[i] == &asks_view && asks;

		pen.is_selected = i == self.tab;
		pen_put(&pen, SBX_DIM, " %zu ", i + 1);
		pen_put(&pen, is_calling ? SBX_YELLOW : SBX_PLAIN, "%s ", tabs[i]->title);
		if (is_calling)
			pen_put(&pen, SBX_YELLOW, "(%zu) ", asks);
		pen.column++;
	}
	pen.is_selected = false;
	if (pen.end - pen.column >= (int)strlen(running))
		pen_cell(&pen, pen.column - pen.end, SBX_DIM, running);
}

static void draw_message(struct area area)
{
	struct pen pen = pen_take(&area);
	const struct job *change = job_find(JOB_CHANGE);
	const struct ask *ask = asks_open()->asks.items;

	if (self.message) {
		pen_put(&pen, self.message_style, "%s", self.message);
	} else if (ask && !frame_shows(&asks_view)) {
		pen_put(&pen, SBX_YELLOW, "%s asks for %s", ask->sandbox, ask->id);
		pen_put(&pen, SBX_DIM, current()->takes_text ? "" : "  3 shows it");
	} else if (change) {
		pen_put(&pen, SBX_CYAN, "%s …", change->title);
	}
}

/* One that does not fit whole is left out. */
static void draw_key(struct pen *pen, int key, const char *label)
{
	SBX_AUTO_FREE char *name = name_key(key);

	if (pen->column + (int)(strlen(name) + 1 + strlen(label)) > pen->end)
		return;
	pen_put(pen, SBX_BOLD, "%s", name);
	pen_put(pen, SBX_DIM, " %s", label);
	pen->column += KEY_GAP;
}

static void draw_keys(struct area area)
{
	struct pen pen = pen_take(&area), last = pen;

	if (self.unconfirmed.count) {
		draw_key(&pen, 'y', "yes");
		draw_key(&pen, 'n', "no");
		return;
	}
	pen.end -= (int)strlen(self.depth ? "? keys  esc back" : "? keys  q quit");
	last.column = pen.end;
	pen.end -= KEY_GAP;
	for (const struct binding *binding = current()->bindings; binding && binding->key;
	     binding++)
		if (binding->label && applies(binding))
			draw_key(&pen, binding->key, binding->label);
	if (current()->takes_text)
		last.column += (int)strlen("? keys") + KEY_GAP;
	else
		draw_key(&last, '?', "keys");
	draw_key(&last, self.depth ? ESCAPE : 'q', self.depth ? "back" : "quit");
}

void frame_draw(void)
{
	struct area area = screen_begin();

	sandboxes_tend();
	if (current()->query)
		query_tend(current()->query);
	if (area.height < SMALLEST_HEIGHT || screen_width() < SMALLEST_WIDTH) {
		asks_disturb();
		draw_placeholder(area, "Too small");
	} else {
		struct area keys = area_take_bottom(&area, 1), message = area_take_bottom(&area, 1);

		draw_tabs(area_take_top(&area, area.height < 2 * SMALLEST_HEIGHT ? 1 : 2));
		current()->draw(area);
		draw_message(message);
		draw_keys(keys);
	}
	screen_show();
}
