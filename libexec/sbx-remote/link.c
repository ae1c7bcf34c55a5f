#include "link.h"

#include <poll.h>

/* Every machine that we run on is little-endian. */
#define HEAD_BYTES (3 * sizeof(uint32_t))

void link_release(struct link *link)
{
	if (link->out != link->in)
		sbx_close(&link->out);
	sbx_close(&link->in);
	sbx_buffer_release(&link->received);
	sbx_buffer_release(&link->unsent);
	sbx_stage_release(&link->transport);
	*link = (struct link)NO_LINK;
}

static int fail_cut(const struct link *link, struct sbx_error *err)
{
	sbx_fail(err, "unreachable", "the connection to %s was lost", link->peer);
	return sbx_hint(err, "no work is lost; try again once it can be reached");
}

void link_put(struct link *link, enum frame_kind kind, uint32_t id, const void *bytes,
              size_t length)
{
	sbx_buffer_add(&link->unsent, (uint32_t[]){ kind, id, length }, HEAD_BYTES);
	if (length)
		sbx_buffer_add(&link->unsent, bytes, length);
}

void link_put_json(struct link *link, enum frame_kind kind, const struct sbx_shape *shape,
                   const void *value)
{
	SBX_AUTO(sbx_buffer) text = { 0 };

	sbx_shape_print(shape, value, &text);
	link_put(link, kind, 0, text.data, text.length);
}

int link_write(struct link *link, struct sbx_error *err)
{
	struct sbx_buffer *unsent = &link->unsent;
	ssize_t written = unsent->length ? write(link->out, unsent->data, unsent->length) : 0;

	if (written > 0)
		sbx_buffer_consume(unsent, written);
	return written < 0 && errno != EAGAIN ? fail_cut(link, err) : 0;
}

int link_read(struct link *link, struct sbx_error *err)
{
	if (link->used_bytes)
		sbx_buffer_consume(&link->received, link->used_bytes);
	link->used_bytes = 0;

	ssize_t length = sbx_buffer_read(&link->received, link->in);

	return length == 0 || (length < 0 && errno != EAGAIN) ? fail_cut(link, err) : 0;
}

/* The code is always ours, since callers act on codes. */
static int take_failure(const struct link *link, const struct frame *frame, struct sbx_error *err)
{
	if (!sbx_stage_parse_error(frame->bytes, frame->length, err))
		return link_fail_garbled(link, err);
	snprintf(err->code, sizeof(err->code), "remote");
	err->number = 0;
	return sbx_prefix(err, "%s", link->peer);
}

int link_next(struct link *link, struct frame *frame, struct sbx_error *err)
{
	size_t available = link->received.length - link->used_bytes;
	uint32_t head[3];

	if (available < HEAD_BYTES)
		return 0;

	const char *start = link->received.data + link->used_bytes;

	memcpy(head, start, HEAD_BYTES);
	*frame = (struct frame){ head[0], head[1], head[2], start + HEAD_BYTES };
	if (frame->length > FRAME_MAX_BYTES)
		return link_fail_garbled(link, err);
	if (available < HEAD_BYTES + frame->length)
		return 0;
	link->used_bytes += HEAD_BYTES + frame->length;
	return frame->kind == FRAME_FAILED ? take_failure(link, frame, err) : 1;
}

static int await(const struct link *link, int fd, short events, struct sbx_error *err)
{
	struct pollfd slots[] = { { fd, events }, { link->interrupt, POLLIN } };

	SBX_RETRY(poll(slots, SBX_COUNT(slots), link->patience_ms));
	return slots[0].revents ? 0 : fail_cut(link, err);
}

/* A peer that gives up says why before it hangs up. */
static int fail_to_write(struct link *link, struct sbx_error *err)
{
	struct frame frame;

	while (link_next(link, &frame, err) > 0)
		continue;
	if (sbx_equal(err->code, "unreachable") && link_read(link, err) == 0)
		while (link_next(link, &frame, err) > 0)
			continue;
	return -1;
}

int link_flush(struct link *link, struct sbx_error *err)
{
	for (;;) {
		if (link_write(link, err) < 0)
			return fail_to_write(link, err);
		if (!link->unsent.length)
			return 0;
		if (await(link, link->out, POLLOUT, err) < 0)
			return -1;
	}
}

int link_fill(struct link *link, struct sbx_error *err)
{
	return await(link, link->in, POLLIN, err) < 0 ? -1 : link_read(link, err);
}

int link_receive(struct link *link, struct frame *frame, struct sbx_error *err)
{
	int found = link_flush(link, err);

	while (found == 0 && (found = link_next(link, frame, err)) == 0)
		found = link_fill(link, err);
	return found < 0 ? -1 : 0;
}

int link_parse_note(const struct link *link, const struct frame *frame,
                    const struct sbx_shape *shape, void *value, struct sbx_error *err)
{
	if (frame->kind != FRAME_NOTE ||
	    sbx_shape_parse(shape, frame->bytes, frame->length, value, err) < 0)
		return link_fail_garbled(link, err);
	return 0;
}

int link_receive_note(struct link *link, const struct sbx_shape *shape, void *value,
                      struct sbx_error *err)
{
	struct frame frame;

	return link_receive(link, &frame, err) < 0
	               ? -1
	               : link_parse_note(link, &frame, shape, value, err);
}
