/* The words of request rules. egress/requests.h applies them. */
#pragma once

#include "policy/policy.h"

/* In a rule: any method, or any host but the model's. */
#define SBX_ANY "*"
/* The method that a rule knows a WebSocket by. Its handshake is judged as a GET too. */
#define SBX_WEBSOCKET "WEBSOCKET"

/* True if a rule can name it. */
bool sbx_method_is_known(const char *method);

/* Adds the patterns of the hosts that have a rule, SBX_ANY among them. */
void sbx_request_rules_hosts(const struct sbx_policy *policy, struct sbx_strings *hosts);
