/* A credential whose value expires, and sbx-tokend, which keeps it fresh for sbx-egressd. */
#pragma once

#include "stage/stage.h"

enum sbx_grant_kind {
	SBX_GRANT_NONE,
	SBX_GRANT_LOGIN,     /* `file` is a stored login */
	SBX_GRANT_NEW_LOGIN, /* the agent is about to log in, and `file` gets the result */
	SBX_GRANT_KEY_FILE,  /* `file` holds application default credentials */
};

/* An OAuth 2 token endpoint. */
struct sbx_issuer {
	char *token_url;
	char *scope;                  /* what a service account asks for */
	bool takes_json;              /* rather than a form */
	struct sbx_strings forbidden; /* words in the paths that mint or revoke credentials */
};
SBX_SHAPED(sbx_issuer)

struct sbx_grant {
	enum sbx_grant_kind kind;
	char *credential; /* the name of the one whose value this gives */
	char *file;
	struct sbx_issuer issuer;
	char *remedy; /* the command that gets a new one */
};
SBX_SHAPED(sbx_grant)

enum sbx_token_verb {
	SBX_TOKEN_CURRENT,  /* renews it if it is about to expire */
	SBX_TOKEN_RENEW,    /* the agent has found it wanting */
	SBX_TOKEN_EXCHANGE, /* a code for the first tokens, once, and only for a new login */
};

struct sbx_token_request {
	enum sbx_token_verb verb;
	char *body, *content_type, *user_agent, *client_id; /* of the agent's exchange */
};
SBX_SHAPED(sbx_token_request)

struct sbx_token {
	char *value;
	char *placeholder, *reply; /* of a login */
};
SBX_SHAPED(sbx_token)

/*
 * The first line on its stdin is an sbx_grant. It answers each further one, an sbx_token_request,
 * with an sbx_token or an error document.
 */
extern const struct sbx_call sbx_token_serve;
