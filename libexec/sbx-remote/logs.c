/* The sandbox's logs, kept here byte for byte as they are on the target. */
#include "errand.h"

#include "base/digest.h"
#include "event/feed.h"
#include "record/timeline.h"

#define TAIL_BYTES 256
/* No supervisor lets a log grow past this. */
#define LOG_MAX_BYTES ((off_t)(257 * SBX_MIB))

static const char *const names[] = { SBX_EVENT_LOG, SBX_OUTPUT_LOG, SBX_COPY_TIMELINE_LOG };

static int open_log(const char *sandbox, size_t log, const char *suffix, int flags)
{
	SBX_AUTO_FREE char *name = sbx_format("%s%s", names[log], suffix);
	SBX_AUTO_FREE char *path = sbx_sandbox_path(sandbox, name);

	return open(path, flags | O_CLOEXEC, 0600);
}

static char *tail_of(int file, int64_t size_bytes)
{
	char bytes[TAIL_BYTES];
	int64_t wanted = SBX_MIN(size_bytes, TAIL_BYTES);
	ssize_t length = pread(file, bytes, wanted, size_bytes - wanted);

	return sbx_digest_hex(bytes, SBX_MAX(length, 0));
}

void logs_mark(const char *sandbox, struct log_marks *marks)
{
	for (size_t log = 0; log < SBX_COUNT(names); log++) {
		SBX_AUTO_FD int file = open_log(sandbox, log, "", O_RDONLY);
		int64_t size_bytes = file < 0 ? 0 : lseek(file, 0, SEEK_END);

		*SBX_PUSH(marks) = (struct log_mark){ size_bytes, tail_of(file, size_bytes) };
	}
}

static bool continues(int file, const struct log_mark *mark)
{
	SBX_AUTO_FREE char *tail = tail_of(file, mark->size_bytes);

	return !mark->size_bytes || sbx_equal(tail, mark->tail);
}

static bool send_chunk(int file, size_t log, struct log_mark *mark, struct link *link)
{
	static char chunk[CHUNK_BYTES];
	ssize_t length = pread(file, chunk, sizeof(chunk), mark->size_bytes);

	if (length <= 0)
		return false;
	link_put(link, FRAME_LOG, log, chunk, length);
	mark->size_bytes += length;
	sbx_replace(&mark->tail, tail_of(file, mark->size_bytes));
	return true;
}

static bool send_log(const char *sandbox, size_t log, struct log_mark *mark, struct link *link)
{
	SBX_AUTO_FD int file = open_log(sandbox, log, "", O_RDONLY);

	if (continues(file, mark))
		return send_chunk(file, log, mark, link);

	SBX_AUTO_FD int older = open_log(sandbox, log, ".1", O_RDONLY);

	if (continues(older, mark) && send_chunk(older, log, mark, link))
		return true;
	link_put(link, FRAME_LOG, log, NULL, 0);
	mark->size_bytes = 0;
	return true;
}

bool logs_send(const char *sandbox, struct log_marks *marks, struct link *link)
{
	bool more = false;

	for (size_t log = 0; log < SBX_COUNT(names) && log < marks->count; log++)
		more |= send_log(sandbox, log, &marks->items[log], link);
	return more;
}

static void feed(const char *sandbox, const struct frame *frame, struct sbx_buffer *unfed)
{
	size_t used = 0;
	struct sbx_error ignored;

	sbx_buffer_add(unfed, frame->bytes, frame->length);
	for (const char *end; (end = memchr(unfed->data + used, '\n', unfed->length - used));
	     used = end + 1 - unfed->data) {
		SBX_AUTO(sbx_event) event = { 0 };

		if (sbx_shape_parse(&sbx_event_shape, unfed->data + used, end - unfed->data - used,
		                    &event, &ignored) == 0)
			sbx_feed_add(sandbox, &event);
	}
	sbx_buffer_consume(unfed, unfed->length - used > CHUNK_BYTES ? unfed->length : used);
}

int logs_take(const char *sandbox, const struct frame *frame, struct sbx_buffer *unfed,
              struct sbx_error *err)
{
	if (frame->id >= SBX_COUNT(names))
		return sbx_fail(err, "bad_reply", "the target of %s sent an unknown log", sandbox);

	SBX_AUTO_FREE char *path = sbx_sandbox_path(sandbox, names[frame->id]);
	SBX_AUTO_FREE char *older = sbx_format("%s.1", path);

	if (!frame->length)
		return rename(path, older) < 0 && errno != ENOENT
		               ? sbx_fail_errno(err, "rename %s", path)
		               : 0;

	SBX_AUTO_FD int file = open_log(sandbox, frame->id, "", O_WRONLY | O_APPEND | O_CREAT);

	if (file >= 0 && lseek(file, 0, SEEK_END) > LOG_MAX_BYTES)
		return sbx_fail(err, "too_large", "%s has outgrown its limit", path);
	if (file < 0 || sbx_write_all(file, frame->bytes, frame->length) < 0)
		return sbx_fail_errno(err, "write %s", path);
	if (sbx_equal(names[frame->id], SBX_EVENT_LOG))
		feed(sandbox, frame, unfed);
	return 0;
}
