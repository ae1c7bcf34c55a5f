#include "settings.h"

#include "events.h"

#include "base/text.h"

#include <linux/rtnetlink.h>
#include <poll.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct settings *current;
static int address_changes = -1;

static pthread_mutex_t reading = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t have_read = PTHREAD_COND_INITIALIZER;

struct settings *settings_hold(void)
{
	pthread_mutex_lock(&lock);

	struct settings *held = current;

	held->holders++;
	pthread_mutex_unlock(&lock);
	return held;
}

void settings_drop(struct settings **held)
{
	struct settings *settings = SBX_TAKE(*held);

	if (!settings || --settings->holders > 0)
		return;
	SSL_CTX_free(settings->server);
	secrets_release(&settings->secrets);
	sbx_rules_free(settings->rules);
	sbx_request_rules_free(settings->requests);
	sbx_egress_config_release(&settings->config);
	free(settings);
}

/* One that cannot be used must not take the whole network with it. */
static void add_credentials(struct settings *settings, bool are_new)
{
	struct sbx_error why;

	SBX_EACH(credential, &settings->config.credentials) {
		/* A key that was read from a file often ends with a line break. */
		sbx_replace(&credential->value, sbx_text_trim(credential->value));
		if (secrets_add(&settings->secrets, credential, &why) < 0 && are_new)
			events_report(SBX_EVENT_NOTICE, NULL, &why);
	}
}

/* With no `line`, the config stays as it is. */
static int load(struct settings *settings, const char *line, struct sbx_error *err)
{
	struct sbx_egress_config *config = &settings->config;

	if (!line)
		sbx_shape_copy(&sbx_egress_config_shape, &current->config, config);
	else if (sbx_shape_parse(&sbx_egress_config_shape, line, strlen(line), config, err) < 0)
		return sbx_prefix(err, "the config of sbx-egressd");
	settings->rules = sbx_rules_new(&config->policy, err);
	settings->requests = settings->rules ? sbx_request_rules_new(&config->policy, err) : NULL;
	if (!settings->requests)
		return -1;
	add_credentials(settings, line);
	if (!settings->secrets.bindings.count)
		return 0;
	settings->server = tls_make_server(&config->ca, &settings->secrets, err);
	return settings->server ? 0 : -1;
}

static int replace(const char *line, struct sbx_error *err)
{
	struct settings *fresh = sbx_alloc(sizeof(*fresh)), *old = current;

	fresh->holders = 1;
	if (load(fresh, line, err) < 0) {
		settings_drop(&fresh);
		return -1;
	}
	pthread_mutex_lock(&lock);
	current = fresh;
	pthread_mutex_unlock(&lock);
	settings_drop(&old);
	return 0;
}

static void end_reading(void)
{
	pthread_cond_broadcast(&have_read);
	pthread_mutex_unlock(&reading);
}

int settings_read(struct sbx_lines *configs, struct sbx_error *err)
{
	pthread_mutex_lock(&reading);

	int more = sbx_lines_fill(configs, err);

	for (const char *line; more > 0 && (line = sbx_lines_next(configs));)
		more = replace(line, err) < 0 ? -1 : 1;
	end_reading();
	return more;
}

int settings_watch_addresses(struct sbx_error *err)
{
	const struct sockaddr_nl news = { AF_NETLINK,
		                          .nl_groups = RTMGRP_IPV4_IFADDR | RTMGRP_IPV6_IFADDR };

	address_changes =
		socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_ROUTE);
	if (address_changes < 0 ||
	    bind(address_changes, (const struct sockaddr *)&news, sizeof(news)) < 0)
		return sbx_fail_errno(err, "watch this machine's addresses");
	return address_changes;
}

int settings_follow_addresses(struct sbx_error *err)
{
	pthread_mutex_lock(&reading);
	while (recv(address_changes, &(char){ 0 }, 1, 0) > 0)
		continue;

	int result = replace(NULL, err);

	end_reading();
	return result;
}

int settings_read_first(struct sbx_lines *configs, struct sbx_error *err)
{
	int more = 1;

	while (more > 0 && !current)
		more = settings_read(configs, err);
	return more ?: sbx_fail(err, "usage", "sbx-egressd needs a line of config on stdin");
}

void settings_await_pending(void)
{
	struct pollfd sources[] = { { STDIN_FILENO, POLLIN }, { address_changes, POLLIN } };

	pthread_mutex_lock(&reading);
	while (poll(sources, SBX_COUNT(sources), 0) > 0)
		pthread_cond_wait(&have_read, &reading);
	pthread_mutex_unlock(&reading);
}

int settings_check(const struct settings *settings, const struct sbx_destination *to,
                   const struct in6_addr *answer, struct sbx_error *err)
{
	struct sbx_decision decision = sbx_decide(settings->rules, to, answer);

	if (decision.allowed)
		return 0;

	SBX_AUTO_FREE char *reason = sbx_decision_reason(&decision);
	SBX_AUTO_FREE char *remedy = sbx_decision_remedy(&decision, to);

	sbx_error_set(err, decision.code, "%s", reason);
	return sbx_hint(err, "%s", remedy ?: "");
}
