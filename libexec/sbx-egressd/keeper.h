/* Our line to sbx-tokend. Any thread may use it. */
#pragma once

#include "login/grant.h"

/* Starts it if there is a grant. That is no longer possible once we are confined. */
SBX_MUST_CHECK int keeper_start(const struct sbx_grant *grant, struct sbx_error *err);
bool keeper_is_running(void);

SBX_MUST_CHECK int keeper_ask(const struct sbx_token_request *request, struct sbx_token *token,
                              struct sbx_error *err);

/* What its answers have left behind. */
enum keepsake {
	KEEPSAKE_PLACEHOLDER, /* the last that the agent was handed */
	KEEPSAKE_VALUE,
	KEEPSAKE_PREVIOUS_VALUE,
	KEEPSAKE_COUNT
};

/* A copy that the caller frees, or NULL. It never waits for a renewal. */
SBX_MUST_CHECK char *keeper_recall(enum keepsake which);
