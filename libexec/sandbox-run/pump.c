#include "pump.h"

#include <limits.h>
#include <sys/stat.h>

#define CHUNK_BYTES (64 * SBX_KIB)
/* More than a pipe holds; a process left in the background could write for ever. */
#define DRAIN_MAX_BYTES (2 * SBX_MIB)

void pump_init(struct pump *pump, int from, int to, int *end, struct sbx_screen *screen)
{
	struct stat status;
	/*
	 * The user's descriptors are shared with the shell, so they stay blocking. A pipe or socket
	 * that polls as writable takes only this much without blocking, and signals must still get
	 * through.
	 */
	bool may_block = to <= STDERR_FILENO && fstat(to, &status) == 0 &&
	                 (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));

	*pump = (struct pump){ from, to, end, screen, may_block ? PIPE_BUF : CHUNK_BYTES };
	if (from < 0 || to < 0)
		pump->from = pump->to = -1;
}

struct pollfd pump_wish(const struct pump *pump)
{
	if (pump->pending.length)
		return (struct pollfd){ pump->to, POLLOUT };
	return (struct pollfd){ pump->from, POLLIN };
}

/* Closing the sandbox's end is what gives its process an end of file, or a broken pipe. */
static void finish(struct pump *pump)
{
	pump->from = pump->to = -1;
	pump->pending.length = pump->sent = 0;
	if (pump->end)
		sbx_close(pump->end);
}

static size_t fill(struct pump *pump)
{
	char bytes[CHUNK_BYTES];
	ssize_t length = SBX_RETRY(read(pump->from, bytes, sizeof(bytes)));

	if (length > 0 && pump->screen)
		sbx_screen_filter(pump->screen, bytes, length, &pump->pending);
	else if (length > 0)
		sbx_buffer_add(&pump->pending, bytes, length);
	else if (length == 0 || errno != EAGAIN)
		finish(pump);
	return SBX_MAX(length, 0);
}

static void flush(struct pump *pump)
{
	size_t length = SBX_MIN(pump->pending.length - pump->sent, pump->chunk_bytes);
	ssize_t written = SBX_RETRY(write(pump->to, pump->pending.data + pump->sent, length));

	if (written < 0 && errno != EAGAIN) {
		pump->failure = errno == EPIPE || errno == EIO ? 0 : errno;
		finish(pump);
	}
	pump->sent += SBX_MAX(written, 0);
	if (written > 0)
		pump->is_mid_line = pump->pending.data[pump->sent - 1] != '\n';
	if (pump->sent == pump->pending.length)
		pump->pending.length = pump->sent = 0;
}

void pump_move(struct pump *pump)
{
	if (pump->pending.length)
		flush(pump);
	else if (pump->from >= 0)
		fill(pump);
}

bool pump_drain(struct pump *pump, int interrupt, int patience_ms)
{
	for (size_t total = 0, length = 1; length; total += length) {
		while (pump->pending.length) {
			struct pollfd slots[] = { pump_wish(pump), { interrupt, POLLIN } };

			if (SBX_RETRY(poll(slots, SBX_COUNT(slots), patience_ms)) <= 0 ||
			    !slots[0].revents)
				return false;
			flush(pump);
		}
		length = pump->from >= 0 && total < DRAIN_MAX_BYTES ? fill(pump) : 0;
	}
	return true;
}

void pump_release(struct pump *pump)
{
	sbx_buffer_release(&pump->pending);
}
