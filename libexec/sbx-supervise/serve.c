/* The life of a running sandbox: sessions come and go. It sleeps unless something happens. */
#include "supervisor.h"

#include "base/clock.h"
#include "init/client.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <sys/socket.h>

/* The record is flushed this long after the start, so that the flush is not part of it. */
#define FLUSH_DELAY_MS 200

enum slot { SLOT_SIGNALS, SLOT_INIT, SLOT_DOOR, SLOT_EGRESS, SLOT_CLIENTS = SLOT_EGRESS + EGRESS_POLL_COUNT };

enum outcome { CARRY_ON, DROP_CLIENT, STOP };

static bool has_sessions(const struct supervisor *self)
{
	SBX_EACH(client, &self->clients)
		if (client->joined)
			return true;
	return false;
}

static enum outcome on_leave(struct supervisor *self, struct client *client)
{
	struct sbx_error err;

	client->joined = false;
	if (!has_sessions(self))
		return STOP;
	return sbx_control_say(client->connection, SBX_CONTROL_LEFT, &err) < 0 ? DROP_CLIENT : CARRY_ON;
}

static enum outcome on_join(struct supervisor *self, struct client *client)
{
	struct sbx_control_message reply = { SBX_CONTROL_JOINED, self->session };
	SBX_AUTO(sbx_fds) channel = { .count = 1 };
	struct sbx_error err;

	client->joined = true;
	reply.session.log_offset_bytes = self->log.size_bytes;
	channel.items[0] = sbx_init_open_channel(self->init, &err);
	if (channel.items[0] < 0 || sbx_control_send(client->connection, &reply, &channel, &err) < 0)
		return DROP_CLIENT;
	return CARRY_ON;
}

static enum outcome serve_client(struct supervisor *self, struct client *client)
{
	SBX_AUTO(sbx_control_message) message = { 0 };
	SBX_AUTO(sbx_fds) fds = { 0 };
	struct sbx_error err;

	if (sbx_control_receive(client->connection, &message, &fds, &err) <= 0)
		return DROP_CLIENT;
	switch (message.verb) {
	case SBX_CONTROL_JOIN:
		return on_join(self, client);
	case SBX_CONTROL_LEAVE:
		return on_leave(self, client);
	case SBX_CONTROL_STOP:
		return STOP;
	default:
		return DROP_CLIENT;
	}
}

/* Returns false when the sandbox should stop. */
static bool serve_clients(struct supervisor *self, const struct pollfd *slots)
{
	for (size_t i = self->clients.count; i-- > 0;) {
		struct client *client = &self->clients.items[i];
		enum outcome outcome = slots[i].revents ? serve_client(self, client) : CARRY_ON;

		if (outcome == STOP)
			return false;
		if (outcome == DROP_CLIENT) {
			sbx_close(&client->connection);
			*client = self->clients.items[--self->clients.count];
			if (!has_sessions(self))
				return false;
		}
	}
	return true;
}

static void admit(struct supervisor *self)
{
	int connection = accept4(self->door, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

	if (connection >= 0)
		SBX_PUSH(&self->clients)->connection = connection;
}

/* Waits for one round of events. Returns 1, 0 when the sandbox should stop, or -1. */
static int serve_once(struct supervisor *self, int signals, int timeout_ms, struct sbx_error *err)
{
	size_t count = SLOT_CLIENTS + self->clients.count;
	SBX_AUTO_FREE struct pollfd *slots = sbx_resize(NULL, count, sizeof(*slots));

	slots[SLOT_SIGNALS] = (struct pollfd){ signals, POLLIN };
	slots[SLOT_INIT] = (struct pollfd){ self->init_pidfd, POLLIN };
	slots[SLOT_DOOR] = (struct pollfd){ self->door, POLLIN };
	egress_watch(&self->egress, slots + SLOT_EGRESS);
	for (size_t i = 0; i < self->clients.count; i++)
		slots[SLOT_CLIENTS + i] = (struct pollfd){ self->clients.items[i].connection, POLLIN };
	if (SBX_RETRY(poll(slots, count, timeout_ms)) < 0)
		return sbx_fail_errno(err, "wait for events");
	if (slots[SLOT_SIGNALS].revents)
		return sbx_fail(err, "interrupted", "its supervisor was told to end");
	if (slots[SLOT_INIT].revents)
		return sbx_fail(err, "stage_failed", "its first process was killed");
	egress_handle(self, slots + SLOT_EGRESS);
	if (!serve_clients(self, slots + SLOT_CLIENTS))
		return 0;
	if (slots[SLOT_DOOR].revents)
		admit(self);
	return 1;
}

static int catch_signals(void)
{
	sigset_t ending;

	sigemptyset(&ending);
	sigaddset(&ending, SIGTERM);
	sigaddset(&ending, SIGINT);
	sigaddset(&ending, SIGHUP);
	sigprocmask(SIG_BLOCK, &ending, NULL);
	return signalfd(-1, &ending, SFD_CLOEXEC);
}

int serve_sandbox(struct supervisor *self, struct sbx_error *err)
{
	int64_t flush_at_ms = sbx_clock_ms(CLOCK_MONOTONIC) + FLUSH_DELAY_MS, wait_ms;
	SBX_AUTO_FD int signals = catch_signals();
	int result = 1;

	if (signals < 0)
		return sbx_fail_errno(err, "catch signals");
	while (result > 0 && (wait_ms = flush_at_ms - sbx_clock_ms(CLOCK_MONOTONIC)) > 0)
		result = serve_once(self, signals, (int)wait_ms, err);
	if (result > 0 && sbx_record_save(self->record, SBX_DURABLE, err) < 0)
		return -1;
	while (result > 0)
		result = serve_once(self, signals, -1, err);
	return result;
}
