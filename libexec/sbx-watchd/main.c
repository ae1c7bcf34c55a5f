/*
 * sbx-watchd - report changes in the folders that a sandbox shares with the host
 * Input:  a line for each request of workspace/watch.h; it runs until the input ends.
 * Output: a line for each report.
 * Trust:  a sandbox chose every name. It reads no file and changes nothing.
 */
#include "watcher.h"

#include "base/clock.h"
#include "confine/daemon.h"

#include <poll.h>

/* After a read, so that a flood comes in batches and the kernel merges its repeats. */
#define REST_US 1000
/* Without watches, looking takes at most this share of a processor, and is no more frequent. */
#define BLIND_SHARE 20
#define BLIND_MS 1000

/* When the tree was last known in full, and when to look at it again if events cannot tell. */
struct schedule {
	int64_t known_ms; /* by the clock that stamps files */
	int64_t look_ms;  /* 0 for never */
};

static int read_request(struct watcher *self, struct sbx_error *err)
{
	const char *line;
	int found = sbx_lines_wait(&self->input, &line, err);

	if (found <= 0)
		return found < 0 ? -1 : sbx_fail(err, "usage", "the request must be one line");
	if (sbx_shape_parse(&sbx_watch_request_shape, line, strlen(line), &self->request, err) < 0)
		return sbx_prefix(err, "the request to sbx-watchd");
	sbx_strings_sort_unique(&self->request.trees);
	sbx_strings_sort_unique(&self->request.gitdirs);
	sbx_strings_sort_unique(&self->request.ways);
	self->urgent = sbx_globs_new(&self->request.urgent);
	self->notable = sbx_globs_new(&self->request.notable);
	return 0;
}

/* Acts on the further requests that have been read. */
static int add_ways(struct watcher *self, struct sbx_error *err)
{
	for (const char *line; (line = sbx_lines_next(&self->input));) {
		SBX_AUTO(sbx_watch_request) more = { 0 };

		if (sbx_shape_parse(&sbx_watch_request_shape, line, strlen(line), &more, err) < 0)
			return sbx_prefix(err, "the request to sbx-watchd");
		sbx_strings_add_all(&self->request.ways, &more.ways);
		sbx_strings_sort_unique(&self->request.ways);
		watch_ways(self, &more.ways);
		/* One may have been replaced before it was known here. */
		SBX_EACH(way, &more.ways)
			note_replaced(self, *way);
	}
	return 0;
}

static int confine(const struct watcher *self, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) folders = { 0 };

	sbx_strings_add_all(&folders, &self->request.trees);
	sbx_strings_add_all(&folders, &self->request.gitdirs);
	return sbx_confine_daemon(&(struct sbx_daemon_rights){ .read = folders, .watches = true },
	                          err);
}

static void look(struct watcher *self, struct schedule *schedule)
{
	int64_t since_ms = schedule->known_ms, began_ms = sbx_clock_ms(CLOCK_MONOTONIC);

	schedule->known_ms = sbx_clock_ms(CLOCK_REALTIME_COARSE);
	if (self->inotify < 0)
		self->inotify = sbx_inotify_open();
	look_everywhere(self, since_ms);
	if (self->has_gap)
		schedule->known_ms = since_ms;

	int64_t now_ms = sbx_clock_ms(CLOCK_MONOTONIC);

	schedule->look_ms =
		self->blind ? now_ms + SBX_MAX(BLIND_MS, (now_ms - began_ms) * BLIND_SHARE) : 0;
	if (self->due_ms)
		self->due_ms = now_ms;
}

static void listen_once(struct watcher *self, struct schedule *schedule)
{
	if (sbx_inotify_read(self->inotify, take_event, self) == SBX_INOTIFY_OVERFLOW ||
	    (self->blind && !schedule->look_ms))
		schedule->look_ms = sbx_clock_ms(CLOCK_MONOTONIC);
	if (!self->due_ms || self->due_ms > sbx_clock_ms(CLOCK_MONOTONIC))
		usleep(REST_US);
}

static bool is_due(int64_t due_ms)
{
	return due_ms && due_ms <= sbx_clock_ms(CLOCK_MONOTONIC);
}

static int patience_ms(int64_t first_ms, int64_t second_ms)
{
	int64_t due_ms =
		first_ms && second_ms ? SBX_MIN(first_ms, second_ms) : first_ms + second_ms;

	return sbx_clock_until_ms(due_ms);
}

static int serve(struct watcher *self, struct sbx_error *err)
{
	struct schedule schedule = { self->request.since_ms };

	/* A large tree takes a while, and the covers need not wait for that. */
	note_replaced(self, "/");
	if (send_report(self, err) < 0)
		return -1;
	for (look(self, &schedule);;) {
		struct pollfd slots[] = { { STDIN_FILENO, POLLIN }, { self->inotify, POLLIN } };

		if (add_ways(self, err) < 0 || (is_due(self->due_ms) && send_report(self, err) < 0))
			return -1;
		if (SBX_RETRY(poll(slots, SBX_COUNT(slots),
		                   patience_ms(self->due_ms, schedule.look_ms))) < 0)
			return sbx_fail_errno(err, "wait for changes");

		int more = slots[0].revents ? sbx_lines_fill(&self->input, err) : 1;

		if (more <= 0)
			return more;
		if (slots[1].revents)
			listen_once(self, &schedule);
		if (is_due(schedule.look_ms))
			look(self, &schedule);
	}
}

static int run(SBX_UNUSED const void *request, SBX_UNUSED void *reply, struct sbx_error *err)
{
	static struct watcher self = { .input.fd = STDIN_FILENO, .inotify = -1 };

	if (read_request(&self, err) < 0 || confine(&self, err) < 0)
		return -1;
	return serve(&self, err);
}

int main(int argc, char **argv)
{
	static const struct sbx_verb verbs[] = { { &sbx_watch, run }, { 0 } };

	return sbx_stage_main(argc, argv, verbs);
}
