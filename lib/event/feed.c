#include "event/feed.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/places.h"
#include "base/text.h"

#include <inttypes.h>

#define PART_MAX_BYTES ((off_t)SBX_MIB)
#define COUNTER_MAX_BYTES 32

char *sbx_feed_path(enum sbx_event_kind kind, enum sbx_feed_part part)
{
	SBX_AUTO_FREE char *name =
		sbx_format(SBX_FEED_FOLDER "/%s.jsonl%s", sbx_event_kind_names[kind],
	                   part == SBX_FEED_OLDER ? ".1" : "");

	return sbx_place(SBX_PLACE_STATE, name);
}

/* The counter is one line: the format, and the number. */
int64_t sbx_feed_last_sequence(int counter)
{
	char line[COUNTER_MAX_BYTES] = "", *rest;

	if (pread(counter, line, sizeof(line) - 1, 0) <= 0 ||
	    strtol(line, &rest, 10) != SBX_FEED_FORMAT)
		return 0;
	return strtoll(rest, NULL, 10);
}

static int lock_folder(void)
{
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_STATE, SBX_FEED_FOLDER);
	struct sbx_error err;
	int lock = sbx_lock(AT_FDCWD, path, SBX_LOCK_BRIEFLY, &err);

	if (lock >= 0 || err.number != ENOENT || sbx_folder_make(path, &err) < 0)
		return lock;
	return sbx_lock(AT_FDCWD, path, SBX_LOCK_BRIEFLY, &err);
}

static int append(const struct sbx_event *event)
{
	SBX_AUTO_FREE char *newer = sbx_feed_path(event->kind, SBX_FEED_NEWER);
	SBX_AUTO_FREE char *older = sbx_feed_path(event->kind, SBX_FEED_OLDER);
	SBX_AUTO_FD int file = open(newer, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
	off_t size = file < 0 ? -1 : lseek(file, 0, SEEK_END);
	struct sbx_error err;

	if (size < 0)
		return -1;
	/* Half of a line would spoil the next. */
	if (sbx_shape_write(&sbx_event_shape, event, file, &err) < 0)
		return ftruncate(file, size);
	return size >= PART_MAX_BYTES ? rename(newer, older) : 0;
}

void sbx_feed_add(const char *sandbox, const struct sbx_event *event)
{
	SBX_AUTO_FD int folder = lock_folder();
	SBX_AUTO_FD int counter =
		openat(folder, SBX_FEED_COUNTER, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	struct sbx_event numbered = *event;

	numbered.sandbox = (char *)sandbox;
	numbered.sequence = sbx_feed_last_sequence(counter) + 1;
	/* In this order, a reader that has seen a number finds every event up to it. */
	if (counter >= 0 && append(&numbered) == 0)
		dprintf(counter, "%d %" PRId64 "\n", SBX_FEED_FORMAT, numbered.sequence);
}

void sbx_feed_add_life(const char *sandbox, const char *code, const char *detail)
{
	SBX_AUTO(sbx_buffer) shown = { 0 };

	if (detail)
		sbx_text_escape(&shown, detail, strlen(detail));
	sbx_feed_add(sandbox, &(struct sbx_event){ sbx_clock_ms(CLOCK_REALTIME), SBX_EVENT_LIFE,
	                                           .code = (char *)code, .detail = shown.data });
}
