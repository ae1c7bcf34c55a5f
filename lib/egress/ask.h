/* Which refusals are put to the user first. */
#pragma once

#include "host/host.h"
#include "policy/policy.h"

/* True if the user wants to hear nothing of this destination. */
bool sbx_ask_is_muted(const struct sbx_policy *policy, const struct sbx_destination *destination);

/* `code` is that of a refusal which the user could lift. */
bool sbx_ask_is_due(const struct sbx_policy *policy, const struct sbx_destination *destination,
                    const char *code);
