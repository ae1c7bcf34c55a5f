/* Application default credentials: a user's refresh token, or a service account's key. */
#pragma once

#include "issuer.h"

SBX_MUST_CHECK int key_file_renew(const struct sbx_grant *grant, struct sbx_tokens *tokens,
                                  struct sbx_error *err);
