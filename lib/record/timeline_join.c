/* Joins each call with its effects, and with the hosts that were reached while it ran. */
#include "record/timeline.h"

#define MAX_HOSTS 64

struct call {
	size_t position;   /* among the steps */
	int64_t until_ms;  /* when it last ran; 0 if it never did, or nothing is known of its end */
	size_t outlasting; /* how many calls there are up to the last before it that ran longer */
};

/* In the order of both number and time. */
struct calls {
	SBX_LIST(struct call);
	struct sbx_steps *steps;
	sbx_event_visitor *visit;
	void *context;
};

static void calls_release(struct calls *calls)
{
	free(calls->items);
}

static struct sbx_step *call_at(const struct calls *calls, size_t position)
{
	return &calls->steps->items[calls->items[position].position];
}

/* How many calls have at most that number and began by that time. */
static size_t count_calls(const struct calls *calls, int64_t number, int64_t time_ms)
{
	size_t low = 0, high = calls->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct sbx_step *call = call_at(calls, middle);

		if (call->number <= number && call->time_ms <= time_ms)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool has_file(const struct sbx_step *step, const char *path)
{
	SBX_EACH(file, &step->files)
		if (sbx_equal(file->path, path))
			return true;
	return false;
}

static void extend(struct sbx_interval *whole, const struct sbx_interval *part)
{
	if (!whole->before)
		whole->before = sbx_strdup(part->before);
	if (part->after)
		sbx_replace(&whole->after, sbx_strdup(part->after));
}

static void add_effect(const struct calls *calls, const struct sbx_step *effect)
{
	size_t count = count_calls(calls, effect->number, INT64_MAX);

	if (!count)
		return;

	struct sbx_step *call = call_at(calls, count - 1);

	call->ended_ms = effect->time_ms;
	call->file_count += effect->file_count;
	extend(&call->work.tree, &effect->work.tree);
	extend(&call->work.git, &effect->work.git);
	SBX_EACH(file, &effect->files) {
		if (has_file(call, file->path))
			call->file_count--;
		else if (call->files.count < SBX_STEP_MAX_FILES)
			sbx_shape_copy(&sbx_step_file_shape, file, SBX_PUSH(&call->files));
	}
	for (size_t later = count; later < calls->count; later++)
		if (call_at(calls, later)->verdict != SBX_STEP_DENIED)
			call->overlapped = call_at(calls, later)->overlapped = true;
}

/* With these, an event between calls costs no walk back through all of them. */
static void link_calls(struct calls *calls)
{
	for (size_t i = 0; i < calls->count; i++) {
		const struct sbx_step *step = call_at(calls, i);
		struct call *call = &calls->items[i];
		size_t count = i;

		if (step->verdict != SBX_STEP_DENIED)
			call->until_ms = step->ended_ms ?: i + 1 == calls->count ? INT64_MAX : 0;
		while (count && calls->items[count - 1].until_ms <= call->until_ms)
			count = calls->items[count - 1].outlasting;
		call->outlasting = count;
	}
}

/* To the call that began last, of those that were running. */
static void add_host(const struct calls *calls, const struct sbx_event *event)
{
	size_t count = count_calls(calls, INT64_MAX, event->time_ms);

	while (count && calls->items[count - 1].until_ms < event->time_ms)
		count = calls->items[count - 1].outlasting;
	if (!count)
		return;

	struct sbx_step *call = call_at(calls, count - 1);
	struct sbx_strings *hosts =
		event->kind == SBX_EVENT_REFUSED ? &call->refused : &call->hosts;
	SBX_AUTO_FREE char *host = sbx_event_destination(event);

	if (hosts->count < MAX_HOSTS && !sbx_strings_has(hosts, host))
		sbx_strings_add(hosts, host);
}

static void take_event(struct sbx_event *event, void *context)
{
	const struct calls *calls = context;

	if (event->host && (event->kind == SBX_EVENT_ALLOWED || event->kind == SBX_EVENT_REFUSED))
		add_host(calls, event);
	if (calls->visit)
		calls->visit(event, calls->context);
}

int sbx_timeline_read_visiting(const struct sbx_record *record, struct sbx_steps *steps,
                               sbx_event_visitor *visit, void *context, struct sbx_error *err)
{
	SBX_AUTO(sbx_steps) lines = { 0 };
	SBX_AUTO(calls) calls = { .steps = steps, .visit = visit, .context = context };

	if (sbx_timeline_read_lines(record, &lines, err) < 0)
		return -1;
	SBX_EACH(line, &lines) {
		if (line->kind == SBX_STEP_EFFECT) {
			add_effect(&calls, line);
			continue;
		}
		if (line->kind == SBX_STEP_CALL)
			SBX_PUSH(&calls)->position = steps->count;
		*SBX_PUSH(steps) = *line;
		*line = (struct sbx_step){ 0 };
	}
	link_calls(&calls);
	return calls.count || visit
	               ? sbx_record_visit_events(record->name, 0, take_event, &calls, err)
	               : 0;
}

int sbx_timeline_read(const struct sbx_record *record, struct sbx_steps *steps,
                      struct sbx_error *err)
{
	return sbx_timeline_read_visiting(record, steps, NULL, NULL, err);
}
