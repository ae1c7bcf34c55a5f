/* Speaking to an OAuth 2 token endpoint (RFC 6749). */
#pragma once

#include "login/grant.h"
#include "login/login.h"

struct issuer_request {
	const char *content_type, *body;
	const char *user_agent; /* or NULL */
};

/*
 * Sets *reply, which the caller releases, to what a successful request gets. Fails with
 * "logged_out" if the issuer refuses the grant, and otherwise with "unreachable".
 */
SBX_MUST_CHECK int issuer_post(const struct sbx_issuer *issuer,
                               const struct issuer_request *request, jv *reply,
                               struct sbx_error *err);

struct parameter {
	const char *name, *value; /* left out if the value is NULL */
};

/* Posts `parameters`, which end with a nameless one, and updates *tokens from the reply. */
SBX_MUST_CHECK int issuer_ask(const struct sbx_issuer *issuer, const struct parameter *parameters,
                              const char *user_agent, struct sbx_tokens *tokens,
                              struct sbx_error *err);

/* The refresh token stays, unless the reply has a new one. */
SBX_MUST_CHECK int issuer_read_tokens(jv reply, struct sbx_tokens *tokens, struct sbx_error *err);
