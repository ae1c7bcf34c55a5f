/* One direction of a relay: bytes from a descriptor to another, in a poll loop. */
#pragma once

#include "terminal/screen.h"

#include <poll.h>

struct pump {
	int from, to; /* -1 once finished */
	int *end;     /* the sandbox's end, to close when either side finishes; or NULL */
	struct sbx_screen *screen; /* when `to` is the user's terminal */
	size_t chunk_bytes;
	struct sbx_buffer pending;
	size_t sent;
	bool is_mid_line; /* what it has written ends without a line break */
	int failure;      /* errno, if output was lost that its reader wanted */
};

void pump_init(struct pump *pump, int from, int to, int *end, struct sbx_screen *screen);
/* What the pump is waiting for. When that has come, call pump_move(). */
struct pollfd pump_wish(const struct pump *pump);
void pump_move(struct pump *pump);
/*
 * Delivers all that the sandbox has written so far. It returns false if it has waited for the
 * reader for `patience_ms` (-1 is for ever), or until `interrupt` was readable.
 */
bool pump_drain(struct pump *pump, int interrupt, int patience_ms);
void pump_release(struct pump *pump);
