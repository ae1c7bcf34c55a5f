#include "base/base64.h"

#include <nettle/base64.h>

void sbx_base64url_encode(struct sbx_buffer *out, const void *bytes, size_t length)
{
	SBX_AUTO_FREE char *text =
		sbx_alloc(BASE64_ENCODE_LENGTH(length) + BASE64_ENCODE_FINAL_LENGTH + 1);
	struct base64_encode_ctx context;

	base64url_encode_init(&context);
	base64_encode_final(&context, text + base64_encode_update(&context, text, length, bytes));
	sbx_buffer_add(out, text, strcspn(text, "="));
}

bool sbx_base64_decode(struct sbx_buffer *out, enum sbx_base64_alphabet alphabet, const char *text,
                       size_t length)
{
	size_t size = BASE64_DECODE_LENGTH(length);
	SBX_AUTO_FREE uint8_t *bytes = sbx_alloc(size + 1);
	struct base64_decode_ctx context;

	(alphabet == SBX_BASE64_URL ? base64url_decode_init : base64_decode_init)(&context);
	if (!base64_decode_update(&context, &size, bytes, length, text))
		return false;
	sbx_buffer_add(out, bytes, size);
	return true;
}
