/* Scrubbing what a WebSocket server sends, across frames. Nothing here does I/O. */
#pragma once

#include "secrets.h"

/* A zeroed one stands at the start of a connection. */
struct frames {
	uint64_t left_bytes;     /* of the data frame being read */
	bool ends_message;       /* that frame */
	uint8_t opcode;          /* for the next frame that we send */
	struct sbx_buffer waits; /* payload that may be the start of a value */
};

/* Moves what it can from `in` to `out`. False for frames that we cannot see into. */
SBX_MUST_CHECK bool frames_scrub(struct frames *frames, const struct secrets *secrets,
                                 struct sbx_buffer *in, struct sbx_buffer *out);
void frames_release(struct frames *frames);
