/* Threads, each kept for a moment after its job in case another comes. */
#pragma once

#include "base/base.h"

/* Runs `job` at once, on a thread that does nothing else meanwhile. */
SBX_MUST_CHECK int workers_run(void (*job)(void *), void *argument);
