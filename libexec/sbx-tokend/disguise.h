#pragma once

#include "json/json.h"

/*
 * An issuer's reply as the agent gets it: with a placeholder for each token, and no end in sight.
 * It borrows `reply`; the caller releases the result.
 */
SBX_MUST_CHECK jv disguise(jv reply);
