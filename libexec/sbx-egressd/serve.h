/* What becomes of a connection: a tunnel, or requests that we read, with or without TLS. */
#pragma once

#include "connection.h"

/* Takes a struct connection, and ends it. */
void serve(void *argument);
