/* Opening a link through a runtime, and telling the user why none could be opened. */
#include "link.h"

#include "runtime/runtime.h"

#include <fcntl.h>
#include <sys/socket.h>

#define CHATTER_MAX_BYTES (64 * SBX_KIB)
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNALLED 128 /* and above; ssh has 255 for its own failures */

static int hint_install(const struct link *link, struct sbx_error *err)
{
	return sbx_hint(err,
	                "in the source of sandbox " SBX_VERSION
	                " on %s, run: make install PREFIX=~/.local",
	                link->peer);
}

/* The last line is the one that says why. */
static const char *last_line(struct sbx_buffer *text)
{
	while (text->length && strchr("\r\n", text->data[text->length - 1]))
		text->data[--text->length] = '\0';
	if (!text->length)
		return "the connection closed";

	const char *newline = strrchr(text->data, '\n');

	return newline ? newline + 1 : text->data;
}

static int explain(struct link *link, struct sbx_error *err)
{
	struct sbx_child *transport = &link->transport.child;
	SBX_AUTO(sbx_buffer) said = { 0 };

	if (sbx_buffer_read_all(&said, transport->out, CHATTER_MAX_BYTES, err) < 0)
		return link_fail_garbled(link, err);

	int status = sbx_child_wait(transport);

	if (said.length && sbx_stage_parse_error(said.data, said.length, err) && status == 1) {
		snprintf(err->code, sizeof(err->code), "unreachable");
		return -1;
	}
	if (status == STATUS_NOT_FOUND) {
		sbx_fail(err, "not_installed", "%s has no 'sandbox' in PATH", link->peer);
		return hint_install(link, err);
	}
	if (status > 0 && status < STATUS_SIGNALLED) {
		sbx_fail(err, "not_installed", "sandbox does not start on %s: %s", link->peer,
		         last_line(&said));
		return sbx_hint(err, "it needs sandbox " SBX_VERSION
		                     ", and a ~/.profile that sh can read");
	}
	sbx_fail(err, "unreachable", "cannot reach %s: %s", link->peer, last_line(&said));
	return sbx_hint(err, "see that 'ssh %s%s true' works",
	                strchr(link->peer, ':') ? "ssh://" : "", link->peer);
}

static int await_greeting(struct link *link, struct sbx_error *err)
{
	const struct sbx_buffer *text = &link->received;
	const char *start = NULL, *end = NULL;

	while (!end) {
		if (link_fill(link, err) < 0)
			return explain(link, err);
		if (text->length > CHATTER_MAX_BYTES)
			return link_fail_garbled(link, err);
		start = memmem(text->data, text->length, "\n" GREETING, sizeof(GREETING));
		end = start ? strchr(start += sizeof(GREETING), '\n') : NULL;
	}
	link->used_bytes = end + 1 - text->data;
	if (sbx_after(start, RELEASE "\n"))
		return 0;
	sbx_fail(err, "not_installed", "%s has sandbox %.*s, and this machine has " RELEASE,
	         link->peer, (int)SBX_MIN(end - start, 32), start);
	return hint_install(link, err);
}

int link_dial(struct link *link, const char *runtime, const char *target, bool may_ask,
              struct sbx_error *err)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return sbx_fail_errno(err, "make a socket");

	SBX_AUTO(sbx_fds) theirs = { { ends[1] }, 1 };

	link->in = link->out = ends[0];
	link->peer = target;
	fcntl(link->in, F_SETFL, O_NONBLOCK);
	if (sbx_runtime_stage_start(&link->transport, runtime, &sbx_runtime_connect, &theirs, err) <
	    0)
		return -1;
	sbx_fds_release(&theirs);
	sbx_stage_send(&link->transport, &(struct sbx_dial){ (char *)target, may_ask });
	return await_greeting(link, err);
}
