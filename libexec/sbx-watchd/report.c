/* Gathering changes into reports of a bounded size, and deciding how long each can wait. */
#include "watcher.h"

#include "base/clock.h"
#include "base/path.h"

#define BATCH_MS 500
/* Git changes several files in one command. */
#define GIT_MS 100
#define MAX_PATHS ((size_t)256)

static void send_within(struct watcher *self, int64_t delay_ms)
{
	int64_t due_ms = sbx_clock_ms(CLOCK_MONOTONIC) + delay_ms;

	self->due_ms = self->due_ms ? SBX_MIN(self->due_ms, due_ms) : due_ms;
}

/* Relative to the outermost tree that holds it. */
static const char *in_tree(const struct watcher *self, const char *path)
{
	SBX_EACH(tree, &self->request.trees)
		if (sbx_path_within(path, *tree))
			return sbx_path_within(path, *tree);
	return "";
}

/* Lets folders stand for what is in them, the deepest first, until the list is short. */
static void condense(const struct watcher *self, struct sbx_strings *paths)
{
	for (sbx_strings_sort_unique(paths); paths->count > MAX_PATHS;
	     sbx_strings_sort_unique(paths)) {
		size_t longest = 0;

		SBX_EACH(path, paths)
			longest = SBX_MAX(longest, strlen(in_tree(self, *path)));
		if (!longest)
			return;
		SBX_EACH(path, paths)
			if (strlen(in_tree(self, *path)) > longest / 2)
				sbx_replace(path, sbx_path_parent(*path));
	}
}

static void add_once(struct sbx_strings *paths, const char *path)
{
	if (!paths->count || !sbx_equal(paths->items[paths->count - 1], path))
		sbx_strings_add(paths, path);
}

void note_replaced(struct watcher *self, const char *path)
{
	add_once(&self->report.replaced, path);
	send_within(self, 0);
}

static bool is_urgent(const struct watcher *self, const char *path)
{
	SBX_AUTO_FREE char *parent = sbx_path_parent(path);

	return sbx_globs_match(self->urgent, path) >= 0 || (*parent && is_urgent(self, parent));
}

void note_changed(struct watcher *self, const char *path, mode_t type)
{
	struct sbx_watch_report *report = &self->report;
	const char *relative = in_tree(self, path);

	add_once(&report->changed, path);
	if (report->changed.count > 2 * MAX_PATHS)
		condense(self, &report->changed);
	if (!S_ISDIR(type) && report->notable.count < MAX_PATHS &&
	    sbx_globs_match(self->notable, relative) >= 0)
		add_once(&report->notable, path);
	send_within(self, S_ISSOCK(type) || is_urgent(self, relative) ? 0 : BATCH_MS);
}

void note_git(struct watcher *self)
{
	self->report.git = true;
	send_within(self, GIT_MS);
}

void note_trouble(struct watcher *self, const char *format, ...)
{
	va_list arguments;

	if (self->complained)
		return;
	va_start(arguments, format);
	self->report.trouble = sbx_vformat(format, arguments);
	va_end(arguments);
	self->complained = true;
	send_within(self, 0);
}

int send_report(struct watcher *self, struct sbx_error *err)
{
	SBX_AUTO(sbx_watch_report) report = self->report;

	self->report = (struct sbx_watch_report){ 0 };
	self->due_ms = 0;
	sbx_strings_sort_unique(&report.replaced);
	sbx_strings_sort_unique(&report.changed);
	sbx_strings_sort_unique(&report.notable);
	return sbx_shape_write(&sbx_watch_report_shape, &report, STDOUT_FILENO, err);
}
