/* SHA-256. */
#pragma once

#include "base/base.h"

#define SBX_DIGEST_BYTES ((size_t)32)

/* Of the text `head`, with its NUL unless it is empty, and then the bytes: how git names objects.
 */
void sbx_digest(const char *head, const void *bytes, size_t length,
                uint8_t digest[SBX_DIGEST_BYTES]);
/* Writes lowercase hex and a NUL. */
void sbx_digest_format(const uint8_t digest[SBX_DIGEST_BYTES], char hex[2 * SBX_DIGEST_BYTES + 1]);

/* The digest of the bytes, in lowercase hex. The caller frees it. */
SBX_NEVER_NULL char *sbx_digest_hex(const void *bytes, size_t length);
