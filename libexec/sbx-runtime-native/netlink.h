/* Netlink messages that are sent together. */
#pragma once

#include "base/base.h"

#include <libmnl/libmnl.h>

/* A zeroed one is empty. What goes into a batch is fixed, and fits. */
struct batch {
	_Alignas(struct nlmsghdr) char bytes[2 * SBX_KIB];
	struct nlmsghdr *last;
};

/* Starts a message, which becomes `last`, and returns its zeroed header. */
void *batch_add(struct batch *batch, uint16_t type, uint16_t flags, size_t header_bytes);
/* Sets errno if any message fails. */
SBX_MUST_CHECK int batch_send(struct batch *batch, int socket);
