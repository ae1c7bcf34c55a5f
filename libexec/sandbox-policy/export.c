/* sandbox policy export */
#include "convert.h"

#include "egress/decide.h"
#include "egress/lists.h"
#include "egress/requests.h"
#include "host/set.h"

static const char *const formats[] = { "openshell", NULL };

struct export_flags {
	unsigned format;
	bool allow_wider;
	struct subject_flags subject;
	struct sbx_report_flags report;
};

struct export
{
	struct conversion conversion;
	const struct sbx_policy *policy;
	struct sbx_rules *rules;
	struct sbx_strings candidates, blocked, ruled;
	struct sbx_strings endpoints; /* each a line of YAML */
};

static void export_release(struct export *export)
{
	conversion_release(&export->conversion);
	sbx_rules_free(export->rules);
	sbx_strings_release(&export->candidates);
	sbx_strings_release(&export->blocked);
	sbx_strings_release(&export->ruled);
	sbx_strings_release(&export->endpoints);
}

static int add_shipped(enum sbx_host_list_kind kind, const struct sbx_strings *names,
                       struct sbx_strings *hosts, struct sbx_error *err)
{
	SBX_EACH(name, names) {
		SBX_AUTO(sbx_host_list) list = { 0 };

		if (sbx_host_list_load(kind, *name, &list, err) < 0)
			return -1;
		SBX_EACH(group, &list.groups) {
			sbx_strings_add_all(hosts, &group->hosts);
			SBX_EACH(host, &group->hosts)
				if (sbx_after(*host, "*."))
					sbx_strings_add(hosts, sbx_name_parent(*host));
		}
	}
	return 0;
}

static int gather(struct export *export, struct sbx_error *err)
{
	const struct sbx_policy *policy = export->policy;

	sbx_strings_add_all(&export->candidates, &policy->egress.harness_hosts);
	sbx_strings_add_all(&export->candidates, &policy->egress.unblocked);
	sbx_strings_add_all(&export->candidates, &policy->egress.allow);
	sbx_strings_add_all(&export->candidates, &policy->admin.egress_allow_only);
	SBX_EACH(binding, &policy->credentials)
		sbx_strings_add_all(&export->candidates, &binding->hosts);
	sbx_request_rules_hosts(policy, &export->ruled);
	sbx_strings_add_all(&export->blocked, &policy->egress.block);
	sbx_strings_add_all(&export->blocked, &policy->admin.egress_block);
	if (add_shipped(SBX_HOSTS_ALLOW, &policy->egress.lists, &export->candidates, err) < 0 ||
	    add_shipped(SBX_HOSTS_BLOCK, &policy->egress.feeds, &export->blocked, err) < 0)
		return -1;
	sbx_strings_sort_unique(&export->candidates);
	return 0;
}

/* The entry of a block list that takes a part out of a wildcard, or NULL. */
static const char *exception_to(const struct export *export, const struct sbx_host_pattern *pattern)
{
	struct sbx_host_pattern blocked;
	struct sbx_error err;

	SBX_EACH(entry, &export->blocked) {
		if (sbx_host_pattern_parse(*entry, &blocked, &err) < 0)
			continue;
		for (const char *name = blocked.base.host; (name = sbx_name_parent(name));)
			if (sbx_equal(name, pattern->base.host))
				return *entry;
	}
	return NULL;
}

/* The decision itself is asked, so that nothing is written that a sandbox would be refused. */
static void add_open_port(const struct export *export, const struct sbx_host_pattern *pattern,
                          int64_t port, struct sbx_strings *ports)
{
	struct sbx_destination to = pattern->base;
	SBX_AUTO_FREE char *number = sbx_format("%d", (int)port);

	to.port = (uint16_t)port;
	if (pattern->subdomains)
		snprintf(to.host, sizeof(to.host), "*.%s", pattern->base.host);
	if (sbx_decide(export->rules, &to, NULL).allowed && !sbx_strings_has(ports, number))
		sbx_strings_add(ports, number);
}

static bool lies_in(const struct sbx_host_pattern *inner, const struct sbx_host_pattern *outer)
{
	SBX_AUTO(sbx_host_set) set = { 0 };
	struct sbx_host_pattern any_port = *outer;

	any_port.base.port = 0;
	sbx_host_set_add(&set, &any_port, "");
	return sbx_equal(inner->base.host, outer->base.host) ||
	       sbx_host_set_find(&set, &inner->base, SBX_SEARCH_ALL);
}

static bool has_request_rules(const struct export *export, const char *entry,
                              const struct sbx_host_pattern *pattern)
{
	struct sbx_host_pattern ruled;
	struct sbx_error err;

	SBX_EACH(host, &export->ruled)
		if (sbx_host_pattern_parse(*host, &ruled, &err) == 0 &&
		    (lies_in(pattern, &ruled) || lies_in(&ruled, pattern)))
			return true;
	return sbx_strings_has(&export->ruled, SBX_ANY) &&
	       !sbx_strings_has(&export->policy->egress.harness_hosts, entry);
}

static bool can_be_written(struct export *export, const char *entry,
                           const struct sbx_host_pattern *pattern)
{
	if (pattern->prefix_bits < SBX_ADDRESS_BITS) {
		sbx_strings_addf(&export->conversion.left_out, "%s: an endpoint is no range",
		                 entry);
		return false;
	}
	if (has_request_rules(export, entry, pattern) &&
	    !conversion_may_widen(&export->conversion, entry, "its rules on requests"))
		return false;

	const char *exception = pattern->subdomains ? exception_to(export, pattern) : NULL;
	SBX_AUTO_FREE char *limit = exception ? sbx_format("the block on %s", exception) : NULL;

	return !limit || conversion_may_widen(&export->conversion, entry, limit);
}

