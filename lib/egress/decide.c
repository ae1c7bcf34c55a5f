#include "egress/rules.h"

struct question {
	const struct sbx_rules *rules;
	const struct sbx_destination *asked;
	struct sbx_destination
		reached; /* the address behind it, if is_address says that it is known */
};

/* A step returns true once it has filled in the decision. */
typedef bool step(const struct question *question, struct sbx_decision *decision);

static bool refuse(struct sbx_decision *decision, const char *code, const char *key,
                   const char *rule)
{
	*decision = (struct sbx_decision){ .code = code, .key = key, .rule = rule };
	return true;
}

/* The entry for the name, or else for the address behind it. */
static const char *find(const struct question *question, const struct sbx_host_set *set,
                        unsigned search)
{
	const char *rule = sbx_host_set_find(set, question->asked, search);

	if (rule || !question->reached.is_address)
		return rule;
	return sbx_host_set_find(set, &question->reached, search);
}

static bool refuse_if_in(const struct question *question, const struct sbx_host_set *set,
                         const char *code, const char *key, struct sbx_decision *decision)
{
	const char *rule = find(question, set, SBX_SEARCH_ALL);

	return rule && refuse(decision, code, key, rule);
}

static bool allow_if_in(const struct question *question, const struct sbx_host_set *set,
                        const char *key, struct sbx_decision *decision)
{
	const char *rule = sbx_host_set_find(set, question->asked, SBX_SEARCH_ALL);

	if (rule)
		*decision = (struct sbx_decision){ true, "allowed", key, rule };
	return rule;
}

static bool name_is(const struct question *question, enum sbx_host_class class)
{
	return !question->asked->is_address && sbx_name_class(question->asked->host) == class;
}

static bool address_is(const struct question *question, enum sbx_host_class class)
{
	return question->reached.is_address &&
	       sbx_address_class(&question->reached.address) == class;
}

/* Whether a person wrote an entry for it. The lists that we ship do not count. */
static bool is_chosen(const struct question *question, unsigned search)
{
	const struct sbx_rules *rules = question->rules;

	return find(question, &rules->harness, search) ||
	       (rules->mode != SBX_NETWORK_DENY &&
	        (find(question, &rules->allow, search) || find(question, &rules->remotes, search) ||
	         find(question, &rules->allow_only, search)));
}

static bool port_is_listed(const struct question *question)
{
	uint16_t port = question->asked->port;

	return question->rules->ports[port / CHAR_BIT] >> port % CHAR_BIT & 1;
}

static bool internal_host(const struct question *question, struct sbx_decision *decision)
{
	return (name_is(question, SBX_HOST_INTERNAL) || address_is(question, SBX_HOST_INTERNAL) ||
	        find(question, &question->rules->own_addresses, SBX_SEARCH_ALL)) &&
	       refuse(decision, "host_internal", "built in", NULL);
}

/* A stranger may own a name below a public domain, so a wildcard there opens nothing private. */
static bool private_host(const struct question *question, struct sbx_decision *decision)
{
	const struct sbx_rules *rules = question->rules;
	bool intranet = name_is(question, SBX_HOST_PRIVATE);
	/* Binding a credential to a host must be no way around a lock on the allow list. */
	bool may_bind = !rules->hosts_locked || rules->mode == SBX_NETWORK_DENY;

	return (intranet || address_is(question, SBX_HOST_PRIVATE) ||
	        find(question, &rules->own_subnets, SBX_SEARCH_ALL)) &&
	       !(may_bind && find(question, &rules->credentials, SBX_SEARCH_ALL)) &&
	       !is_chosen(question, intranet ? SBX_SEARCH_ALL : SBX_SEARCH_NO_WILDCARD) &&
	       refuse(decision, "private_network", "built in", NULL);
}

static bool closed_port(const struct question *question, struct sbx_decision *decision)
{
	return question->rules->mode != SBX_NETWORK_DENY && !port_is_listed(question) &&
	       !is_chosen(question, SBX_SEARCH_WITH_PORT) &&
	       !find(question, &question->rules->credentials, SBX_SEARCH_ALL) &&
	       !find(question, &question->rules->unblocked, SBX_SEARCH_WITH_PORT) &&
	       refuse(decision, "port_not_allowed", "egress.ports", NULL);
}

