/* From our descriptors to the link. Each of these returns true if there may be more. */
#include "tunnel.h"

/* More than a pipe holds; a process left in the background could write for ever. */
#define DRAIN_MAX_CHUNKS 17

/* The end stays until the other side has passed all on, since the link may be dead already. */
static void reach_end(struct tunnel *tunnel, struct end *end)
{
	link_put(tunnel->link, FRAME_CLOSE, end->id, NULL, 0);
	end->has_ended = true;
	if (!end->unconfirmed.length)
		tunnel_close(tunnel, end);
}

static bool read_stream(struct tunnel *tunnel, struct end *end)
{
	static char chunk[CHUNK_BYTES];
	ssize_t length = read(end->fd, chunk, sizeof(chunk));

	if (length > 0) {
		link_put(tunnel->link, FRAME_DATA, end->id, chunk, length);
		sbx_buffer_add(&end->unconfirmed, chunk, length);
	} else if (length == 0 || errno != EAGAIN) {
		reach_end(tunnel, end);
	}
	return length > 0;
}

bool end_is_read(const struct end *end)
{
	return end->fd >= 0 && end->kind != END_SINK && !end->parked && !end->closing &&
	       !end->has_ended;
}

/* What a process wrote must be there when its exit is told. */
static void drain_streams(struct tunnel *tunnel, const struct end *channel)
{
	SBX_EACH(end, tunnel)
		if ((*end)->parent == channel->id && !(*end)->is_double &&
		    (*end)->kind > END_SOCKET)
			for (int n = 0;
			     n < DRAIN_MAX_CHUNKS && end_is_read(*end) && read_stream(tunnel, *end);
			     n++)
				continue;
}

static void put_packet(struct tunnel *tunnel, struct end *end, const void *bytes, size_t length,
                       struct sbx_fds *fds)
{
	SBX_AUTO(sbx_buffer) packet = { 0 };
	struct cargo cargo;

	cargo_load(tunnel, end, fds, &cargo);
	end->parked = end->kind == END_SOCKET && end->detaches && cargo.count;
	sbx_buffer_add(&packet, &cargo, sizeof(cargo));
	sbx_buffer_add(&packet, bytes, length);
	link_put(tunnel->link, FRAME_PACKET, end->id, packet.data, packet.length);
}

static bool read_socket(struct tunnel *tunnel, struct end *end)
{
	static char bytes[CHUNK_BYTES];
	SBX_AUTO(sbx_fds) fds = { 0 };
	ssize_t length = sbx_socket_receive(end->fd, bytes, sizeof(bytes), &fds);

	if (length < 0 && errno == EAGAIN)
		return false;
	drain_streams(tunnel, end);
	if (length > 0) {
		put_packet(tunnel, end, bytes, length, &fds);
		sbx_buffer_add(&end->unconfirmed, bytes, length);
	} else {
		reach_end(tunnel, end);
	}
	return length > 0;
}

static bool read_control(struct tunnel *tunnel, struct end *end)
{
	SBX_AUTO(sbx_control_message) message = { 0 };
	SBX_AUTO(sbx_buffer) text = { 0 };
	SBX_AUTO(sbx_fds) fds = { 0 };
	struct sbx_error err;
	int received = sbx_control_receive(end->fd, &message, &fds, &err);

	if (received <= 0) {
		if (received == 0 || err.number != EAGAIN)
			tunnel_hang_up(tunnel, end);
		return false;
	}
	tunnel->on_sending(tunnel, end, &message);
	sbx_shape_print(&sbx_control_message_shape, &message, &text);
	put_packet(tunnel, end, text.data, text.length, &fds);
	return true;
}

bool end_read(struct tunnel *tunnel, struct end *end)
{
	if (end->kind == END_CONTROL)
		return read_control(tunnel, end);
	return (end->kind == END_SOCKET ? read_socket : read_stream)(tunnel, end);
}

void tunnel_drain(struct tunnel *tunnel)
{
	for (size_t i = 0; i < tunnel->count; i++) {
		struct end *end = tunnel->items[i];

		end->parked = false;
		while (end_is_read(end) && end_read(tunnel, end))
			continue;
	}
}
