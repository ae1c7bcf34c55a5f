#pragma once

#include "base/base.h"

/* SHA-256 in lowercase hex, for small inputs. The caller frees it. */
SBX_NEVER_NULL char *sbx_digest_hex(const void *bytes, size_t length);
