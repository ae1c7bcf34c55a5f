/* What becomes of a connection: a tunnel, or requests that we read, with or without TLS. */
#pragma once

#include "connection.h"

void serve(struct connection *connection);
/* Before the exit: gives the handshakes that are failing a moment to be reported. */
void serve_await_handshakes(void);
