/* The hooks that are connected. Closing a connection without a reply denies its call. */
#include "hookd.h"

#include "base/clock.h"
#include "base/file.h"

#include <malloc.h>
#include <poll.h>
#include <sys/socket.h>

#define MAX_CLIENTS 256
#define REQUEST_MAX_BYTES (SBX_HOOK_PAYLOAD_MAX_BYTES + SBX_KIB)
#define UNREAD_MAX_BYTES (2 * REQUEST_MAX_BYTES)
#define HEARD_MAX_BYTES (4 * SBX_HOOK_PAYLOAD_MAX_BYTES)
#define TRIM_AFTER_BYTES SBX_MIB
/* A checkpoint that takes longer is no reason to keep the agent waiting. */
#define CHECKPOINT_MS 30000

struct client {
	int connection;
	int64_t ticket, arrived_ms;
	struct sbx_buffer request;
	size_t heard_bytes;
	bool reported;
	struct hearing hearing;
};

struct server {
	struct judge *judge;
	struct client clients[MAX_CLIENTS]; /* oldest first */
	size_t count;
	size_t untrimmed_bytes;
	int64_t pulsed_ms;
	bool retired;
};

static void drop(struct server *server, struct client *client)
{
	server->untrimmed_bytes += client->heard_bytes;
	close(client->connection);
	free(client->request.data);
	hearing_release(&client->hearing);
	server->count--;
	memmove(client, client + 1, (server->clients + server->count - client) * sizeof(*client));
}

/* Nothing may pass that is not on record. */
static void report(const struct sbx_hook_report *what)
{
	struct sbx_error ignored;

	if (sbx_shape_write(&sbx_hook_report_shape, what, STDOUT_FILENO, &ignored) < 0)
		_exit(SBX_EXIT_ERROR);
}

static void withdraw(const struct client *client)
{
	report(&(struct sbx_hook_report){ .withdrawn = true, .mark.ticket = client->ticket });
}

static int answer(struct server *server, struct client *client, const struct sbx_hook_order *order,
                  struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) reply = { 0 };

	if (judge_reply(server->judge, &client->hearing, order, &reply, err) < 0)
		return -1;
	send(client->connection, reply.data, reply.length, MSG_DONTWAIT | MSG_NOSIGNAL);
	drop(server, client);
	return 0;
}

static int hear(struct server *server, struct client *client, struct sbx_error *err)
{
	int heard = judge_hear(server->judge, &client->request, &client->hearing);

	sbx_buffer_release(&client->request);
	if (heard == 0)
		return answer(server, client, NULL, err);
	if (heard < 0) {
		drop(server, client);
		return 0;
	}
	client->hearing.report.mark.ticket = client->ticket;
	client->reported = true;
	report(&client->hearing.report);
	return 0;
}

static size_t unread_bytes(const struct server *server)
{
	size_t bytes = 0;

	for (size_t i = 0; i < server->count; i++)
		bytes += server->clients[i].request.length;
	return bytes;
}

static int attend(struct server *server, struct client *client, struct sbx_error *err)
{
	ssize_t got = client->reported ? -1 : sbx_buffer_read(&client->request, client->connection);

	if (client->reported)
		withdraw(client);
	/* Reading on past the limit lets us tell the hook why it fails, if the payload ends soon.
	 */
	client->heard_bytes += SBX_MAX(got, 0);
	client->request.length = SBX_MIN(client->request.length, REQUEST_MAX_BYTES);
	if (got == 0)
		return hear(server, client, err);
	if (got < 0 || client->heard_bytes > HEARD_MAX_BYTES ||
	    unread_bytes(server) > UNREAD_MAX_BYTES)
		drop(server, client);
	return 0;
}

/* Connections that say nothing must not keep a real hook out, so the oldest of them makes room. */
static void admit(struct server *server, int64_t ticket, int connection)
{
	for (size_t i = 0; i < MAX_CLIENTS && server->count == MAX_CLIENTS; i++)
		if (!server->clients[i].reported)
			drop(server, &server->clients[i]);
	if (server->count == MAX_CLIENTS)
		close(connection);
	else
		server->clients[server->count++] =
			(struct client){ connection, ticket, sbx_clock_ms(CLOCK_MONOTONIC) };
}

