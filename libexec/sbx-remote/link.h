/* One stream between the two machines, as frames. Each side checks all that it gets. */
#pragma once

#include "stage/stage.h"

/* The first line from the target, which comes after whatever its profile prints. */
#define GREETING "sbx-remote "
#define RELEASE SBX_VERSION "/2"

#define CHUNK_BYTES (64 * SBX_KIB)
#define FRAME_MAX_BYTES (64 * SBX_MIB)

enum frame_kind {
	FRAME_FAILED, /* an error document, in place of any other frame */
	FRAME_NOTE,   /* JSON: what is due next in an errand */
	FRAME_PING,

	/* Trees. */
	FRAME_ENTRY, /* a struct entry and a name; at the top, `id` is the part */
	FRAME_NAMES, /* all that the open folder holds, each ending with NUL */
	FRAME_BYTES, /* of the open file, or a link's text */
	FRAME_END,   /* of the open entry, or of the last part */

	/* The tunnel, where `id` is a descriptor's. */
	FRAME_OPEN,   /* a new control connection */
	FRAME_PACKET, /* a struct cargo and a message */
	FRAME_DATA,
	FRAME_TAKEN, /* a count of bytes, which makes room for as many more */
	FRAME_SIZE,  /* a struct winsize */
	FRAME_CLOSE,

	/* A running sandbox. */
	FRAME_TERMS,   /* JSON, to the target */
	FRAME_RECORD,  /* JSON, from it */
	FRAME_LOG,     /* more of the log `id`; with no bytes, that log starts afresh */
	FRAME_STOPPED, /* the trees follow */
};

/* `bytes` is not aligned, and is valid until the link is next read. */
struct frame {
	uint32_t kind, id, length;
	const char *bytes;
};

struct link {
	int in, out;
	int interrupt;    /* ends each wait once it is readable; or -1 */
	int patience_ms;  /* for each wait; -1 where the transport notices a cut */
	const char *peer; /* for messages */
	struct sbx_buffer received, unsent;
	size_t used_bytes; /* of `received` */
	struct sbx_stage transport;
};

#define NO_LINK                                                                                    \
	{                                                                                          \
		.in = -1, .out = -1, .interrupt = -1, .patience_ms = -1                            \
	}
void link_release(struct link *link);

/* dial.c: borrows `target`. Fails with "unreachable" or "not_installed". */
SBX_MUST_CHECK int link_dial(struct link *link, const char *runtime, const char *target,
                             bool may_ask, struct sbx_error *err);

/* These never wait. A link that is cut fails with "unreachable". */
void link_put(struct link *link, enum frame_kind kind, uint32_t id, const void *bytes,
              size_t length);
void link_put_json(struct link *link, enum frame_kind kind, const struct sbx_shape *shape,
                   const void *value);
SBX_MUST_CHECK int link_write(struct link *link, struct sbx_error *err);
SBX_MUST_CHECK int link_read(struct link *link, struct sbx_error *err);
/* Returns 1 with a frame that has been read, 0 if there is none yet, or -1. */
SBX_MUST_CHECK int link_next(struct link *link, struct frame *frame, struct sbx_error *err);
SBX_MUST_CHECK int link_parse_note(const struct link *link, const struct frame *frame,
                                   const struct sbx_shape *shape, void *value,
                                   struct sbx_error *err);

/* These wait. Receiving flushes first. */
SBX_MUST_CHECK int link_flush(struct link *link, struct sbx_error *err);
SBX_MUST_CHECK int link_fill(struct link *link, struct sbx_error *err);
SBX_MUST_CHECK int link_receive(struct link *link, struct frame *frame, struct sbx_error *err);
SBX_MUST_CHECK int link_receive_note(struct link *link, const struct sbx_shape *shape, void *value,
                                     struct sbx_error *err);

/* Sets the error for a peer that has broken the protocol. */
#define link_fail_garbled(link, err)                                                               \
	sbx_fail(err, "bad_reply", "%s sent something that it must not", (link)->peer)
