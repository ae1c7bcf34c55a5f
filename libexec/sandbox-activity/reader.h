/* Reading the feed, and waiting for it to grow. It takes no lock, so it holds no sandbox up. */
#pragma once

#include "event/feed.h"

/* Set `sequence`, and zero the rest. */
struct reader {
	int64_t sequence; /* of the last event that has been handed out */
	struct track {
		bool is_open;
		ino_t inode;
		struct sbx_lines lines;
	} tracks[SBX_EVENT_KIND_COUNT];
	struct sbx_events read; /* and not yet handed out */
};

typedef void event_visitor(const struct sbx_event *event, const void *context);

/* Hands out the events that are new, in order. */
SBX_MUST_CHECK int reader_catch_up(struct reader *reader, event_visitor *visit, const void *context,
                                   struct sbx_error *err);
void reader_release(struct reader *reader);

/* Returns a descriptor for await_feed(), or -1, which will do too. */
int watch_feed(void);
/* Sleeps until the feed may have grown. False if nobody reads our output any more. */
bool await_feed(int watch);
