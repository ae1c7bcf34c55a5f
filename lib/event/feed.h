/*
 * The recent events of all the user's sandboxes, numbered in order. They outlast a sandbox that is
 * deleted. Each kind has room of its own, so that a flood of one pushes out no other.
 */
#pragma once

#include "event/event.h"

/* Below the state folder. */
#define SBX_FEED_FOLDER "activity"
#define SBX_FEED_COUNTER "sequence"
#define SBX_FEED_FORMAT 1

/* A full disk costs the event, and nothing else. */
void sbx_feed_add(const char *sandbox, const struct sbx_event *event);
/* Adds a step in the sandbox's life. `code` is one word for it, and `detail` may be NULL. */
void sbx_feed_add_life(const char *sandbox, const char *code, const char *detail);

/* The number of the last event that is whole, from the open counter; 0 if there is none. */
int64_t sbx_feed_last_sequence(int counter);

enum sbx_feed_part {
	SBX_FEED_NEWER,
	SBX_FEED_OLDER, /* what was the newer until that grew too large */
};

/* The caller frees it. */
SBX_NEVER_NULL char *sbx_feed_path(enum sbx_event_kind kind, enum sbx_feed_part part);