/* Returns 1, 0 once the supervisor has gone, or -1. */
static int obey(struct server *server, struct sbx_error *err)
{
	struct sbx_hook_order order = { 0 };
	SBX_AUTO(sbx_fds) fds = { 0 };
	ssize_t length = sbx_socket_receive(ORDERS, &order, sizeof(order), &fds);

	if (length <= 0)
		return length < 0 && errno != ECONNRESET ? sbx_fail_errno(err, "take an order") : 0;
	server->retired |= order.kind == SBX_ORDER_RETIRE;
	if (order.kind == SBX_ORDER_SERVE && fds.count)
		admit(server, order.ticket, sbx_take_fd(&fds.items[0]));
	for (size_t i = 0; i < server->count && order.kind == SBX_ORDER_ANSWER; i++)
		if (server->clients[i].ticket == order.ticket)
			return answer(server, &server->clients[i], &order, err) < 0 ? -1 : 1;
	return 1;
}

static bool is_overdue(const struct server *server, const struct client *client, int64_t now_ms)
{
	int64_t limit_ms = sbx_hook_ask_limit_ms(&server->judge->config->hooks);

	if (client->reported && client->hearing.report.verdict.action == SBX_ACTION_ASK)
		return now_ms - client->arrived_ms > limit_ms + SBX_HOOK_PULSE_MS;
	return now_ms - client->arrived_ms > SBX_MIN(limit_ms / 2, CHECKPOINT_MS);
}

/* Tells the hooks that wait that we have not stalled, and ends the waits that are too long. */
static int pulse(struct server *server, struct sbx_error *err)
{
	int64_t now_ms = sbx_clock_ms(CLOCK_MONOTONIC);

	if (now_ms - server->pulsed_ms < SBX_HOOK_PULSE_MS)
		return 0;
	server->pulsed_ms = now_ms;
	for (size_t i = server->count; i-- > 0;) {
		struct client *client = &server->clients[i];

		if (!is_overdue(server, client, now_ms)) {
			send(client->connection, SBX_HOOK_PULSE, 1, MSG_DONTWAIT | MSG_NOSIGNAL);
		} else if (!client->reported) {
			drop(server, client);
		} else {
			withdraw(client);
			if (answer(server, client, NULL, err) < 0)
				return -1;
		}
	}
	return 0;
}

/* Once it has freed one large block, malloc keeps the next ones for itself. */
static void trim_if_idle(struct server *server)
{
	if (server->count || server->untrimmed_bytes < TRIM_AFTER_BYTES)
		return;
	server->untrimmed_bytes = 0;
	malloc_trim(0);
}

int serve(struct judge *judge, struct sbx_error *err)
{
	static struct server server;
	int more = 1;

	server.judge = judge;
	SBX_EACH(notice, &sbx_judge_listing(judge->rules)->notices)
		report(&(struct sbx_hook_report){ .notice = *notice });
	while (more > 0 && (server.count || !server.retired)) {
		struct pollfd slots[MAX_CLIENTS + 1];
		size_t count = server.count;

		/* One that has been reported has shut its half, so only its hang-up is news. */
		for (size_t i = 0; i < count; i++)
			slots[i] = (struct pollfd){ server.clients[i].connection,
				                    server.clients[i].reported ? 0 : POLLIN };
		slots[count] = (struct pollfd){ ORDERS, POLLIN };
		if (SBX_RETRY(poll(slots, count + 1, count ? SBX_HOOK_PULSE_MS : -1)) < 0)
			return sbx_fail_errno(err, "wait for hooks");
		for (size_t i = count; i-- > 0;)
			if (slots[i].revents && attend(&server, &server.clients[i], err) < 0)
				return -1;
		if (slots[count].revents)
			more = obey(&server, err);
		if (more > 0 && pulse(&server, err) < 0)
			return -1;
		trim_if_idle(&server);
	}
	return SBX_MIN(more, 0);
}
