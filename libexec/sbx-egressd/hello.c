#include "hello.h"

#include "base/buffer.h"
#include "base/cursor.h"

#define RECORD_TYPE_MIN 20
#define RECORD_TYPE_MAX 24
#define VERSION_MAJOR 3
#define CLIENT_HELLO 1
#define EXTENSION_SERVER_NAME 0
#define NAME_TYPE_HOST 0

/* A list of several names is refused: the server might pick another than we did. */
static enum hello parse_name(struct sbx_cursor extension, uint16_t port,
                             struct sbx_destination *name)
{
	struct sbx_cursor list = sbx_cursor_sized(&extension, 2);
	uint64_t type = sbx_cursor_number(&list, 1);
	struct sbx_cursor host = sbx_cursor_sized(&list, 2);
	struct sbx_error ignored;

	if (host.overran || list.left || extension.left || type != NAME_TYPE_HOST ||
	    sbx_destination_parse((const char *)host.at, host.left, port, name, &ignored) < 0)
		return HELLO_MALFORMED;
	return HELLO_NAMED;
}

static enum hello parse_body(struct sbx_cursor body, uint16_t port, struct sbx_destination *name)
{
	enum hello found = HELLO_NAMELESS;

	sbx_cursor_take(&body, 2 + 32); /* version, random */
	sbx_cursor_sized(&body, 1);     /* session */
	sbx_cursor_sized(&body, 2);     /* ciphers */
	sbx_cursor_sized(&body, 1);     /* compression */

	struct sbx_cursor extensions = body.left ? sbx_cursor_sized(&body, 2) : body;

	while (extensions.left) {
		uint64_t type = sbx_cursor_number(&extensions, 2);
		struct sbx_cursor extension = sbx_cursor_sized(&extensions, 2);

		if (type == EXTENSION_SERVER_NAME)
			found = found == HELLO_NAMELESS ? parse_name(extension, port, name)
			                                : HELLO_MALFORMED;
	}
	return extensions.overran || body.left ? HELLO_MALFORMED : found;
}

/* A hello may be spread over any number of records. */
static enum hello parse_records(struct sbx_cursor records, uint16_t port,
                                struct sbx_destination *name)
{
	SBX_AUTO(sbx_buffer) joined = { 0 };

	while (records.left) {
		if (sbx_cursor_number(&records, 1) != HELLO_FIRST_BYTE)
			return HELLO_MALFORMED;
		sbx_cursor_take(&records, 2); /* version */

		struct sbx_cursor fragment = sbx_cursor_sized(&records, 2);

		sbx_buffer_add(&joined, fragment.at, fragment.left);

		struct sbx_cursor message = { (const uint8_t *)joined.data, joined.length };
		uint64_t type = sbx_cursor_number(&message, 1);
		struct sbx_cursor body = sbx_cursor_sized(&message, 3);

		if (!body.overran)
			return type == CLIENT_HELLO ? parse_body(body, port, name)
			                            : HELLO_MALFORMED;
	}
	return HELLO_INCOMPLETE;
}

enum hello hello_parse(const void *bytes, size_t length, uint16_t port,
                       struct sbx_destination *name)
{
	const uint8_t *start = bytes;

	if (length > 0 && (start[0] < RECORD_TYPE_MIN || start[0] > RECORD_TYPE_MAX))
		return HELLO_NOT_TLS;
	if (length < 2)
		return HELLO_INCOMPLETE;
	/* Some servers take any version, but on other ports this may be another protocol. */
	if (start[1] != VERSION_MAJOR && port != SBX_HTTPS_PORT)
		return HELLO_NOT_TLS;

	enum hello found = parse_records((struct sbx_cursor){ start, length }, port, name);

	return found == HELLO_INCOMPLETE && length > HELLO_MAX_BYTES ? HELLO_MALFORMED : found;
}
