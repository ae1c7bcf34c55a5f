/*
 * sbx-hook - take an agent's hook to sbx-hookd, from inside the sandbox
 * Input:  the kind of hook as an argument, and the agent's payload on stdin.
 * Output: what the daemon says. Failing that, the harness's own denial, before the agent gives up.
 * Trust:  the environment is the agent's, so none of it is read.
 */
#include "base/clock.h"
#include "base/file.h"
#include "base/socket.h"
#include "base/text.h"
#include "wire/hook.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>

#define CHUNK_BYTES (64 * SBX_KIB)
/* What most agents take for a denial. */
#define STATUS_DENIED 2
#define NO_TERMS "sbx-hook: this is no sandbox with hooks\n"

struct terms {
	int64_t deadline_ms;
	struct sbx_hook_reply failure;
};

static bool read_terms(struct terms *terms)
{
	static char text[SBX_HOOK_REPLY_MAX_BYTES];
	SBX_AUTO_FD int file = open(SBX_HOOK_TERMS, O_RDONLY | O_CLOEXEC);
	char *end = read(file, text, sizeof(text) - 1) > 0 ? strchr(text, '\n') : NULL;

	terms->deadline_ms = sbx_clock_ms(CLOCK_MONOTONIC) + strtol(text, NULL, 10);
	return end && sbx_hook_reply_unpack(end + 1, &terms->failure);
}

static bool await(const struct terms *terms, int fd, short events)
{
	int64_t left_ms = terms->deadline_ms - sbx_clock_ms(CLOCK_MONOTONIC);
	struct pollfd slot = { fd, events };

	return left_ms > 0 &&
	       SBX_RETRY(poll(&slot, 1, (int)SBX_MIN(left_ms, SBX_HOOK_STALL_MS))) > 0;
}

static bool send_all(const struct terms *terms, int daemon, const char *bytes, size_t length)
{
	while (length) {
		ssize_t sent = write(daemon, bytes, length);

		if (sent < 0 && (errno != EAGAIN || !await(terms, daemon, POLLOUT)))
			return false;
		bytes += SBX_MAX(sent, 0);
		length -= SBX_MAX(sent, 0);
	}
	return true;
}

/* The end of the stream tells the daemon that it has the whole payload. */
static bool send_request(const struct terms *terms, int daemon, const char *kind,
                         const char *variant)
{
	static char chunk[CHUNK_BYTES];
	ssize_t length = snprintf(chunk, sizeof(chunk), "%.64s %.64s\n", kind, variant);

	while (length > 0) {
		if (!send_all(terms, daemon, chunk, length) || !await(terms, STDIN_FILENO, POLLIN))
			return false;
		length = read(STDIN_FILENO, chunk, sizeof(chunk));
	}
	return length == 0 && shutdown(daemon, SHUT_WR) == 0;
}

static bool receive_reply(const struct terms *terms, int daemon, struct sbx_hook_reply *reply)
{
	static char text[SBX_HOOK_REPLY_MAX_BYTES];
	size_t length = 0;
	ssize_t got;

	do {
		if (!await(terms, daemon, POLLIN) ||
		    (got = read(daemon, text + length, sizeof(text) - 1 - length)) <= 0)
			return false;
		length += got;
	} while (!sbx_hook_reply_unpack(text + strspn(text, SBX_HOOK_PULSE), reply));
	return true;
}

static int leave_with(const struct sbx_hook_reply *reply)
{
	if (sbx_write_all(STDOUT_FILENO, reply->out, strlen(reply->out)) < 0 ||
	    sbx_write_all(STDERR_FILENO, reply->err, strlen(reply->err)) < 0)
		return STATUS_DENIED;
	return (int)reply->status;
}

/* The others come after the fact, and to some agents a failure there means "go on working". */
static bool can_deny(const char *kind)
{
	static const char *const past[] = { "result", "failed", "start", "stop", NULL };

	return sbx_text_index(past, kind) < 0;
}

int main(int argc, char **argv)
{
	const char *kind = argc > 1 ? argv[1] : "";
	struct sbx_hook_reply reply;
	struct terms terms;

	signal(SIGPIPE, SIG_IGN);
	if (!read_terms(&terms))
		return leave_with(&(struct sbx_hook_reply){ "", NO_TERMS, STATUS_DENIED });

	SBX_AUTO_FD int daemon = sbx_stream_connect(SBX_HOOK_SOCKET);

	if (daemon >= 0 && send_request(&terms, daemon, kind, argc > 2 ? argv[2] : "") &&
	    receive_reply(&terms, daemon, &reply))
		return leave_with(&reply);
	return can_deny(kind) ? leave_with(&terms.failure) : SBX_EXIT_OK;
}
