/* Choosing the credential to a harness's model, and the hosts that it belongs to. */
#pragma once

#include "harness/harness.h"

#define SBX_LLM_AUTO "auto"
#define SBX_LLM_NONE "none"

/* A zeroed one leaves the choice to us. */
struct sbx_model_wish {
	const char *llm, *region;
	struct sbx_strings supplied; /* variables whose values the caller has a source for */
	struct sbx_strings bound;    /* variables that the user has bound to hosts */
	const char *new_login;       /* the file for a login that is about to be made */
};

void sbx_model_wish_release(struct sbx_model_wish *wish);

/* Where the agent's model is, and the credential to it if the user has one. */
struct sbx_model {
	char *api_url;
	char *variable;           /* NULL without a credential, like the rest */
	char *llm;                /* its provider, if that has a name */
	char *origin;             /* where it was found, and who is billed */
	char *host, *second_host; /* "name:port"; the second may be NULL */
	char *key;                /* NULL if it is supplied, or has a grant */
	struct sbx_grant grant;
	struct sbx_strings environment;
};

/* Fails with "no_credential" if the wish names a provider, and there is nothing for it. */
SBX_MUST_CHECK int sbx_model_choose(const struct sbx_harness *harness,
                                    const struct sbx_model_wish *wish, struct sbx_model *model,
                                    struct sbx_error *err);
/* The same without a wish. */
SBX_MUST_CHECK int sbx_model_find(const struct sbx_harness *harness, struct sbx_model *model,
                                  struct sbx_error *err);
void sbx_model_release(struct sbx_model *model);

/* Adds the values of llm that the harness can act on. */
void sbx_model_providers(const struct sbx_harness *harness, struct sbx_strings *names);
