/* The one decision on where a sandbox may connect. It does no I/O; threads may share rules. */
#pragma once

#include "host/host.h"
#include "policy/policy.h"

struct sbx_rules;

/* Reads the host lists that the policy names, and this machine's own addresses. */
SBX_MUST_CHECK struct sbx_rules *sbx_rules_new(const struct sbx_policy *policy,
                                               struct sbx_error *err);
void sbx_rules_free(struct sbx_rules *rules);

/* Its strings belong to the rules. A zeroed one refuses. */
struct sbx_decision {
	bool allowed;
	const char *code;   /* "not_allowlisted", "operator_block", ... */
	const char *key;    /* the setting that decided */
	const char *rule;   /* the entry of it that matched, or NULL */
	bool liftable;      /* an entry in egress.allow would let it through */
	bool unlisted_port; /* that entry would have to name the port */
};

/* Ask first with `answer` NULL. If that allows a name, resolve it and ask again for each answer. */
struct sbx_decision sbx_decide(const struct sbx_rules *rules,
                               const struct sbx_destination *destination,
                               const struct in6_addr *answer);

/* True if a person's own entry names it. The lists that we ship, and an open network, do not. */
bool sbx_rules_choose(const struct sbx_rules *rules, const struct sbx_destination *destination);

/* For people; the caller frees both. The remedy is the command that lifts a refusal, or NULL. */
SBX_NEVER_NULL char *sbx_decision_reason(const struct sbx_decision *decision);
SBX_MUST_CHECK char *sbx_decision_remedy(const struct sbx_decision *decision,
                                         const struct sbx_destination *destination);