static bool block_lists(const struct question *question, struct sbx_decision *decision)
{
	const struct sbx_rules *rules = question->rules;

	if (refuse_if_in(question, &rules->admin_block, "admin_block", "admin.egress_block",
	                 decision))
		return true;
	if (rules->allow_only.count &&
	    !sbx_host_set_find(&rules->allow_only, question->asked, SBX_SEARCH_ALL))
		return refuse(decision, "admin_allow_only", "admin.egress_allow_only", NULL);
	return refuse_if_in(question, &rules->block, "operator_block", "egress.block", decision);
}

static bool feeds(const struct question *question, struct sbx_decision *decision)
{
	SBX_EACH(category, &question->rules->feeds)
		if (refuse_if_in(question, &category->hosts, category->name, "egress.feeds",
		                 decision))
			return true;
	return false;
}

static bool locked_feeds(const struct question *question, struct sbx_decision *decision)
{
	return !question->rules->may_unblock && feeds(question, decision);
}

static bool open_in_every_mode(const struct question *question, struct sbx_decision *decision)
{
	const struct sbx_rules *rules = question->rules;

	return allow_if_in(question, &rules->harness, "egress.harness_hosts", decision) ||
	       allow_if_in(question, &rules->credentials, "credentials", decision);
}

static bool denied_network(const struct question *question, struct sbx_decision *decision)
{
	return question->rules->mode == SBX_NETWORK_DENY &&
	       refuse(decision, "network_denied", "network.mode", "deny");
}

static bool allow_lists(const struct question *question, struct sbx_decision *decision)
{
	const struct sbx_rules *rules = question->rules;

	return allow_if_in(question, &rules->unblocked, "egress.unblocked", decision) ||
	       allow_if_in(question, &rules->allow, "egress.allow", decision) ||
	       allow_if_in(question, &rules->lists, "egress.lists", decision);
}

static bool the_rest(const struct question *question, struct sbx_decision *decision)
{
	const struct sbx_rules *rules = question->rules;

	if (allow_if_in(question, &rules->allow_only, "admin.egress_allow_only", decision) ||
	    allow_if_in(question, &rules->remotes, "ssh.remotes", decision))
		return true;
	if (rules->mode != SBX_NETWORK_OPEN)
		return refuse(decision, "not_allowlisted", "network.mode", "allowlist");
	if (question->asked->is_address)
		return refuse(decision, "ip_literal", "network.mode", "open");
	*decision = (struct sbx_decision){ true, "allowed", "network.mode", "open" };
	return true;
}

static step *const order[] = {
	internal_host,      private_host,   closed_port, block_lists, locked_feeds,
	open_in_every_mode, denied_network, allow_lists, feeds,       the_rest,
};

static bool is_liftable(const struct question *question)
{
	struct sbx_decision unused;

	if (question->rules->ports_locked && closed_port(question, &unused))
		return false;
	return !question->rules->hosts_locked && !internal_host(question, &unused) &&
	       !block_lists(question, &unused) && !denied_network(question, &unused);
}

struct sbx_decision sbx_decide(const struct sbx_rules *rules,
                               const struct sbx_destination *destination,
                               const struct in6_addr *answer)
{
	struct question question = { rules, destination, .reached.port = destination->port };
	const struct in6_addr *address = destination->is_address ? &destination->address : answer;
	struct sbx_decision decision = { 0 };

	if (address) {
		question.reached.is_address = true;
		question.reached.address = sbx_address_untranslated(address);
	}
	for (size_t i = 0; i < SBX_COUNT(order) && !order[i](&question, &decision); i++)
		continue;
	decision.liftable = !decision.allowed && is_liftable(&question);
	decision.unlisted_port = !port_is_listed(&question);
	return decision;
}

bool sbx_rules_choose(const struct sbx_rules *rules, const struct sbx_destination *destination)
{
	const struct question question = { rules, destination };

	return is_chosen(&question, SBX_SEARCH_ALL) ||
	       find(&question, &rules->unblocked, SBX_SEARCH_ALL) ||
	       find(&question, &rules->credentials, SBX_SEARCH_ALL);
}
