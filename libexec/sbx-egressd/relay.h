/* Carrying bytes both ways between the sandbox and a server, for as long as either has any. */
#pragma once

#include "connection.h"

enum filter_verdict {
	FILTER_REFUSE,
	FILTER_GO_ON,
	FILTER_DONE, /* the rest passes untouched */
};

/* Moves what may pass from `in` to `out`. One with no function lets everything pass. */
struct filter {
	enum filter_verdict (*run)(void *state, struct sbx_buffer *in, struct sbx_buffer *out);
	void *state;
};

/* An end is passed on as an end, and a failure as a reset. False if a filter refused. */
bool relay(struct connection *connection, struct stream *server, struct filter outward,
           struct filter inward);
