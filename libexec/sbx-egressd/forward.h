/*
 * Passing one request along the connection's route, and the reply back. Both fail with the code
 * "abandoned" if there is nothing to tell the client, or no client to tell.
 */
#pragma once

#include "reply.h"

SBX_MUST_CHECK int forward_http(struct request *request, struct reply *reply,
                                struct sbx_error *err);
/* If the server agrees to switch, this lasts as long as the WebSocket does. */
SBX_MUST_CHECK int forward_websocket(const struct request *request, struct reply *reply,
                                     struct sbx_error *err);

#define fail_abandoned(err) sbx_fail(err, "abandoned", "the connection ended")
/* Makes what a parser said of a reply the server's fault, and not the client's. */
#define fail_bad_reply(err) sbx_fail(err, "unreachable", "in its reply: %s", (err)->message)
