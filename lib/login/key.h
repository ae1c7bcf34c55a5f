/* A kind of credential, as a pack describes it: where its value is, and where that may go. */
#pragma once

#include "login/grant.h"

/* What "{{region}}" stands for: the first of these that there is. */
struct sbx_key_region {
	bool setting; /* bedrock_region */
	struct sbx_strings from;
	char *otherwise;
};
SBX_SHAPED(sbx_key_region)

struct sbx_key {
	char *llm;       /* the provider's name, for --llm */
	char *chosen_by; /* a variable of the host's with which the user has chosen that provider */
	bool only_chosen; /* "auto" passes over it */
	char *variable;   /* holds the placeholder inside */

	struct sbx_strings from;    /* other variables of the host's that may hold the value */
	char *file, *member;        /* or else a JSON file, and its member */
	struct sbx_strings command; /* or else what prints it */
	/* With an issuer, `from` and `file` lead to a file that gets tokens from it. */
	struct sbx_issuer issuer;
	char *remedy;

	char *api_url, *global_api_url; /* unless it is the harness's; the second in that region */
	char *second_url;               /* that it goes to as well */
	struct sbx_key_region region;
	struct sbx_strings hosts;     /* of a key that is to no model */
	struct sbx_strings env, pass; /* variables that go with it: NAME=VALUE, and the host's */
};
SBX_SHAPED(sbx_key)

struct sbx_keys {
	SBX_LIST(struct sbx_key);
};

/* Each entry must be NAME=VALUE. */
SBX_MUST_CHECK int sbx_env_check(const struct sbx_strings *env, struct sbx_error *err);
SBX_MUST_CHECK int sbx_key_check(const struct sbx_key *key, struct sbx_error *err);

/*
 * The value in the environment or the file, or NULL; with an issuer, the file's path. With a
 * result, *origin says where it was. The caller frees both.
 */
SBX_MUST_CHECK char *sbx_key_find(const struct sbx_key *key, char **origin);

/* A credential's value as it was meant, without the space that editors and shells add, or NULL. */
SBX_MUST_CHECK char *sbx_credential_clean(const char *value);

/* The keys that belong to no harness. */
struct sbx_keyring {
	int64_t version;
	struct sbx_key github;
	struct sbx_keys models;
};
SBX_SHAPED(sbx_keyring)

SBX_MUST_CHECK int sbx_keyring_load(struct sbx_keyring *keyring, struct sbx_error *err);
/* Adds its keys to the models of `providers`, in that order. */
SBX_MUST_CHECK int sbx_keyring_lend(const struct sbx_strings *providers, struct sbx_keys *keys,
                                    struct sbx_error *err);
