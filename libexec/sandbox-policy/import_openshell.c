/* OpenShell policies. */
#include "convert.h"

#include "base/text.h"

/* Unless they are enforced, rules on requests only audit. */
static bool limits_requests(const struct sbx_yaml *endpoint)
{
	const char *enforcement = import_text(endpoint, "enforcement");

	return *enforcement && !sbx_equal(enforcement, "audit") &&
	       (!sbx_equal(import_text(endpoint, "access"), "full") ||
	        sbx_yaml_member(endpoint, "deny_rules"));
}

/* A key that we do not know may be a limit. */
static void list_limits(const struct sbx_yaml *endpoint, struct sbx_strings *limits)
{
	const char *const *known = KEYS("host", "port", "ports", "protocol", "tls", "enforcement",
	                                "access", "rules", "deny_rules", "allow_encoded_slash");

	if (sbx_after(import_text(endpoint, "host"), "*."))
		sbx_strings_add(limits, "the limit of its wildcard to one label");
	if (limits_requests(endpoint))
		sbx_strings_add(limits, "its rules on requests");
	SBX_EACH(member, endpoint)
		if ((*member)->key && sbx_text_index(known, (*member)->key) < 0)
			sbx_strings_addf(limits, "its %s", (*member)->key);
}

static void add_port(struct import *import, const struct sbx_yaml *endpoint,
                     const struct sbx_yaml *port, bool for_all_programs)
{
	const char *host = import_text(endpoint, "host");
	SBX_AUTO(sbx_strings) limits = { 0 };
	SBX_AUTO_FREE char *entry = sbx_format(strchr(host, ':') ? "[%s]:%s" : "%s:%s",
	                                       sbx_after(host, "**.") ? host + 1 : host,
	                                       port->kind == SBX_YAML_SCALAR ? port->text : "");

	if (!for_all_programs)
		sbx_strings_add(&limits, "its list of programs");
	list_limits(endpoint, &limits);

	SBX_AUTO_FREE char *lost = sbx_strings_join(&limits, " and ");

	if (!limits.count || conversion_may_widen(&import->conversion, entry, lost))
		import_add(import, endpoint, entry, SBX_SETTING(egress.allow), &import->allow);
}

static int import_rule(struct import *import, const struct sbx_yaml *rule, struct sbx_error *err)
{
	const struct sbx_yaml *endpoints, *programs, *ports, *port;
	bool for_all = false;

	if (import_member(rule, "endpoints", SBX_YAML_LIST, &endpoints, err) < 0 ||
	    import_member(rule, "binaries", SBX_YAML_LIST, &programs, err) < 0)
		return -1;
	if (!programs->count) {
		import_report(&import->conversion.left_out, rule, "it lets no program connect");
		return 0;
	}
	SBX_EACH(program, programs)
		for_all |= sbx_equal(import_text(*program, "path"), "/**");
	SBX_EACH(endpoint, endpoints) {
		if (import_member(*endpoint, "ports", SBX_YAML_LIST, &ports, err) < 0 ||
		    import_member(*endpoint, "port", SBX_YAML_SCALAR, &port, err) < 0)
			return -1;
		SBX_EACH(each, ports)
			add_port(import, *endpoint, *each, for_all);
		if (!ports->count)
			add_port(import, *endpoint, port, for_all);
	}
	return 0;
}

/* There a rule that denies requests holds against every other rule for its host. */
static void report_shared_limits(struct import *import, const struct sbx_yaml *rules)
{
	SBX_EACH(rule, rules) {
		const struct sbx_yaml *endpoints = sbx_yaml_member(*rule, "endpoints");

		for (size_t i = 0; endpoints && i < endpoints->count; i++)
			if (import->allow.count && limits_requests(endpoints->items[i]) &&
			    sbx_yaml_member(endpoints->items[i], "deny_rules"))
				import_report(
					&import->conversion.wider, endpoints->items[i],
					"its deny_rules no longer limit other rules for this host");
	}
}

int import_openshell(struct import *import, const struct sbx_yaml *root, struct sbx_error *err)
{
	struct conversion *conversion = &import->conversion;
	const struct sbx_yaml *files = sbx_yaml_member(root, "filesystem_policy");
	const struct sbx_yaml *middlewares = sbx_yaml_member(root, "network_middlewares");
	const struct sbx_yaml *rules;

	if (import_member(root, "network_policies", SBX_YAML_MAP, &rules, err) < 0)
		return -1;
	SBX_EACH(rule, rules)
		if (import_rule(import, *rule, err) < 0)
			return -1;
	report_shared_limits(import, rules);
	if (files)
		import_report(&conversion->left_out, files,
		              "its paths are those of an image, not of this machine");
	if (files && !sbx_equal(import_text(files, "include_workdir"), "true"))
		import_report(&conversion->wider, files, "the project can be written");
	if (middlewares && middlewares->count)
		import_report(&conversion->wider, middlewares,
		              "traffic passes through none of them");
	import_report_others(
		import, root,
		KEYS("version", "filesystem_policy", "network_policies", "network_middlewares"));
	return 0;
}
