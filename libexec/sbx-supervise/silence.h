/* How long the agent has worked since its last hook. Times are on the monotonic clock. */
#pragma once

#include "base/base.h"

/* After a longer pause the agent was waiting for its user, and the count starts again. */
#define SILENCE_PAUSE_MS ((int64_t)5 * 60 * 1000)

/* A zeroed one has seen no work, and each hook zeroes it. */
struct silence {
	int64_t first_ms, last_ms;
	bool reported;
};

/* Notes a request to the model, and returns for how long those have come with no hook. */
static inline int64_t silence_note_work(struct silence *silence, int64_t now_ms, int64_t limit_ms)
{
	if (!silence->first_ms || now_ms - silence->last_ms >= SBX_MIN(limit_ms, SILENCE_PAUSE_MS))
		silence->first_ms = now_ms;
	silence->last_ms = now_ms;
	return now_ms - silence->first_ms;
}
