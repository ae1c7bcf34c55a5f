/* What becomes of a connection: a tunnel, or requests that we read, with or without TLS. */
#pragma once

#include "connection.h"

void serve(struct connection *connection);
