/* Starting a sandbox: its policy, its credentials and its supervisor. */
#pragma once

#include "agent.h"
#include "control/supervise.h"

struct launch {
	struct sbx_launch order;
	struct sbx_harness harness; /* zeroed for a plain command */
	struct model model;
	struct sbx_stage resolver, supervisor;
	int connection; /* to the supervisor */
};

#define LAUNCH_INIT { .connection = -1 }

/* Starts the stages early, so that they load while the caller fills in order.request. */
SBX_MUST_CHECK int launch_begin(struct launch *launch, const char *project, struct sbx_error *err);
SBX_MUST_CHECK int launch_load_harness(struct launch *launch, const char *name,
                                       struct sbx_error *err);
/* Resolves the policy, confirms what a limit lowered unless `assume_yes`, and gives the order. */
SBX_MUST_CHECK int launch_commit(struct launch *launch, bool assume_yes, struct sbx_error *err);
/* Waits for a supervisor that is still at work, having told it that we are gone. */
void launch_release(struct launch *launch);
