#include "base/digest.h"

/* Nettle uses the processor's SHA instructions and, unlike OpenSSL, costs little to load. */
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <nettle/version.h>

void sbx_digest(const char *head, const void *bytes, size_t length,
                uint8_t digest[SBX_DIGEST_BYTES])
{
	struct sha256_ctx context;

	sha256_init(&context);
	sha256_update(&context, *head ? strlen(head) + 1 : 0, (const uint8_t *)head);
	sha256_update(&context, length, length ? bytes : "");
#if NETTLE_VERSION_MAJOR < 4
	sha256_digest(&context, SBX_DIGEST_BYTES, digest);
#else
	sha256_digest(&context, digest);
#endif
}

void sbx_digest_format(const uint8_t digest[SBX_DIGEST_BYTES], char hex[2 * SBX_DIGEST_BYTES + 1])
{
	base16_encode_update(hex, SBX_DIGEST_BYTES, digest);
	hex[2 * SBX_DIGEST_BYTES] = '\0';
}

char *sbx_digest_hex(const void *bytes, size_t length)
{
	char *hex = sbx_alloc(2 * SBX_DIGEST_BYTES + 1);
	uint8_t digest[SBX_DIGEST_BYTES];

	sbx_digest("", bytes, length, digest);
	sbx_digest_format(digest, hex);
	return hex;
}
