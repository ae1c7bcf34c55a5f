/* One connection from the sandbox to the agent, a request and its reply at a time. */
#include "base/file.h"
#include "confine/daemon.h"
#include "message.h"
#include "parts.h"

#include <poll.h>

#define SANDBOX 3
#define AGENT 4

static const uint8_t failure[] = { 0, 0, 0, 1, 5 };

/* The size of the whole message that `in` now starts with, or 0 if the connection is over. */
static size_t receive(int from, struct sbx_buffer *in)
{
	/* An agent may wait for a touch or a passphrase, long after the client has given up. */
	struct pollfd ends[] = { { from, POLLIN }, { SANDBOX } };
	ssize_t size;

	while ((size = message_size(in->data, in->length)) == 0 || size > (ssize_t)in->length)
		if (SBX_RETRY(poll(ends, SBX_COUNT(ends), -1)) < 0 || !ends[0].revents ||
		    sbx_buffer_read(in, from) <= 0)
			return 0;
	return size < 0 ? 0 : size;
}

static bool answer(const char *request, size_t size)
{
	SBX_AUTO(sbx_buffer) reply = { 0 };

	if (!message_may_pass(request, size))
		return sbx_write_all(SANDBOX, failure, sizeof(failure)) == 0;
	return sbx_write_all(AGENT, request, size) == 0 && (size = receive(AGENT, &reply)) &&
	       sbx_write_all(SANDBOX, reply.data, size) == 0;
}

int relay(SBX_UNUSED const void *request, SBX_UNUSED void *reply, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) in = { 0 };

	if (fcntl(SANDBOX, F_SETFL, 0) < 0 || fcntl(AGENT, F_SETFL, 0) < 0)
		return sbx_fail(err, "usage",
		                "sbx-ssh relay needs descriptors 3 and 4; see its manual");
	if (sbx_confine_daemon(&(struct sbx_daemon_rights){ 0 }, err) < 0)
		return -1;
	for (size_t size; (size = receive(SANDBOX, &in)) && answer(in.data, size);)
		sbx_buffer_consume(&in, size);
	return 0;
}
