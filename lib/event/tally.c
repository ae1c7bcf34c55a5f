#include "event/tally.h"

#include <search.h>

static int compare(const void *a, const void *b)
{
	const struct sbx_traffic *first = a, *second = b;

	return strcmp(first->destination, second->destination);
}

static struct sbx_traffic *find_or_add(struct sbx_tally *tally, const struct sbx_event *event)
{
	SBX_AUTO_FREE char *destination = sbx_event_destination(event);
	struct sbx_traffic **known =
		tfind(&(struct sbx_traffic){ destination }, &tally->by_destination, compare);

	if (known)
		return *known;

	struct sbx_traffic *added = sbx_alloc(sizeof(*added));

	added->destination = SBX_TAKE(destination);
	if (!tsearch(added, &tally->by_destination, compare))
		sbx_bug("out of memory");
	return *SBX_PUSH(tally) = added;
}

static void add(struct sbx_traffic *traffic, const struct sbx_event *event)
{
	traffic->connections += event->kind == SBX_EVENT_ALLOWED ? sbx_event_times(event) : 0;
	traffic->refusals += event->kind == SBX_EVENT_REFUSED ? sbx_event_times(event) : 0;
	traffic->failures += event->kind == SBX_EVENT_FAILED ? sbx_event_times(event) : 0;
	traffic->sent_bytes += event->sent_bytes;
	traffic->received_bytes += event->received_bytes;
}

void sbx_tally_add(struct sbx_tally *tally, const struct sbx_event *event)
{
	if (event->kind != SBX_EVENT_ALLOWED && event->kind != SBX_EVENT_REFUSED &&
	    event->kind != SBX_EVENT_FAILED && event->kind != SBX_EVENT_CLOSED)
		return;

	struct sbx_traffic *traffic = find_or_add(tally, event);

	tally->reached += event->kind == SBX_EVENT_ALLOWED && !traffic->connections;
	tally->refused += event->kind == SBX_EVENT_REFUSED && !traffic->refusals;
	add(traffic, event);
	add(&tally->total, event);
}

static int compare_items(const void *a, const void *b)
{
	return compare(*(struct sbx_traffic *const *)a, *(struct sbx_traffic *const *)b);
}

void sbx_tally_sort(struct sbx_tally *tally)
{
	SBX_SORT(tally, compare_items);
}

void sbx_tally_release(struct sbx_tally *tally)
{
	SBX_EACH(traffic, tally)
		free((*traffic)->destination);
	tdestroy(tally->by_destination, free);
	free(tally->items);
}
