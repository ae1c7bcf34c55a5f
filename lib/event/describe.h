/* Events in words. */
#pragma once

#include "event/event.h"

/*
 * One line that says what happened and, where there is one, the command that answers it. That is
 * for `sandbox` alone, or for all if this is NULL. The caller frees the line.
 */
SBX_NEVER_NULL char *sbx_event_describe(const struct sbx_event *event, const char *sandbox);
