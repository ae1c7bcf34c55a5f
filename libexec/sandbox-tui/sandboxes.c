/* Every sandbox with its state and traffic, and the latest events of the one under the cursor. */
#include "view.h"

#include "base/places.h"

#include <inttypes.h>

#define NAME_MIN_WIDTH 8
#define NAME_MAX_WIDTH 32
/* What the columns from STATE to DOWN take. */
#define FIGURES_WIDTH 60
#define PROJECT_MIN_WIDTH 16
#define ACTIVITY_MIN_HEIGHT 6

static void on_listing(const struct job *job);
static void on_status(const struct job *job);

static struct {
	struct listing listing;
	struct query list, status;
	struct cursor cursor;
	char *wanted; /* to select once it is listed */
	char *failure;
} self = { .list = { on_listing }, .status = { on_status } };

const struct sandbox *sandboxes_selected(void)
{
	return self.cursor.at < self.listing.sandboxes.count
	               ? &self.listing.sandboxes.items[self.cursor.at]
	               : NULL;
}

static int running_first(const void *a, const void *b)
{
	const struct sandbox *first = a, *second = b;

	return sandbox_is(second, "running") - sandbox_is(first, "running")
	               ?: strcmp(first->name, second->name);
}

static void carry_details(struct listing *listing)
{
	SBX_EACH(sandbox, &listing->sandboxes) {
		const struct sandbox *known = listing_find(&self.listing, sandbox->name);

		if (sandbox_is(sandbox, "running"))
			watch_folder_of(sandbox->name);
		if (!known || known->created_ms != sandbox->created_ms)
			continue;
		sandbox->details = known->details;
		sandbox->has_details = known->has_details;
		sandbox->has_fresh_details = known->has_fresh_details;
	}
}

/* The cursor stays with its sandbox, wherever that goes. */
static void on_listing(const struct job *job)
{
	SBX_AUTO(listing) listing = { 0 };
	struct sbx_error err;

	sbx_replace(&self.failure, NULL);
	if (job_parse(job, &listing_shape, &listing, &err) < 0)
		self.failure = sbx_strdup(err.message);
	SBX_SORT(&listing.sandboxes, running_first);
	carry_details(&listing);

	const struct sandbox *chosen = listing_find(&listing, self.wanted);
	struct listing earlier = self.listing;

	if (chosen)
		sbx_replace(&self.wanted, NULL);
	else if (sandboxes_selected())
		chosen = listing_find(&listing, sandboxes_selected()->name);
	if (chosen)
		self.cursor.at = chosen - listing.sandboxes.items;
	self.listing = listing;
	listing = earlier;
}

static void on_status(const struct job *job)
{
	SBX_AUTO(sandbox) status = { 0 };
	struct sbx_error ignored;
	struct sandbox *sandbox = job_parse(job, &sandbox_shape, &status, &ignored) < 0
	                                  ? NULL
	                                  : listing_find(&self.listing, status.name);

	if (!sandbox)
		return;
	sandbox->details = status.details;
	sandbox->has_details = true;
}

/* One at a time, only for rows that show, and in turn, so that a busy sandbox holds up no other. */
static void fetch_details(size_t top, size_t end)
{
	static size_t turn;

	for (size_t i = top; i < end && !self.status.job; i++) {
		struct sandbox *sandbox = &self.listing.sandboxes.items[top + turn++ % (end - top)];

		if (sandbox->has_fresh_details)
			continue;
		if (sandbox->has_details && now_ms() < self.status.rest_until_ms) {
			wake_at(self.status.rest_until_ms);
			continue;
		}
		sandbox->has_fresh_details = true;
		query_set(&self.status, WORDS("status", sandbox->name, "-o", "json"));
	}
}

void sandboxes_start(void)
{
	query_set(&self.list, WORDS("list", "-o", "json"));
}

void sandboxes_tend(void)
{
	query_tend(&self.list);
}

void sandboxes_note_change(const char *name)
{
	struct sandbox *sandbox = listing_find(&self.listing, name);

	self.list.is_stale = true;
	if (sandbox)
		sandbox->has_fresh_details = false;
	if (!name)
		self.list.rest_until_ms = 0;
}

void sandboxes_select(const char *name)
{
	sbx_replace(&self.wanted, sbx_strdup(name));
}

size_t sandboxes_count_running(void)
{
	size_t count = 0;

	SBX_EACH(sandbox, &self.listing.sandboxes)
		count += sandbox_is(sandbox, "running");
	return count;
}

static void draw_count(struct pen *pen, int width, enum sbx_style style, int64_t count)
{
	SBX_AUTO_FREE char *text = sbx_format("%" PRId64, count);

	pen_cell(pen, -width, count ? style : SBX_DIM, count ? text : "·");
}

static void draw_bytes(struct pen *pen, int64_t bytes)
{
	const char *unit = "BKMGTP";
	double amount = (double)bytes;

	for (; amount >= 999.5; unit++)
		amount /= SBX_KIB;

	SBX_AUTO_FREE char *text =
		sbx_format("%.*f%c", amount < 9.95 && *unit != 'B', amount, *unit);

	pen_cell(pen, -4, bytes ? SBX_PLAIN : SBX_DIM, bytes ? text : "·");
}

