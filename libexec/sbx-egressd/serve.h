/* What becomes of a connection: a tunnel, or requests that we read, with or without TLS. */
#pragma once

#include "connection.h"

/* The thread of one struct connection. */
void *serve(void *connection);
