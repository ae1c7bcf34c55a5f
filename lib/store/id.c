#include "store/id.h"

/* Nettle, because it uses the processor's SHA instructions and costs next to nothing to load. */
#include <nettle/sha2.h>
#include <nettle/version.h>

static const char digits[] = "0123456789abcdef";

static struct sbx_id hash(const char *head, size_t head_length, const void *bytes, size_t length)
{
	struct sha256_ctx context;
	struct sbx_id id;

	sha256_init(&context);
	sha256_update(&context, head_length, (const uint8_t *)head);
	sha256_update(&context, length, length ? bytes : "");
#if NETTLE_VERSION_MAJOR < 4
	sha256_digest(&context, sizeof(id.bytes), id.bytes);
#else
	sha256_digest(&context, id.bytes);
#endif
	return id;
}

struct sbx_id sbx_id_of_bytes(const void *bytes, size_t length)
{
	return hash("", 0, bytes, length);
}

struct sbx_id sbx_id_of_object(enum sbx_object_type type, const void *bytes, size_t length)
{
	const char *name = type == SBX_OBJECT_TREE  ? "tree"
	                   : type == SBX_OBJECT_TAG ? "tag"
	                                            : "blob";
	char head[32];

	return hash(head, snprintf(head, sizeof(head), "%s %zu", name, length) + 1, bytes, length);
}

struct sbx_id_text sbx_id_format(const struct sbx_id *id)
{
	struct sbx_id_text hex = { 0 };

	for (size_t i = 0; i < SBX_ID_BYTES; i++) {
		hex.text[2 * i] = digits[id->bytes[i] >> 4];
		hex.text[2 * i + 1] = digits[id->bytes[i] & 15];
	}
	return hex;
}

bool sbx_id_parse(const char *text, struct sbx_id *id)
{
	if (strspn(text, digits) != 2 * SBX_ID_BYTES || text[2 * SBX_ID_BYTES])
		return false;
	for (size_t i = 0; i < SBX_ID_BYTES; i++)
		id->bytes[i] = (strchr(digits, text[2 * i]) - digits) << 4 |
		               (strchr(digits, text[2 * i + 1]) - digits);
	return true;
}

int sbx_id_compare(const void *a, const void *b)
{
	return memcmp(a, b, SBX_ID_BYTES);
}
