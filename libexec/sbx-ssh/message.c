#include "message.h"

#include "base/cursor.h"

#define REQUEST_IDENTITIES 11
#define SIGN_REQUEST 13
#define FLAGS_BYTES 4

ssize_t message_size(const void *bytes, size_t length)
{
	struct sbx_cursor message = { bytes, length };
	size_t body_bytes = sbx_cursor_number(&message, MESSAGE_LENGTH_BYTES);

	if (message.overran)
		return 0;
	if (body_bytes == 0 || body_bytes > MESSAGE_MAX_BYTES)
		return -1;
	return (ssize_t)(MESSAGE_LENGTH_BYTES + body_bytes);
}

bool message_may_pass(const void *bytes, size_t size)
{
	struct sbx_cursor message = { bytes, size };
	struct sbx_cursor body = sbx_cursor_sized(&message, MESSAGE_LENGTH_BYTES);
	uint64_t type = sbx_cursor_number(&body, 1);

	if (type == SIGN_REQUEST) {
		sbx_cursor_sized(&body, MESSAGE_LENGTH_BYTES); /* the key */
		sbx_cursor_sized(&body, MESSAGE_LENGTH_BYTES); /* the data */
		sbx_cursor_take(&body, FLAGS_BYTES);
	}
	return (type == SIGN_REQUEST || type == REQUEST_IDENTITIES) && !body.overran &&
	       !body.left && !message.left;
}
