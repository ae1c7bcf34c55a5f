/*
 * sbx-egressd - the only way out of a sandbox
 * Input:  the sandbox's listeners, and an sbx_egress_config a line (egress/egress.h).
 * Output: an sbx_event a line.
 * Trust:  stdin and the environment are the user's. The sandbox chooses every byte on the listeners
 *         and, through its requests, much of what servers reply.
 *
 * The main thread keeps the settings, the events and the name service (names). Each connection has
 * a thread of its own, and passes through these files:
 *
 *   door -> serve -> connection (route, asks, resolve) -+-> tunnel (hello, dial) -> relay
 *                                                       +-> exchange (grant, guard)
 *                                                           -> forward or websocket (body, reply)
 *
 * Whatever fails on the way ends in refusal.
 */
#include "asks.h"
#include "base/path.h"
#include "base/places.h"
#include "confine/daemon.h"
#include "corporate.h"
#include "events.h"
#include "init/listener.h"
#include "keeper.h"
#include "masked.h"
#include "names.h"
#include "ports.h"
#include "refusal.h"
#include "serve.h"
#include "settings.h"
#include "trim.h"
#include "json/lines.h"

#include <fcntl.h>
#include <poll.h>

#define LISTENER(which) (3 + (which))
#define NAME_TABLE LISTENER(SBX_LISTENER_COUNT)
#define CROSSINGS (NAME_TABLE + 1)
#define OUT_OF_DESCRIPTORS_PAUSE_US 20000

/* The resolver's files are replaced whenever a laptop changes networks, so it needs their folders.
 */
static int confine(struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) read = { 0 };
	SBX_AUTO_FREE char *resolver = realpath("/etc/resolv.conf", NULL);

	sbx_strings_split(&read, "/etc:/lib:/lib64:/usr/lib:/usr/lib64:/nix/store", ':');
	*SBX_PUSH(&read) = sbx_place(SBX_PLACE_PACKS, "");
	if (resolver)
		*SBX_PUSH(&read) = sbx_path_parent(resolver);
	return sbx_confine_daemon(&(struct sbx_daemon_rights){ read, .network = true }, err);
}

static bool accept_client(const struct door *door, struct connection *connection)
{
	int client = accept4(door->fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	struct sbx_error err;

	if (client < 0) {
		if (errno != ECONNABORTED)
			usleep(OUT_OF_DESCRIPTORS_PAUSE_US);
		return false;
	}
	ports_take_steps(CROSSINGS);
	connection->client.fd = client;
	connection->is_direct = door->fd == LISTENER(SBX_LISTENER_DIRECT);
	if (!connection->is_direct ||
	    names_find_destination(client, NAME_TABLE, &connection->wanted, &err) == 0)
		return true;
	refuse_at_once(connection, &err);
	return false;
}

static int open_doors(struct sbx_error *err)
{
	static struct door doors[3];

	doors[0] =
		(struct door){ accept_client, serve, refuse_at_once, LISTENER(SBX_LISTENER_PROXY) };
	doors[1] = (struct door){ accept_client, serve, refuse_at_once,
		                  LISTENER(SBX_LISTENER_DIRECT) };
	doors[2] = ports_door(CROSSINGS);
	for (size_t i = 0; i < SBX_COUNT(doors); i++)
		if (door_open(&doors[i], err) < 0)
			return -1;
	return 0;
}

static int start(struct sbx_lines *configs, struct sbx_error *err)
{
	/* With search domains, the resolver would ask for names that nobody allowed. */
	setenv("LOCALDOMAIN", ".", 1);
	if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
		return sbx_fail(err, "system", "cannot set up libcurl");
	tls_open_trust();
	corporate_init();
	connections_init();
	if (settings_read_first(configs, err) < 0)
		return -1;

	HOLD_SETTINGS(settings);

	masked_read(&settings->config);
	if (keeper_start(&settings->config.grant, err) < 0 || confine(err) < 0)
		return -1;
	return open_doors(err);
}

enum source {
	CONFIGS,
	ADDRESSES,
	EVENTS_DUE,
	TRIM_DUE,
	QUERIES,
	SOURCE_COUNT
};

/* Returns 1, 0 once stdin has ended, or -1. */
static int take_turn(struct pollfd *sources, struct sbx_lines *configs, struct sbx_error *err)
{
	if (SBX_RETRY(poll(sources, SOURCE_COUNT, -1)) < 0)
		return sbx_fail_errno(err, "wait for the sandbox");
	if (sources[EVENTS_DUE].revents)
		events_flush_due();
	if (sources[TRIM_DUE].revents)
		trim_now();
	if (sources[QUERIES].revents)
		names_serve(sources[QUERIES].fd, NAME_TABLE);
	if (!sources[CONFIGS].revents && !sources[ADDRESSES].revents)
		return 1;
	if (sources[ADDRESSES].revents && settings_follow_addresses(err) < 0)
		return -1;

	int more = sources[CONFIGS].revents ? settings_read(configs, err) : 1;

	connections_review();
	asks_review();
	return more;
}

static int run(SBX_UNUSED const void *request, SBX_UNUSED void *reply, struct sbx_error *err)
{
	SBX_AUTO(sbx_lines) configs = { STDIN_FILENO };
	int events, trim, addresses, more = 1;

	if (fcntl(CROSSINGS, F_GETFD) < 0)
		return sbx_fail(err, "usage",
		                "sbx-egressd needs descriptors 3 to %d; see its manual", CROSSINGS);
	if ((events = events_open(err)) < 0 || (trim = trim_open(err)) < 0 ||
	    (addresses = settings_watch_addresses(err)) < 0 || start(&configs, err) < 0)
		return -1;

	struct pollfd sources[] = {
		[CONFIGS] = { configs.fd, POLLIN },
		[ADDRESSES] = { addresses, POLLIN },
		[EVENTS_DUE] = { events, POLLIN },
		[TRIM_DUE] = { trim, POLLIN },
		[QUERIES] = { LISTENER(SBX_LISTENER_DNS), POLLIN },
	};

	while (more > 0)
		more = take_turn(sources, &configs, err);
	serve_await_handshakes();
	connections_report_traffic();
	events_flush_all();
	return more;
}

int main(int argc, char **argv)
{
	static const struct sbx_verb verbs[] = { { &sbx_egress_serve, run }, { 0 } };

	/* exit() would tear down libraries that other threads are still in. */
	_exit(sbx_stage_main(argc, argv, verbs));
}
