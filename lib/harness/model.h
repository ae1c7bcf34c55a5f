/* Finding the user's key to a harness's model, and the host that it belongs to. */
#pragma once

#include "harness/harness.h"

/* Where the agent's model is, and the key to it if the user has one. */
struct sbx_model {
	char *api_url;
	char *host;     /* "name:port" */
	char *variable; /* NULL without a key */
	char *key;
	char *origin; /* where the key was found */
};

SBX_MUST_CHECK int sbx_model_find(const struct sbx_harness *harness, struct sbx_model *model,
                                  struct sbx_error *err);
void sbx_model_release(struct sbx_model *model);

/* A credential's value as it was meant, without the space that editors and shells add, or NULL. */
SBX_MUST_CHECK char *sbx_credential_clean(const char *value);
