/* Telling a secret by its content. */
#pragma once

#include "base/base.h"

/* A larger file is not searched. */
#define SBX_TOKEN_FILE_MAX_BYTES (256 * SBX_KIB)

/* True if the text, which a NUL follows, holds a private key or a well-known kind of token. */
bool sbx_text_has_token(const char *text, size_t length);
