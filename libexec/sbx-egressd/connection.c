#include "connection.h"

#include "asks.h"
#include "corporate.h"
#include "events.h"
#include "guard.h"
#include "ports.h"
#include "trim.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>

#define MAX_CONNECTIONS 4096
#define SPARE_DESCRIPTORS 128

/* Guards the list, and each member's route and name against all but its own thread's reading. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, connection) all;
static _Atomic size_t open_count;
static size_t limit;

void connections_init(void)
{
	struct rlimit files = { 0 };

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
	limit = SBX_MIN(MAX_CONNECTIONS, (files.rlim_cur - SPARE_DESCRIPTORS) / 2);
}

/* It comes from the user, and reaches no host. */
static bool is_incoming(const struct connection *connection)
{
	return connection->crossing.direction == SBX_PORT_PUBLISHED;
}

static void report_traffic(struct connection *connection)
{
	int64_t sent = atomic_exchange(&connection->sent_bytes, 0);
	int64_t received = atomic_exchange(&connection->received_bytes, 0);

	if ((sent || received) && !is_incoming(connection))
		events_report_traffic(&connection->route.to, sent, received);
}

static void leave_route(struct connection *connection)
{
	/* The daemon must not exit between taking the counts and reporting them. */
	pthread_mutex_lock(&lock);
	report_traffic(connection);
	pthread_mutex_unlock(&lock);
	curl_easy_cleanup(SBX_TAKE(connection->transfer));
	if (connection->pool)
		curl_multi_cleanup(SBX_TAKE(connection->pool));
	connection->reached = connection->offers_http2 = false;
}

void connection_end(struct connection *connection)
{
	leave_route(connection);
	pthread_mutex_lock(&lock);
	LIST_REMOVE(connection, link);
	pthread_mutex_unlock(&lock);
	stream_release(&connection->client);
	open_count--;
	trim_soon();
}

int connections_check_room(struct sbx_error *err)
{
	return open_count < limit
	               ? 0
	               : sbx_fail(err, "overloaded", "more than %zu connections are open", limit);
}

void connection_begin(struct connection *connection)
{
	open_count++;
	pthread_mutex_lock(&lock);
	LIST_INSERT_HEAD(&all, connection, link);
	pthread_mutex_unlock(&lock);
}

/* Under the lock, new settings either are seen here or see this route. */
static int take_route(struct connection *connection, const struct route *route,
                      struct sbx_error *err)
{
	pthread_mutex_lock(&lock);

	int result = route_check(route, err);

	if (result == 0)
		connection->route = *route;
	pthread_mutex_unlock(&lock);
	return result;
}

int connection_admit(struct connection *connection, bool plain_http, struct sbx_error *err)
{
	const struct route *old = &connection->route;
	struct route route = { connection->wanted,
		               corporate_proxy(&connection->wanted, plain_http) };

	if (!connection->is_cut && old->proxy == route.proxy &&
	    sbx_destination_is(&old->to, route.to.host, route.to.port))
		return 0;
	if (asks_check(&route, err) < 0 || route_resolve(&route, err) < 0)
		return -1;
	if (old->to.port)
		leave_route(connection);
	while (take_route(connection, &route, err) < 0)
		if (asks_check(&route, err) < 0)
			return -1;
	return 0;
}

/* One address often serves many sites, so it must be no way around the rules for their names. */
static int check_name(const struct connection *connection, const struct sbx_destination *name,
                      struct sbx_error *err)
{
	HOLD_SETTINGS(settings);
	const struct sbx_destination *to = &connection->route.to;

	if (!sbx_equal(name->host, to->host) &&
	    (!to->is_address || settings_check(settings, name, NULL, err) < 0))
		return sbx_fail(err, "host_mismatch", "its TLS handshake names another host, %s",
		                name->host);
	return connection->is_tunnel ? guard_tunnel(name, err) : 0;
}

int connection_take_name(struct connection *connection, const struct sbx_destination *name,
                         struct sbx_error *err)
{
	pthread_mutex_lock(&lock);

	int result = check_name(connection, name, err);

	if (result == 0)
		connection->tls_name = *name;
	pthread_mutex_unlock(&lock);
	return result;
}

void connection_reached(struct connection *connection)
{
	if (!connection->reached && !is_incoming(connection))
		events_report(SBX_EVENT_ALLOWED, &connection->route.to, NULL);
	connection->reached = true;
}

void connection_report(const struct connection *connection, const struct sbx_error *why)
{
	bool allowed = sbx_equal(why->code, "unreachable") || sbx_equal(why->code, "tls");

	if (!connection->is_cut)
		events_report(allowed ? SBX_EVENT_FAILED : SBX_EVENT_REFUSED,
		              connection->wanted.port ? &connection->wanted : NULL, why);
}

static int check_again(const struct connection *connection, struct sbx_error *err)
{
	if (connection->is_tunnel && guard_tunnel(&connection->route.to, err) < 0)
		return -1;
	if (connection->tls_name.port && check_name(connection, &connection->tls_name, err) < 0)
		return -1;
	return connection->crossing.port ? ports_check(&connection->crossing, err)
	                                 : route_check(&connection->route, err);
}

void connections_review(void)
{
	struct connection *connection;
	struct sbx_error why;

	pthread_mutex_lock(&lock);
	LIST_FOREACH(connection, &all, link)
	{
		if (connection->is_cut || !connection->route.to.port ||
		    check_again(connection, &why) == 0)
			continue;
		connection->is_cut = true;
		stream_reset(&connection->client);
		if (!is_incoming(connection))
			events_report(SBX_EVENT_REFUSED, &connection->route.to, &why);
	}
	pthread_mutex_unlock(&lock);
}

void connections_report_traffic(void)
{
	struct connection *connection;

	pthread_mutex_lock(&lock);
	LIST_FOREACH(connection, &all, link)
	{
		report_traffic(connection);
	}
	pthread_mutex_unlock(&lock);
}
