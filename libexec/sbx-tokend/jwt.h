/* JSON Web Tokens (RFC 7519): a header, claims and a signature, of which only the last is secret.
 */
#pragma once

#include "json/json.h"

/* Invalid if `token` is no JWT. The caller releases the result. */
SBX_MUST_CHECK jv jwt_claims(const char *token);
/* Appends `claims`, which it borrows, as a part of a token. */
void jwt_add_claims(struct sbx_buffer *token, jv claims);
/* Signs with an RSA key in PEM. The caller frees the token. */
SBX_MUST_CHECK char *jwt_sign(jv claims, const char *private_key, struct sbx_error *err);
