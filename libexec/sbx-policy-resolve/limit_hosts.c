/*
 * An entry with a port opens that port, and a credential opens its host in every mode. Neither may
 * become a way around a limit on ports or on hosts.
 */
#include "resolver.h"

#include "egress/decide.h"

struct court {
	const struct value *baseline;        /* of the setting being judged; its entries pass */
	const struct value *ports, *allowed; /* the baseline's */
	const char *limit;
	uint16_t default_port;
	const struct sbx_rules *rules;
};

/* A binding has a variable's name before it. */
static const char *host_of(const struct sbx_entry *entry)
{
	const char *equals = strchr(entry->text, '=');

	return equals ? equals + 1 : entry->text;
}

static struct sbx_destination destination_of(const struct sbx_entry *entry)
{
	struct sbx_host_pattern pattern;
	struct sbx_error err;

	if (sbx_host_pattern_parse(host_of(entry), &pattern, &err) < 0)
		sbx_bug("a host was not cleaned");
	return pattern.base;
}

static const char *judge_port(const struct sbx_entry *entry, const void *context)
{
	const struct court *court = context;
	uint16_t port = destination_of(entry).port;
	SBX_AUTO_FREE char *number = sbx_format("%u", port ? port : court->default_port);

	if (sbx_equal(number, "0") || value_has(court->ports, number) ||
	    value_has(court->baseline, entry->text) ||
	    (port && value_has(court->allowed, host_of(entry))))
		return NULL;
	return court->limit;
}

static void limit_ports(const char *limit, const struct draft *baseline, struct draft *draft)
{
	const struct sbx_setting *settings[] = { SBX_SETTING(egress.allow),
		                                 SBX_SETTING(egress.unblocked),
		                                 SBX_SETTING(egress.harness_hosts),
		                                 SBX_SETTING(ssh.remotes),
		                                 SBX_SETTING(credentials) };

	for (size_t i = 0; i < SBX_COUNT(settings); i++) {
		struct court court = {
			.baseline = draft_value(baseline, settings[i]),
			.ports = draft_value(baseline, SBX_SETTING(egress.ports)),
			.allowed = draft_value(baseline, SBX_SETTING(egress.allow)),
			.limit = limit,
			.default_port = settings[i] == SBX_SETTING(egress.harness_hosts) ? 443 : 0,
		};

		draft_filter(draft, settings[i], judge_port, &court);
	}
}

static const char *judge_binding(const struct sbx_entry *entry, const void *context)
{
	const struct court *court = context;
	struct sbx_destination destination = destination_of(entry);

	if (value_has(court->baseline, entry->text))
		return NULL;

	struct sbx_decision decision = sbx_decide(court->rules, &destination, NULL);
	const char *admin_key = sbx_after(decision.key, "admin.");

	if (decision.allowed)
		return NULL;
	/* The decision's own strings go when the rules do. */
	return admin_key ? sbx_setting_find(admin_key, SBX_IN_ADMIN)->key : court->limit;
}

/* Asks the code that enforces whether each of the user's bindings goes where the rest may. */
static int limit_bindings(const char *limit, const struct draft *baseline, struct draft *draft,
                          struct sbx_error *err)
{
	const struct value *own = draft_value(baseline, SBX_SETTING(credentials));
	struct value *all = draft_value(draft, SBX_SETTING(credentials)), kept = *all;
	SBX_AUTO(sbx_policy) policy = { 0 };

	if (limit)
		*all = *own;
	draft_store(draft, &policy);
	*all = kept;

	struct sbx_rules *rules = sbx_rules_new(&policy, err);

	if (!rules)
		return -1;
	draft_filter(draft, SBX_SETTING(credentials), judge_binding,
	             &(struct court){ .baseline = own, .limit = limit, .rules = rules });
	sbx_rules_free(rules);
	return 0;
}

/* The limit that keeps the user out of every mode but "deny", if there is one. */
static const char *limit_to_deny(const struct sbx_policy *limits, const struct draft *baseline)
{
	if (limits->admin.min_profile == SBX_PROFILE_STRICT)
		return SBX_SETTING(admin.min_profile)->key;
	if (value_has(draft_value(baseline, SBX_SETTING(network.mode)), "deny"))
		return lock_on(limits, SBX_SETTING(network.mode));
	return NULL;
}

/* The limit that holds the baseline's rules on requests, whose "*" leaves the provider out. */
static const char *limit_on_requests(const struct sbx_policy *limits, const struct draft *baseline)
{
	if (draft_value(baseline, SBX_SETTING(requests.read_only))->count ||
	    draft_value(baseline, SBX_SETTING(requests.block))->count)
		return lock_on(limits, SBX_SETTING(requests.allow));
	return NULL;
}

static void keep_to_baseline(const char *limit, const struct sbx_setting *setting,
                             const struct draft *baseline, struct draft *draft)
{
	if (limit)
		draft_confine(draft, setting, draft_value(baseline, setting), limit);
}

static bool has_other_bindings(const struct draft *baseline, const struct draft *draft)
{
	SBX_EACH(entry, draft_value(draft, SBX_SETTING(credentials)))
		if (!value_has(draft_value(baseline, SBX_SETTING(credentials)), entry->text))
			return true;
	return false;
}

int limit_hosts(const struct sbx_policy *limits, const struct draft *baseline, struct draft *draft,
                struct sbx_error *err)
{
	const char *on_ports = lock_on(limits, SBX_SETTING(egress.ports));
	const char *on_hosts = limit_to_deny(limits, baseline);

	keep_to_baseline(on_hosts ?: limit_on_requests(limits, baseline),
	                 SBX_SETTING(egress.harness_hosts), baseline, draft);
	keep_to_baseline(on_hosts, SBX_SETTING(ports.host), baseline, draft);
	if (!on_hosts)
		on_hosts = lock_on(limits, SBX_SETTING(egress.allow));
	if (on_ports)
		limit_ports(on_ports, baseline, draft);
	return has_other_bindings(baseline, draft) ? limit_bindings(on_hosts, baseline, draft, err)
	                                           : 0;
}