static bool is_asking(const struct sandbox *sandbox)
{
	SBX_EACH(ask, &asks_open()->asks)
		if (sbx_equal(ask->sandbox, sandbox->name))
			return true;
	return false;
}

static void draw_state(struct pen *pen, const struct sandbox *sandbox)
{
	bool is_running = sandbox_is(sandbox, "running");
	bool is_unwell = is_running && !sbx_equal(sandbox->hooks.health ?: "ok", "ok");
	const char *word = is_unwell            ? sandbox->hooks.health
	                   : is_asking(sandbox) ? "asking"
	                                        : sandbox->state;
	SBX_AUTO_FREE char *text =
		sbx_format("%s %s%s", is_running ? "●" : "○", word, sandbox->pending ? "*" : "");

	pen_cell(pen, 12,
	         is_unwell || sandbox_is(sandbox, "damaged") ? SBX_RED
	         : is_asking(sandbox)                        ? SBX_YELLOW
	         : is_running                                ? SBX_GREEN
	                                                     : SBX_DIM,
	         text);
}

static bool has_room_for_project(const struct pen *pen)
{
	return pen->end - pen->column >= PROJECT_MIN_WIDTH;
}

static void draw_heading(struct pen pen, int name_width)
{
	static const struct {
		const char *title;
		int width;
	} columns[] = { { "STATE", 12 },   { "AGENT", 8 }, { "CALLS", -5 }, { "HOSTS", -5 },
		        { "REFUSED", -7 }, { "UP", -4 },   { "DOWN", -4 } };

	pen_cell(&pen, name_width, SBX_DIM, "NAME");
	for (size_t i = 0; i < SBX_COUNT(columns); i++)
		pen_cell(&pen, columns[i].width, SBX_DIM, columns[i].title);
	if (has_room_for_project(&pen))
		pen_put(&pen, SBX_DIM, "PROJECT");
}

static void draw_row(struct pen pen, int name_width, const struct sandbox *sandbox)
{
	const struct traffic *traffic = &sandbox->details.traffic;
	SBX_AUTO_FREE char *project = sbx_place_shorten(sandbox->project ?: "");

	if (sandbox == sandboxes_selected())
		pen_select(&pen);
	pen_cell(&pen, name_width, SBX_BOLD, sandbox->name);
	draw_state(&pen, sandbox);
	pen_cell(&pen, 8, SBX_PLAIN, sandbox->harness ?: "");
	draw_count(&pen, 5, SBX_PLAIN, sandbox->hooks.calls);
	if (!sandbox->has_details)
		return;
	draw_count(&pen, 5, SBX_PLAIN, traffic->hosts_reached);
	draw_count(&pen, 7, SBX_RED, traffic->hosts_refused);
	draw_bytes(&pen, traffic->sent_bytes);
	draw_bytes(&pen, traffic->received_bytes);
	if (has_room_for_project(&pen))
		pen_put(&pen, SBX_DIM, "%s", project);
}

static void draw_table(struct area area)
{
	int longest = 0, room = SBX_MIN(screen_width() - 2 - FIGURES_WIDTH, NAME_MAX_WIDTH);

	SBX_EACH(sandbox, &self.listing.sandboxes)
		longest = SBX_MAX(longest, (int)strlen(sandbox->name));

	int name_width =
		SBX_MAX(NAME_MIN_WIDTH, SBX_MIN(longest, SBX_MAX(room, 2 * NAME_MIN_WIDTH)));

	draw_heading(pen_take(&area), name_width);

	size_t end = cursor_fit(&self.cursor, area, self.listing.sandboxes.count);

	for (size_t i = self.cursor.top; i < end; i++)
		draw_row(pen_take(&area), name_width, &self.listing.sandboxes.items[i]);
	fetch_details(self.cursor.top, end);
}

static void draw_selected(struct area area, const struct sandbox *sandbox)
{
	SBX_AUTO_FREE char *project = sbx_place_shorten(sandbox->project ?: "?");

	area_take_top(&area, 1);
	draw_rule(&area, "%s", sandbox->name);

	struct pen pen = pen_take(&area);

	pen_put(&pen, SBX_DIM, "%s · %s · %s · %s", project, sandbox->workspace ?: "?",
	        sandbox->pack ?: "?", sandbox->runtime ?: "?");
	if (sandbox->pending)
		pen_put(&pen, SBX_YELLOW, " · changes to review");
	activity_draw_latest(area, sandbox->name);
}

static void draw(struct area area)
{
	int wanted = 1 + (int)self.listing.sandboxes.count;
	bool is_split = area.height >= 2 * ACTIVITY_MIN_HEIGHT;

	if (!self.listing.sandboxes.count) {
		draw_placeholder(area, self.failure ? self.failure
		                       : self.list.has_answer
		                               ? "There is no sandbox yet: n makes one."
		                               : "Working…");
		return;
	}
	draw_table(area_take_top(&area, is_split ? SBX_MIN(wanted, area.height * 3 / 5) : wanted));
	if (is_split)
		draw_selected(area, sandboxes_selected());
}

static bool take_key(int key)
{
	return cursor_move(&self.cursor, key, self.listing.sandboxes.count);
}

const struct view sandboxes_view = {
	.title = "Sandboxes",
	.draw = draw,
	.bindings = sandbox_bindings,
	.take_key = take_key,
};
