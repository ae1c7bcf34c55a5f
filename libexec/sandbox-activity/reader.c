#include "reader.h"

#include "base/file.h"
#include "base/places.h"

#include <poll.h>
#include <sys/inotify.h>

/* The kernel allows a user only so many inotify instances. */
#define UNWATCHED_MS 200

static int read_on(struct reader *reader, struct sbx_lines *lines, struct sbx_error *err)
{
	SBX_AUTO(sbx_event) event = { 0 };
	int more;

	while ((more = sbx_event_read(lines, &event, err)) > 0) {
		*SBX_PUSH(&reader->read) = event;
		event = (struct sbx_event){ 0 };
	}
	return more;
}

static void track_release(struct track *track)
{
	if (track->is_open)
		sbx_close(&track->lines.fd);
	sbx_lines_release(&track->lines);
	track->is_open = false;
}

/* Sets *file, to -1 if there is none. */
static int open_part(const char *path, int *file, struct sbx_error *err)
{
	*file = open(path, O_RDONLY | O_CLOEXEC);
	return *file < 0 && errno != ENOENT ? sbx_fail_errno(err, "read %s", path) : 0;
}

/* Makes the track follow *file, from its start unless it does already. */
static int read_part(struct reader *reader, struct track *track, int *file, struct sbx_error *err)
{
	struct stat status;

	if (*file < 0)
		return 0;
	if (fstat(*file, &status) < 0)
		return sbx_fail_errno(err, "examine a file of events");
	if (!track->is_open || track->inode != status.st_ino) {
		track_release(track);
		*track = (struct track){ true, status.st_ino, { sbx_take_fd(file) } };
	}
	return read_on(reader, &track->lines, err);
}

static int read_kind(struct reader *reader, enum sbx_event_kind kind, struct sbx_error *err)
{
	SBX_AUTO_FREE char *newer = sbx_feed_path(kind, SBX_FEED_NEWER);
	SBX_AUTO_FREE char *older = sbx_feed_path(kind, SBX_FEED_OLDER);
	struct track *track = &reader->tracks[kind];
	SBX_AUTO_FD int newer_file = -1;
	SBX_AUTO_FD int older_file = -1;
	struct stat status;

	if (track->is_open && stat(newer, &status) == 0 && status.st_ino == track->inode)
		return read_on(reader, &track->lines, err);
	/* In this order, a rotation in between gives one file twice, and skips none. */
	if (open_part(newer, &newer_file, err) < 0 || open_part(older, &older_file, err) < 0 ||
	    (track->is_open && read_on(reader, &track->lines, err) < 0) ||
	    read_part(reader, track, &older_file, err) < 0)
		return -1;
	return read_part(reader, track, &newer_file, err);
}

static int by_sequence(const void *a, const void *b)
{
	int64_t first = ((const struct sbx_event *)a)->sequence;
	int64_t second = ((const struct sbx_event *)b)->sequence;

	return (first > second) - (first < second);
}

/* What came after `last` waits, since an earlier event may have reached a file that we had read. */
static void hand_out(struct reader *reader, int64_t last, event_visitor *visit, const void *context)
{
	size_t kept = 0;

	SBX_SORT(&reader->read, by_sequence);
	SBX_EACH(event, &reader->read) {
		if (event->sequence > last) {
			reader->read.items[kept++] = *event;
			continue;
		}
		if (event->sequence > reader->sequence)
			visit(event, context);
		sbx_event_release(event);
	}
	reader->read.count = kept;
	reader->sequence = SBX_MAX(reader->sequence, last);
}

int reader_catch_up(struct reader *reader, event_visitor *visit, const void *context,
                    struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_STATE, SBX_FEED_FOLDER "/" SBX_FEED_COUNTER);
	SBX_AUTO_FD int counter = open(path, O_RDONLY | O_CLOEXEC);
	int64_t last = sbx_feed_last_sequence(counter);

	for (enum sbx_event_kind kind = 0; kind < SBX_EVENT_KIND_COUNT; kind++)
		if (read_kind(reader, kind, err) < 0)
			return -1;
	hand_out(reader, last, visit, context);
	return 0;
}

void reader_release(struct reader *reader)
{
	for (size_t i = 0; i < SBX_COUNT(reader->tracks); i++)
		track_release(&reader->tracks[i]);
	SBX_EACH(event, &reader->read)
		sbx_event_release(event);
	free(reader->read.items);
}

int watch_feed(void)
{
	SBX_AUTO_FREE char *folder = sbx_place(SBX_PLACE_STATE, SBX_FEED_FOLDER);
	SBX_AUTO_FD int inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
	struct sbx_error ignored;

	if (sbx_folder_make(folder, &ignored) < 0 ||
	    inotify_add_watch(inotify, folder, IN_MODIFY) < 0)
		return -1;
	return sbx_take_fd(&inotify);
}

bool await_feed(int watch)
{
	struct pollfd slots[] = { { STDOUT_FILENO }, { watch, POLLIN } };
	char changes[4 * SBX_KIB];

	if (fflush(stdout) != 0)
		return false;
	SBX_RETRY(poll(slots, SBX_COUNT(slots), watch < 0 ? UNWATCHED_MS : -1));
	while (read(watch, changes, sizeof(changes)) > 0)
		continue;
	return !slots[0].revents;
}
