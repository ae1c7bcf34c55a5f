/* What 'sandbox login' stores: one login for each harness, which all sandboxes share. */
#pragma once

#include "json/stored.h"

/* What an issuer has handed out. The times are 0 if it did not say when the access token ends. */
struct sbx_tokens {
	char *access, *refresh;
	int64_t issued_ms, expires_ms;
};
SBX_SHAPED(sbx_tokens)

/* A file in which the agent keeps what it takes for its login. */
struct sbx_login_file {
	char *path; /* below the home */
	char *text;
};
SBX_SHAPED(sbx_login_file)

struct sbx_login_files {
	SBX_LIST(struct sbx_login_file);
};

struct sbx_login {
	struct sbx_tokens tokens;
	char *client_id, *user_agent; /* as the agent gave them to the issuer */

	/* The rest holds no secret, and stays the same however often the tokens change. */
	char *placeholder; /* of the access token */
	char *reply;       /* the issuer's, with a placeholder for each token */
	struct sbx_login_files files;
};
SBX_SHAPED(sbx_login)

extern const struct sbx_stored sbx_stored_login;

SBX_NEVER_NULL char *sbx_login_path(const char *harness);
/* Returns the lock that whoever renews, replaces or removes a stored login must hold. */
SBX_MUST_CHECK int sbx_logins_lock(struct sbx_error *err);
