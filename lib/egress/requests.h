/* The one decision on which HTTP requests may pass. It does no I/O; threads may share rules. */
#pragma once

#include "egress/decide.h"
#include "policy/requests.h"

struct sbx_request_rules;

SBX_MUST_CHECK struct sbx_request_rules *sbx_request_rules_new(const struct sbx_policy *policy,
                                                               struct sbx_error *err);
void sbx_request_rules_free(struct sbx_request_rules *rules);

/* True for the hosts of the agent's model, which SBX_ANY leaves out. */
bool sbx_request_rules_spare(const struct sbx_request_rules *rules,
                             const struct sbx_destination *to);
/* True if some request to `to` would be refused, so that all of them must be read. */
bool sbx_request_rules_cover(const struct sbx_request_rules *rules,
                             const struct sbx_destination *to);

/* `target` is the path and query as they were sent. With no rule for it, `key` is NULL. */
struct sbx_decision sbx_decide_request(const struct sbx_request_rules *rules,
                                       const struct sbx_destination *to, const char *method,
                                       const char *target);
