/* Raw TCP between the host's loopback and the sandbox's, in either direction. */
#pragma once

#include "door.h"

/* Its descriptor is the socket on which the supervisor sends each sbx_crossing. */
struct door ports_door(int supervisor);

/* Fails unless the current settings open that port in that direction. */
SBX_MUST_CHECK int ports_check(const struct sbx_crossing *crossing, struct sbx_error *err);
/* Begins each step that the supervisor has announced, without waiting for that door's thread. */
void ports_take_steps(int supervisor);
