/* Refusals that wait for the user. The answer comes as a new policy, and in no other way. */
#pragma once

#include "route.h"

/* Like route_check(), but where the user is there to be asked, it waits for them a while. */
SBX_MUST_CHECK int asks_check(const struct route *route, struct sbx_error *err);

/* Closes the asks that the current settings have answered, and wakes what waits for them. */
void asks_review(void);
