/* Standing in for a process in the sandbox: its streams, its signals and its terminal. */
#pragma once

#include "init/client.h"

/* True if stdin and stdout are a terminal, and it is ours to use. */
bool relay_has_terminal(void);

struct relay_request {
	struct sbx_process process; /* with `terminal` chosen; the relay fills in the details */
	bool no_input;
};

/* Spawns the process on `channel` and relays until it exits. Returns its status, or -1. */
SBX_MUST_CHECK int relay_process(int channel, const struct relay_request *request, struct sbx_error *err);
