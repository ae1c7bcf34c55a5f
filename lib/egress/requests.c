#include "egress/requests.h"

#include "glob/glob.h"
#include "host/set.h"
#include "http/url.h"

#include <fnmatch.h>
#include <strings.h>

#define READING_METHODS "GET,HEAD,OPTIONS"

struct rule {
	char *text;
	struct sbx_strings methods;
	struct sbx_host_set host; /* empty for SBX_ANY */
	bool has_path;
	struct sbx_strings parts[SBX_URL_READINGS];
};

struct rule_list {
	SBX_LIST(struct rule);
};

struct sbx_request_rules {
	struct rule_list block, allow;
	struct rule_list read_only, registries; /* with the methods that pass */
	struct rule_list registry_reads;
	struct sbx_host_set model_hosts, exempt;
};

/*
 * npm's audit and git's fetch, which a forge with a registry serves too. Any deeper, and the end of
 * such a path can be the name of a file for a forge's API to write.
 */
static const char *const registry_reads[] = {
	"POST * /-/npm/v1/security/**",       "POST * /*/*/-/npm/v1/security/**",
	"POST * /*/*/*/-/npm/v1/security/**", "POST * /*/*/*/*/-/npm/v1/security/**",
	"POST * /*/*/git-upload-pack",        "POST * /*/*/*/git-upload-pack",
};

struct question {
	const struct sbx_request_rules *rules;
	const struct sbx_destination *to;
	const char *method;
	char *paths[SBX_URL_READINGS];
	bool is_unclear; /* one of them is NULL */
};

static void question_release(struct question *question)
{
	for (unsigned reading = 0; reading < SBX_URL_READINGS; reading++)
		free(question->paths[reading]);
}

static int add_host(struct sbx_host_set *set, const char *text, uint16_t default_port,
                    struct sbx_error *err)
{
	struct sbx_host_pattern pattern;

	if (sbx_host_pattern_parse(text, &pattern, err) < 0)
		return -1;
	pattern.base.port = pattern.base.port ?: default_port;
	sbx_host_set_add(set, &pattern, text);
	return 0;
}

/* `methods` is NULL unless the entry is only a host. */
static int add_rule(struct rule *rule, const char *methods, const char *entry,
                    struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) words = { 0 };

	rule->text = sbx_strdup(entry);
	sbx_strings_split(&words, methods, ' ');
	sbx_strings_split(&words, entry, ' ');
	if (words.count < 2)
		return sbx_fail(err, "bad_value", "'%s' is no request rule", entry);
	sbx_strings_split(&rule->methods, words.items[0], ',');
	rule->has_path = words.count > 2;
	for (unsigned reading = 0; rule->has_path && reading < SBX_URL_READINGS; reading++) {
		SBX_AUTO_FREE char *path = sbx_url_path(words.items[2], reading);

		if (!path)
			return sbx_fail(err, "bad_value", "'%s' has no plain path", entry);
		sbx_strings_split(&rule->parts[reading], path, '/');
	}
	return sbx_equal(words.items[1], SBX_ANY) ? 0
	                                          : add_host(&rule->host, words.items[1], 0, err);
}

static int add_rules(struct rule_list *list, const char *methods, const struct sbx_strings *entries,
                     struct sbx_error *err)
{
	SBX_EACH(entry, entries)
		if (add_rule(SBX_PUSH(list), methods, *entry, err) < 0)
			return -1;
	return 0;
}

/* Only the registry's own port, so that SSH to the same host stays open. */
static int add_registries(struct sbx_request_rules *rules, const struct sbx_strings *hosts,
                          struct sbx_error *err)
{
	SBX_EACH(host, hosts) {
		struct rule *rule = SBX_PUSH(&rules->registries);

		rule->text = sbx_strdup(*host);
		sbx_strings_split(&rule->methods, READING_METHODS, ',');
		if (add_host(&rule->host, *host, SBX_HTTPS_PORT, err) < 0)
			return -1;
	}
	for (size_t i = 0; hosts->count && i < SBX_COUNT(registry_reads); i++)
		if (add_rule(SBX_PUSH(&rules->registry_reads), NULL, registry_reads[i], err) < 0)
			return -1;
	return 0;
}

static int add_policy(struct sbx_request_rules *rules, const struct sbx_policy *policy,
                      struct sbx_error *err)
{
	const char *gateway = policy->requests.model_host;

	SBX_EACH(host, &policy->egress.harness_hosts)
		if (add_host(&rules->model_hosts, *host, SBX_HTTPS_PORT, err) < 0)
			return -1;
	SBX_EACH(host, &policy->requests.exempt)
		if (add_host(&rules->exempt, *host, 0, err) < 0)
			return -1;
	SBX_EACH(entry, &policy->requests.block)
		if (!sbx_strings_has(&policy->requests.unblocked, *entry) &&
		    add_rule(SBX_PUSH(&rules->block), NULL, *entry, err) < 0)
			return -1;
	if ((gateway && add_host(&rules->model_hosts, gateway, SBX_HTTPS_PORT, err) < 0) ||
	    add_rules(&rules->allow, NULL, &policy->requests.allow, err) < 0 ||
	    add_registries(rules, &policy->egress.registries, err) < 0)
		return -1;
	return add_rules(&rules->read_only, READING_METHODS, &policy->requests.read_only, err);
}

struct sbx_request_rules *sbx_request_rules_new(const struct sbx_policy *policy,
                                                struct sbx_error *err)
{
	struct sbx_request_rules *rules = sbx_alloc(sizeof(*rules));

