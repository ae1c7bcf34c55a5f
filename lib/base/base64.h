#pragma once

#include "base/buffer.h"

/* Appends the URL-safe form without padding, as tokens have it. */
void sbx_base64url_encode(struct sbx_buffer *out, const void *bytes, size_t length);

enum sbx_base64_alphabet {
	SBX_BASE64_STANDARD,
	SBX_BASE64_URL
};

/* Appends the bytes. Space and padding may be there or not. False for any other character. */
SBX_MUST_CHECK bool sbx_base64_decode(struct sbx_buffer *out, enum sbx_base64_alphabet alphabet,
                                      const char *text, size_t length);