static int add_endpoint(struct export *export, const char *entry, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) ports = { 0 };
	struct sbx_host_pattern pattern;

	if (sbx_host_pattern_parse(entry, &pattern, err) < 0)
		return -1;
	SBX_EACH(port, &export->policy->egress.ports)
		if (!pattern.base.port)
			add_open_port(export, &pattern, *port, &ports);
	add_open_port(export, &pattern, pattern.base.port ? pattern.base.port : SBX_HTTPS_PORT,
	              &ports);

	SBX_AUTO_FREE char *joined = sbx_strings_join(&ports, ", ");

	if (ports.count && can_be_written(export, entry, &pattern))
		sbx_strings_addf(&export->endpoints, "      - {host: \"%s%s\", ports: [%s]}\n",
		                 pattern.subdomains ? "**." : "", pattern.base.host, joined);
	return 0;
}

static bool blocks_addresses(const struct export *export)
{
	struct sbx_host_pattern blocked;
	struct sbx_error err;

	SBX_EACH(entry, &export->blocked)
		if (sbx_host_pattern_parse(*entry, &blocked, &err) == 0 && blocked.base.is_address)
			return true;
	return false;
}

static void report_the_rest(struct export *export)
{
	const struct sbx_policy *policy = export->policy;
	struct sbx_strings *left_out = &export->conversion.left_out,
			   *wider = &export->conversion.wider;
	const struct {
		bool applies;
		struct sbx_strings *sentences;
		const char *sentence;
	} notes[] = {
		{ policy->network.mode == SBX_NETWORK_OPEN, left_out,
		  "network.mode: OpenShell has no open network, so only the listed hosts are allowed" },
		{ policy->credentials.count, left_out,
		  "credentials: their hosts are allowed, but the values belong in providers" },
		{ policy->filesystem.allow_read.count || policy->filesystem.allow_write.count ||
		          policy->filesystem.context.count,
		  left_out, "filesystem: grants name paths of this machine, not of an image" },
		{ policy->env.pass.count || policy->env.set.count, left_out,
		  "env: variables are flags of 'openshell sandbox create'" },
		{ policy->workspace.masks.count, wider,
		  "workspace.masks: nothing is hidden in the files that you upload" },
		{ policy->filesystem.deny_read.count || policy->admin.deny_read.count, wider,
		  "deny_read: nothing is hidden in the files that you upload" },
		{ policy->egress.block_large_uploads, wider,
		  "egress.block_large_uploads: no upload is cut" },
		{ policy->credentials.count && !policy->requests.foreign_tokens, wider,
		  "requests.foreign_tokens: a host may be sent any token" },
		{ blocks_addresses(export), wider,
		  "egress.block: an allowed name may resolve to a blocked address" },
	};

	for (size_t i = 0; i < SBX_COUNT(notes); i++)
		if (notes[i].applies)
			sbx_strings_add(notes[i].sentences, notes[i].sentence);
}

static char *write_policy(struct export *export)
{
	struct sbx_buffer out = { 0 };

	sbx_strings_sort_unique(&export->endpoints);
	sbx_buffer_add_text(&out, "version: 1\n"
	                          "filesystem_policy:\n"
	                          "  include_workdir: true\n"
	                          "  read_only: [/usr, /bin, /lib, /etc, /proc, /dev/urandom]\n"
	                          "  read_write: [/tmp, /dev/null]\n"
	                          "landlock:\n"
	                          "  compatibility: hard_requirement\n");
	if (export->endpoints.count)
		sbx_buffer_add_text(&out, "network_policies:\n"
		                          "  allowed_hosts:\n"
		                          "    name: allowed_hosts\n"
		                          "    binaries:\n"
		                          "      - {path: \"/**\"}\n"
		                          "    endpoints:\n");
	SBX_EACH(line, &export->endpoints)
		sbx_buffer_add_text(&out, *line);
	return sbx_buffer_take(&out);
}

static int run(const void *given, SBX_UNUSED const struct sbx_arguments *arguments,
               struct sbx_error *err)
{
	const struct export_flags *flags = given;
	SBX_AUTO(sbx_explanation) explanation = { 0 };
	SBX_AUTO(export) export = { .conversion.allow_wider = flags->allow_wider,
		                    .policy = &explanation.resolution.policy };

	if (explain_subject(&flags->subject, &explanation, err) < 0 ||
	    !(export.rules = sbx_rules_new(export.policy, err)) || gather(&export, err) < 0)
		return -1;
	SBX_EACH(entry, &export.candidates)
		if (add_endpoint(&export, *entry, err) < 0)
			return -1;
	report_the_rest(&export);
	export.conversion.text = write_policy(&export);
	conversion_print(&export.conversion, &flags->report);
	return SBX_EXIT_OK;
}

static const struct sbx_option options[] = {
	{ "format", 0, "FORMAT", "the tool to write for", SBX_INTO(export_flags, format),
	  .choices = formats },
	ALLOW_WIDER_OPTION(export_flags),
	SBX_OPTION_GROUP(export_flags, subject, subject_options),
	SBX_OPTION_GROUP(export_flags, report, sbx_report_options),
	{ 0 },
};

const struct sbx_command export_command = {
	.name = "policy export",
	.usage = "[OPTION...]",
	.summary = "Print the policy in the format of another tool",
	.examples = (const char *const[]){ "sandbox policy export --format openshell >policy.yaml",
	                                   NULL },
	.options = options,
	.flags_size = sizeof(struct export_flags),
	.run = run,
};
