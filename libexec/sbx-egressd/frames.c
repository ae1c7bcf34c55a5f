#include "frames.h"

#include "base/cursor.h"

#define FINAL 0x80
#define EXTENSION_BITS 0x70
#define OPCODE 0x0f
#define CONTROL 0x08
#define CONTINUATION 0
#define MASKED 0x80
#define SHORT_MAX_BYTES 125
#define LENGTH_IN_2 126
#define LENGTH_IN_8 127
/* A longer frame goes on in fragments. */
#define FRAGMENT_BYTES (256 * SBX_KIB)

enum progress {
	PROGRESS_REFUSED,
	PROGRESS_NEEDS_MORE,
	PROGRESS_MADE
};

static void add_frame(struct sbx_buffer *out, uint8_t first, const void *payload, size_t length)
{
	int width = length <= SHORT_MAX_BYTES ? 0 : length <= UINT16_MAX ? 2 : 8;
	uint8_t header[10] = { first, width == 0   ? length
		                      : width == 2 ? LENGTH_IN_2
		                                   : LENGTH_IN_8 };

	for (int i = 0; i < width; i++)
		header[2 + i] = (uint64_t)length >> 8 * (width - 1 - i);
	sbx_buffer_add(out, header, 2 + width);
	sbx_buffer_add(out, payload, length);
}

static enum progress pass_data(struct frames *frames, const struct secrets *secrets,
                               struct sbx_cursor *in, struct sbx_buffer *out)
{
	struct sbx_buffer *waits = &frames->waits;
	struct sbx_cursor data = sbx_cursor_take(in, SBX_MIN(frames->left_bytes, FRAGMENT_BYTES));

	if (data.overran)
		return PROGRESS_NEEDS_MORE;
	frames->left_bytes -= data.left;
	sbx_buffer_add(waits, data.at, data.left);

	bool last = frames->ends_message && frames->left_bytes == 0;
	size_t clear = secrets_scrub(secrets, waits->data, waits->length,
	                             last ? SCRUB_LAST : SCRUB_MORE_FOLLOWS);

	add_frame(out, frames->opcode | (last ? FINAL : 0), waits->data, clear);
	sbx_buffer_consume(waits, clear);
	frames->opcode = CONTINUATION;
	return PROGRESS_MADE;
}

static enum progress pass_control(uint8_t first, struct sbx_cursor payload,
                                  const struct secrets *secrets, struct sbx_buffer *out)
{
	if (payload.overran)
		return PROGRESS_NEEDS_MORE;
	add_frame(out, first, payload.at, payload.left);
	secrets_scrub(secrets, out->data + out->length - payload.left, payload.left, SCRUB_LAST);
	return PROGRESS_MADE;
}

static enum progress pass_frame(struct frames *frames, const struct secrets *secrets,
                                struct sbx_cursor *in, struct sbx_buffer *out)
{
	uint8_t first = sbx_cursor_number(in, 1);
	uint64_t length = sbx_cursor_number(in, 1);

	if ((first & EXTENSION_BITS) || (length & MASKED) ||
	    ((first & CONTROL) && length > SHORT_MAX_BYTES))
		return PROGRESS_REFUSED;
	if (first & CONTROL)
		return pass_control(first, sbx_cursor_take(in, length), secrets, out);
	if (length > SHORT_MAX_BYTES)
		length = sbx_cursor_number(in, length == LENGTH_IN_2 ? 2 : 8);
	if (in->overran || in->left < SBX_MIN(length, FRAGMENT_BYTES))
		return PROGRESS_NEEDS_MORE;
	frames->left_bytes = length;
	frames->ends_message = first & FINAL;
	frames->opcode = first & OPCODE;
	return pass_data(frames, secrets, in, out);
}

bool frames_scrub(struct frames *frames, const struct secrets *secrets, struct sbx_buffer *in,
                  struct sbx_buffer *out)
{
	struct sbx_cursor rest = { (const uint8_t *)in->data, in->length };
	enum progress progress;
	size_t used;

	do {
		used = in->length - rest.left;
		progress = frames->left_bytes ? pass_data(frames, secrets, &rest, out)
		                              : pass_frame(frames, secrets, &rest, out);
	} while (progress == PROGRESS_MADE);
	sbx_buffer_consume(in, used);
	return progress != PROGRESS_REFUSED;
}

void frames_release(struct frames *frames)
{
	sbx_buffer_release(&frames->waits);
}
