#include "base/digest.h"

/* libmd, because merely loading OpenSSL costs more than resolving a whole policy. */
#include <sha2.h>

char *sbx_digest_hex(const void *bytes, size_t length)
{
	return SHA256Data(bytes, length, sbx_alloc(SHA256_DIGEST_STRING_LENGTH));
}
