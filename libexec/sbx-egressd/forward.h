/* Passing one request along the connection's route, and the reply back. */
#pragma once

#include "reply.h"

SBX_MUST_CHECK int forward_http(struct request *request, struct reply *reply,
                                struct sbx_error *err);
/* If the server agrees to switch, this lasts as long as the WebSocket does. */
SBX_MUST_CHECK int forward_websocket(const struct request *request, struct reply *reply,
                                     struct sbx_error *err);
