/* The sandbox's log of events, which it cannot reach. */
#include "supervisor.h"

#include "base/clock.h"
#include "base/text.h"

#define LOG_MAX_BYTES ((int64_t)(256 * SBX_MIB))

void log_open(struct supervisor *self)
{
	struct stat status;

	self->log.size_bytes = fstatat(self->folder, SBX_EVENT_LOG, &status, 0) < 0 ? 0 : status.st_size;
}

static void append(struct supervisor *self, const struct sbx_event *event)
{
	SBX_AUTO(sbx_buffer) line = { 0 };
	struct event_log *log = &self->log;

	if (log->fd < 0)
		log->fd = openat(self->folder, SBX_EVENT_LOG, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
	sbx_shape_print(&sbx_event_shape, event, &line);
	/* A full disk costs events, not the run. Half a line would spoil the next, so it goes. */
	if (sbx_write_all(log->fd, line.data, line.length) == 0)
		log->size_bytes += (int64_t)line.length;
	else if (ftruncate(log->fd, log->size_bytes) < 0)
		sbx_close(&log->fd);
}

void log_event(struct supervisor *self, const struct sbx_event *event)
{
	struct sbx_event full = {
		.time_ms = event->time_ms,
		.detail = "the log of events is full; later ones are not recorded",
	};

	if (self->log.size_bytes >= LOG_MAX_BYTES)
		return;
	append(self, event);
	if (self->log.size_bytes >= LOG_MAX_BYTES)
		append(self, &full);
}

void log_notice(struct supervisor *self, const char *format, ...)
{
	SBX_AUTO(sbx_buffer) detail = { 0 };
	va_list arguments;

	va_start(arguments, format);
	SBX_AUTO_FREE char *text = sbx_vformat(format, arguments);
	va_end(arguments);
	sbx_text_escape(&detail, text, strlen(text));
	log_event(self, &(struct sbx_event){ sbx_clock_ms(CLOCK_REALTIME), .detail = detail.data });
}
