#include "uploads.h"

#include "events.h"
#include "settings.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>

/* Past this, all new names share one account, so that using many is no way around the count. */
#define MAX_ACCOUNTS 65536
#define MAX_ALERTS 20
#define IPV6_NETWORK_BITS 64

struct account {
	enum upload_scope scope;
	char *name;
	_Atomic size_t sent_bytes;
	_Atomic bool is_reported;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *accounts;
static size_t account_count;
static _Atomic unsigned alerts;

static int compare(const void *left, const void *right)
{
	const struct account *a = left, *b = right;

	return (int)a->scope - (int)b->scope ?: strcmp(a->name, b->name);
}

static struct account *account_for(enum upload_scope scope, const char *name)
{
	static struct account rest[UPLOAD_SCOPES];
	struct account **found =
		tfind(&(struct account){ scope, (char *)name }, &accounts, compare);

	if (found || account_count == MAX_ACCOUNTS)
		return found ? *found : &rest[scope];

	struct account *account = sbx_alloc(sizeof(*account));

	account->scope = scope;
	account->name = sbx_strdup(name);
	if (!tsearch(account, &accounts, compare))
		sbx_bug("out of memory");
	account_count++;
	return account;
}

static struct account *account_for_address(const struct in6_addr *dialled)
{
	struct in6_addr address = sbx_address_untranslated(dialled);
	struct sbx_destination network = { 0 };

	if (!IN6_IS_ADDR_V4MAPPED(&address))
		address = sbx_address_prefix(&address, IPV6_NETWORK_BITS);
	sbx_destination_set_address(&network, &address);
	return account_for(UPLOAD_ADDRESS, network.host);
}

int uploads_open(struct meter *meter, const struct route *route, struct sbx_error *err)
{
	HOLD_SETTINGS(settings);
	const struct sbx_destination *to = &route->to;
	bool is_chosen = sbx_rules_choose(settings->rules, to);

	*meter = (struct meter){ to };
	if (sbx_request_rules_spare(settings->requests, to))
		return 0;
	pthread_mutex_lock(&lock);
	meter->accounts[UPLOAD_HOST] = account_for(UPLOAD_HOST, to->host);
	/* What goes to a host of the user's choosing must not count against its neighbours. */
	if (!is_chosen && !to->is_address)
		meter->accounts[UPLOAD_DOMAIN] =
			account_for(UPLOAD_DOMAIN, sbx_name_domain(to->host));
	if (!is_chosen && route->addresses.count)
		meter->accounts[UPLOAD_ADDRESS] = account_for_address(&route->addresses.items[0]);
	pthread_mutex_unlock(&lock);
	return uploads_charge(meter, 0, err);
}

static int cut(const struct sbx_policy *policy, const struct sbx_destination *to,
               struct sbx_error *err)
{
	struct sbx_decision lifting = { .liftable = !policy->admin.hosts_locked };
	SBX_AUTO_FREE char *remedy = sbx_decision_remedy(&lifting, to);

	sbx_fail(err, "large_upload",
	         "large upload blocked: this sandbox tried to send more than %d MiB there",
	         (int)policy->egress.large_upload_mb);
	return sbx_hint(err, "%s", remedy ?: "");
}

static void alert(const struct sbx_policy *policy, const struct sbx_destination *to)
{
	struct sbx_error notice = { 0 };
	unsigned number = ++alerts;

	sbx_fail(&notice, "large_upload", "large upload to %s (more than %d MiB)%s", to->host,
	         (int)policy->egress.large_upload_mb,
	         number == MAX_ALERTS ? "; there will be no more of these alerts" : "");
	if (number <= MAX_ALERTS)
		events_report(SBX_EVENT_NOTICE, to, &notice);
}

int uploads_charge(const struct meter *meter, size_t bytes, struct sbx_error *err)
{
	HOLD_SETTINGS(settings);
	const struct sbx_policy *policy = &settings->config.policy;
	size_t limit_bytes = policy->egress.large_upload_mb * SBX_MIB;
	bool is_large = false, is_news = false;

	for (size_t scope = 0; scope < UPLOAD_SCOPES; scope++) {
		struct account *account = meter->accounts[scope];
		size_t sent_bytes =
			account ? atomic_fetch_add(&account->sent_bytes, bytes) + bytes : 0;

		if (limit_bytes && sent_bytes > limit_bytes) {
			is_large = true;
			is_news |= !atomic_exchange(&account->is_reported, true);
		}
	}
	if (is_large && policy->egress.block_large_uploads &&
	    !sbx_rules_choose(settings->rules, meter->to))
		return cut(policy, meter->to, err);
	if (is_news)
		alert(policy, meter->to);
	return 0;
}
