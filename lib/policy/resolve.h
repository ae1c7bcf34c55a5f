/* sbx-policy-resolve: every layer of policy in, one effective policy out. */
#pragma once

#include "cli/command.h"
#include "policy/policy.h"
#include "stage/stage.h"

/* The flags that are policy, shared by every command that starts or explains a sandbox. */
struct sbx_policy_flags {
	const char *pack, *profile;
	bool safe, no_snapshot;
	struct sbx_strings overlays, unmask, context, env, credentials;
};

/* For SBX_OPTION_GROUP. */
extern const struct sbx_option sbx_policy_options[];

/* A sandbox's record stores this, so that its policy can be resolved again. */
struct sbx_policy_request {
	char *project; /* absolute and resolved */
	char *harness; /* NULL for a plain command */
};
SBX_SHAPED(sbx_policy_request)

/* Adds the flags to a request. Relative paths are taken from the current folder. */
SBX_MUST_CHECK int sbx_policy_request_add_flags(struct sbx_policy_request *request,
                                                const struct sbx_policy_flags *flags,
                                                struct sbx_error *err);

struct sbx_resolution {
	struct sbx_policy policy;
	struct sbx_strings lowered; /* a sentence for each flag that a limit lowered; to confirm */
	struct sbx_strings notices; /* other sentences that the user should see before a run */
};
SBX_SHAPED(sbx_resolution)

extern const struct sbx_call sbx_policy_resolve; /* sbx_policy_request -> sbx_resolution */