	if (add_policy(rules, policy, err) == 0)
		return rules;
	sbx_request_rules_free(rules);
	return NULL;
}

static void free_rules(struct rule_list *list)
{
	SBX_EACH(rule, list) {
		free(rule->text);
		sbx_strings_release(&rule->methods);
		sbx_host_set_release(&rule->host);
		for (unsigned reading = 0; reading < SBX_URL_READINGS; reading++)
			sbx_strings_release(&rule->parts[reading]);
	}
	free(list->items);
}

void sbx_request_rules_free(struct sbx_request_rules *rules)
{
	if (!rules)
		return;
	free_rules(&rules->block);
	free_rules(&rules->allow);
	free_rules(&rules->read_only);
	free_rules(&rules->registries);
	free_rules(&rules->registry_reads);
	sbx_host_set_release(&rules->model_hosts);
	sbx_host_set_release(&rules->exempt);
	free(rules);
}

bool sbx_request_rules_spare(const struct sbx_request_rules *rules,
                             const struct sbx_destination *to)
{
	return sbx_host_set_find(&rules->model_hosts, to, SBX_SEARCH_ALL);
}

static bool has_host(const struct sbx_request_rules *rules, const struct rule *rule,
                     const struct sbx_destination *to)
{
	return rule->host.count ? sbx_host_set_find(&rule->host, to, SBX_SEARCH_ALL) != NULL
	                        : !sbx_request_rules_spare(rules, to);
}

static const struct rule *find_host(const struct sbx_request_rules *rules,
                                    const struct rule_list *list, const struct sbx_destination *to)
{
	SBX_EACH(rule, list)
		if (has_host(rules, rule, to))
			return rule;
	return NULL;
}

bool sbx_request_rules_cover(const struct sbx_request_rules *rules,
                             const struct sbx_destination *to)
{
	return (find_host(rules, &rules->read_only, to) || find_host(rules, &rules->block, to) ||
	        find_host(rules, &rules->registries, to)) &&
	       !sbx_host_set_find(&rules->exempt, to, SBX_SEARCH_ALL);
}

static bool has_method(const struct rule *rule, const char *method)
{
	SBX_EACH(listed, &rule->methods)
		if (strcmp(*listed, SBX_ANY) == 0 || strcasecmp(*listed, method) == 0)
			return true;
	return false;
}

static bool concerns(const struct question *question, const struct rule *rule)
{
	return has_method(rule, question->method) && has_host(question->rules, rule, question->to);
}

static unsigned count_readings(const struct question *question, const struct rule *rule, int flags)
{
	unsigned count = 0;

	for (unsigned reading = 0; reading < SBX_URL_READINGS; reading++)
		count += sbx_glob_match_parts(&rule->parts[reading], question->paths[reading],
		                              flags | FNM_NOESCAPE);
	return count;
}

/* Doubt counts against a request: one reading is enough to block it, and all must allow it. */
static bool blocks(const struct question *question, const struct rule *rule)
{
	return concerns(question, rule) && (!rule->has_path || question->is_unclear ||
	                                    count_readings(question, rule, FNM_CASEFOLD) > 0);
}

static bool allows(const struct question *question, const struct rule *rule)
{
	return concerns(question, rule) &&
	       (!rule->has_path ||
	        (!question->is_unclear && count_readings(question, rule, 0) == SBX_URL_READINGS));
}

static const struct rule *find_exception(const struct question *question,
                                         const struct rule_list *list)
{
	SBX_EACH(rule, list)
		if (allows(question, rule))
			return rule;
	return NULL;
}

static struct sbx_decision decide_write(const struct question *question)
{
	const struct sbx_request_rules *rules = question->rules;
	const struct rule *read_only = find_host(rules, &rules->read_only, question->to);
	const struct rule *limit = read_only ?: find_host(rules, &rules->registries, question->to);

	if (!limit || has_method(limit, question->method) ||
	    (!read_only && find_exception(question, &rules->registry_reads)))
		return (struct sbx_decision){ true, "allowed" };

	const struct rule *exception = find_exception(question, &rules->allow);

	if (exception)
		return (struct sbx_decision){ true, "allowed", "requests.allow", exception->text };
	return read_only ? (struct sbx_decision){ false, "read_only", "requests.read_only",
		                                  limit->text }
	                 : (struct sbx_decision){ false, "install_only", "egress.registries",
		                                  limit->text };
}

static struct sbx_decision decide(const struct question *question)
{
	const struct sbx_request_rules *rules = question->rules;

	SBX_EACH(rule, &rules->block)
		if (blocks(question, rule))
			return (struct sbx_decision){ false,
				                      rule->has_path && question->is_unclear
				                              ? "unclear_path"
				                              : "request_blocked",
				                      "requests.block", rule->text };
	return decide_write(question);
}

struct sbx_decision sbx_decide_request(const struct sbx_request_rules *rules,
                                       const struct sbx_destination *to, const char *method,
                                       const char *target)
{
	SBX_AUTO(question) question = { rules, to, method };

	if (!sbx_request_rules_cover(rules, to))
		return (struct sbx_decision){ true, "allowed" };
	for (unsigned reading = 0; reading < SBX_URL_READINGS; reading++) {
		question.paths[reading] = sbx_url_path(target, reading);
		question.is_unclear |= !question.paths[reading];
	}
	return decide(&question);
}
