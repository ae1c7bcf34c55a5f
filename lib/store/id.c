#include "store/id.h"

struct sbx_id sbx_id_of_bytes(const void *bytes, size_t length)
{
	struct sbx_id id;

	sbx_digest("", bytes, length, id.bytes);
	return id;
}

struct sbx_id sbx_id_of_object(enum sbx_object_type type, const void *bytes, size_t length)
{
	const char *name = type == SBX_OBJECT_TREE  ? "tree"
	                   : type == SBX_OBJECT_TAG ? "tag"
	                                            : "blob";
	struct sbx_id id;
	char head[32];

	snprintf(head, sizeof(head), "%s %zu", name, length);
	sbx_digest(head, bytes, length, id.bytes);
	return id;
}

struct sbx_id_text sbx_id_format(const struct sbx_id *id)
{
	struct sbx_id_text hex;

	sbx_digest_format(id->bytes, hex.text);
	return hex;
}

bool sbx_id_parse(const char *text, struct sbx_id *id)
{
	static const char digits[] = "0123456789abcdef";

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
