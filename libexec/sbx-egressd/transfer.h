/* One request as libcurl sees it: its options, and the callbacks through which its bytes pass. */
#pragma once

#include "body.h"
#include "reply.h"

/* Set the first four and zero the rest. The connection must have its handles. */
struct transfer {
	struct connection *connection;
	struct request *request;
	struct reply *reply;
	struct sbx_error *err;
	bool failed; /* on our side, and *err says why */

	struct curl_slist *addresses, *fields;
	struct sbx_buffer head; /* of the reply, so far */
	struct body body;       /* of the request; the upload pauses while it is starved */
	CURLcode result;        /* once it has ended */
	bool was_sent;
	bool client_finished;
	bool in_full_flow; /* the last piece of the reply was so large that more is likely there */
};

/* Sets up the connection's handle, which has yet to be added to the pool. */
SBX_MUST_CHECK int transfer_prepare(struct transfer *transfer);
/* Sends the client what has come of the reply. */
SBX_MUST_CHECK int transfer_flush(struct transfer *transfer, enum scrub_end end);
/* Leaves the handle ready for the next request. */
void transfer_release(struct transfer *transfer);
