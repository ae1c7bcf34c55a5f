/* The flags that are policy, shared by every command that starts or explains a sandbox. */
#pragma once

#include "cli/command.h"
#include "policy/resolve.h"

struct sbx_policy_flags {
	const char *llm, *bedrock_region;
	bool no_mcp, github_write;
	const char *pack, *profile, *workspace;
	const char *runtime, *container_engine, *image, *target;
	const char *cpu, *memory, *processes, *timeout;
	bool copy, safe, no_snapshot, ssh_agent, gpu;
	struct sbx_strings trusted; /* digests */
	struct sbx_strings overlays, unmask, unmask_keys, context, env, credentials, host_ports,
		publish;
};

/* For SBX_OPTION_GROUP. */
extern const struct sbx_option sbx_policy_options[];

/* Adds the flags to a request. Relative paths are taken from the current folder. */
SBX_MUST_CHECK int sbx_policy_request_add_flags(struct sbx_policy_request *request,
                                                const struct sbx_policy_flags *flags,
                                                struct sbx_error *err);
