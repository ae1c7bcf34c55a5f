/* Raw TCP between the host's loopback and the sandbox's, in either direction. */
#pragma once

#include "connection.h"

/* Takes one sbx_crossing from the supervisor's socket, and serves it. */
void ports_accept(int supervisor);

/* Fails unless the current settings open that port in that direction. */
SBX_MUST_CHECK int ports_check(const struct sbx_crossing *crossing, struct sbx_error *err);
