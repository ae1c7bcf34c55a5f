#include "netlink.h"

void *batch_add(struct batch *batch, uint16_t type, uint16_t flags, size_t header_bytes)
{
	batch->last = mnl_nlmsg_put_header(batch->last ? mnl_nlmsg_get_payload_tail(batch->last)
	                                               : batch->bytes);
	batch->last->nlmsg_type = type;
	batch->last->nlmsg_flags = NLM_F_REQUEST | flags;
	return mnl_nlmsg_put_extra_header(batch->last, header_bytes);
}

/* The kernel does the work within send(), and answers only what fails. */
int batch_send(struct batch *batch, int socket)
{
	size_t length = (char *)mnl_nlmsg_get_payload_tail(batch->last) - batch->bytes;

	if (send(socket, batch->bytes, length, 0) < 0)
		return -1;

	ssize_t answer = recv(socket, batch->bytes, sizeof(batch->bytes), MSG_DONTWAIT);

	if (answer < 0)
		return errno == EAGAIN ? 0 : -1;
	return mnl_cb_run(batch->bytes, answer, 0, 0, NULL, NULL) < 0 ? -1 : 0;
}
