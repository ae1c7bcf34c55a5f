#include "logs.h"

#include "cli/output.h"
#include "record/record.h"

#include <inttypes.h>
#include <time.h>

static const struct {
	enum level level;
	enum sbx_style style;
} kinds[] = {
	[SBX_EVENT_CLOSED] = { LEVEL_DEBUG, SBX_DIM },
	[SBX_EVENT_ALLOWED] = { LEVEL_INFO, SBX_GREEN },
	[SBX_EVENT_REFUSED] = { LEVEL_WARN, SBX_RED },
	[SBX_EVENT_NOTICE] = { LEVEL_WARN, SBX_YELLOW },
	[SBX_EVENT_FAILED] = { LEVEL_ERROR, SBX_YELLOW },
};

static bool is_wanted(const struct events *events, const struct sbx_event *event)
{
	return (event->kind == SBX_EVENT_NOTICE ? events->of_supervisor : events->of_network) &&
	       kinds[event->kind].level >= events->least && event->time_ms >= events->since_ms;
}

static bool is_wanted_line(const char *line, size_t length, const void *events)
{
	SBX_AUTO(sbx_event) event = { 0 };
	struct sbx_error torn;

	return sbx_shape_parse(&sbx_event_shape, line, length, &event, &torn) == 0 &&
	       is_wanted(events, &event);
}

static void print_event(const struct sbx_event *event)
{
	SBX_AUTO_FREE char *destination = sbx_event_destination(event);
	time_t seconds = event->time_ms / 1000;
	const struct tm *local = localtime(&seconds);
	char date[32] = "";

	if (local)
		strftime(date, sizeof(date), "%F %T", local);
	sbx_put(stdout, SBX_DIM, "%s ", date);
	sbx_put(stdout, kinds[event->kind].style, "%-8s", sbx_event_kind_names[event->kind]);
	if (event->kind != SBX_EVENT_NOTICE)
		sbx_put(stdout, SBX_PLAIN, "%s%s", destination, event->detail ? ": " : "");
	sbx_put(stdout, SBX_PLAIN, "%s", event->detail ? event->detail : "");
	if (event->kind == SBX_EVENT_CLOSED)
		sbx_put(stdout, SBX_PLAIN, " (%" PRId64 " bytes sent, %" PRId64 " received)",
		        event->sent_bytes, event->received_bytes);
	if (event->count > 1)
		sbx_put(stdout, SBX_PLAIN, " (%" PRId64 " times)", event->count);
	if (event->remedy)
		sbx_put(stdout, SBX_DIM, "; to allow it: %s", event->remedy);
	sbx_end_line(stdout);
}

static void print_json(const struct sbx_event *event)
{
	SBX_AUTO(sbx_buffer) line = { 0 };

	sbx_shape_print(&sbx_event_shape, event, &line);
	fputs(line.data, stdout);
}

int events_begin(struct events *events, int64_t lines, struct sbx_error *err)
{
	if (open_log(events->sandbox, SBX_EVENT_LOG, &events->lines.fd, err) < 0)
		return -1;
	return seek_last_lines(events->lines.fd, &lines, is_wanted_line, events, err);
}

int events_catch_up(struct events *events, struct sbx_error *err)
{
	SBX_AUTO(sbx_event) event = { 0 };
	int more = 0;

	if (events->lines.fd < 0 &&
	    open_log(events->sandbox, SBX_EVENT_LOG, &events->lines.fd, err) < 0)
		return -1;
	while (events->lines.fd >= 0 && !ferror(stdout) &&
	       (more = sbx_event_read(&events->lines, &event, err)) > 0)
		if (is_wanted(events, &event))
			(events->format == SBX_OUTPUT_JSON ? print_json : print_event)(&event);
	return more < 0 ? -1 : 0;
}

void events_release(struct events *events)
{
	sbx_close(&events->lines.fd);
	sbx_lines_release(&events->lines);
}
