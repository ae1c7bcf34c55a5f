/* The decision is a pure function, so nothing here sends a packet. */
#include "egress/decide.h"
#include "unit.h"

struct row {
	const char *destination;
	const char *answer; /* or NULL */
	const char *code;
	const char *entry; /* what the remedy would allow, or NULL if there is none */
};

static struct sbx_destination parsed(const char *text)
{
	struct sbx_destination destination;
	struct sbx_error err;

	assert_int_equal(sbx_destination_parse(text, strlen(text), 443, &destination, &err), 0);
	return destination;
}

static struct sbx_policy policy_with(enum sbx_network_mode mode)
{
	struct sbx_policy policy = { .network.mode = mode, .admin.allow_unblock = true };

	*SBX_PUSH(&policy.egress.ports) = 443;
	sbx_strings_add(&policy.egress.feeds, "builtin");
	sbx_strings_add(&policy.egress.harness_hosts, "model.example");
	sbx_strings_add(&SBX_PUSH(&policy.credentials)->hosts, "api.example:8443");
	return policy;
}

static struct sbx_decision decide(const struct sbx_rules *rules, const struct row *row)
{
	struct sbx_destination to = parsed(row->destination);
	struct sbx_destination answer = row->answer ? parsed(row->answer) : to;

	return sbx_decide(rules, &to, row->answer ? &answer.address : NULL);
}

static void assert_remedy_works(const struct sbx_policy *policy, const struct row *row)
{
	SBX_AUTO(sbx_policy) amended = { 0 };
	struct sbx_error err;

	sbx_shape_copy(&sbx_policy_shape, policy, &amended);
	sbx_strings_add(&amended.egress.allow, row->entry);

	struct sbx_rules *rules = sbx_rules_new(&amended, &err);

	assert_true(decide(rules, row).allowed);
	sbx_rules_free(rules);
}

static void assert_rows(const struct sbx_policy *policy, const struct row *row)
{
	struct sbx_error err;
	struct sbx_rules *rules = sbx_rules_new(policy, &err);

	if (!rules)
		fail_msg("%s", err.message);
	for (; row->destination; row++) {
		struct sbx_destination to = parsed(row->destination);
		struct sbx_decision decision = decide(rules, row);
		SBX_AUTO_FREE char *remedy = sbx_decision_remedy(&decision, &to);

		if (!sbx_equal(decision.code, row->code) ||
		    decision.allowed != sbx_equal(row->code, "allowed") ||
		    !sbx_equal(remedy ? sbx_after(remedy, "sandbox policy allow ") : NULL,
		               row->entry))
			fail_msg("%s: %s, %s", row->destination, decision.code,
			         remedy ? remedy : "");
		if (row->entry)
			assert_remedy_works(policy, row);
	}
	sbx_rules_free(rules);
}

#define ROWS(...) ((const struct row[]){ __VA_ARGS__, { 0 } })

TEST(an_allow_list_opens_what_it_names)
{
	SBX_AUTO(sbx_policy) policy = policy_with(SBX_NETWORK_ALLOWLIST);

	sbx_strings_split(&policy.egress.lists, "registries forges toolchains docs", ' ');
	sbx_strings_split(&policy.egress.allow, "*.wide.example ssh.example:22 paste.rs", ' ');
	sbx_strings_split(&policy.egress.block, "bad.wide.example 203.0.113.128/25", ' ');
	assert_rows(&policy,
	            ROWS({ "a.b.wide.example", "203.0.113.1", "allowed" },
	                 { "wide.example", NULL, "not_allowlisted", "wide.example" },
	                 { "notwide.example", NULL, "not_allowlisted", "notwide.example" },
	                 { "a.wide.example:22", NULL, "port_not_allowed", "a.wide.example:22" },
	                 { "ssh.example:22", NULL, "allowed" },
	                 { "ssh.example", NULL, "not_allowlisted", "ssh.example" },
	                 { "bad.wide.example", NULL, "operator_block" },
	                 { "bad.wide.example:22", NULL, "port_not_allowed" },
	                 { "a.wide.example", "203.0.113.200", "operator_block" },
	                 { "a.wide.example", "64:ff9b::203.0.113.200", "operator_block" },
	                 { "github.com", NULL, "allowed" },
	                 { "githubusercontent.com", NULL, "allowed" },
	                 { "paste.rs", NULL, "allowed" },
	                 { "x.pastebin.com", NULL, "paste_site", "x.pastebin.com" }));
}

TEST(private_hosts_need_naming_and_internal_ones_never_open)
{
	SBX_AUTO(sbx_policy) policy = policy_with(SBX_NETWORK_OPEN);

	sbx_strings_add(&policy.egress.lists, "forges");
	sbx_strings_split(&policy.egress.allow,
	                  "localhost 169.254.0.0/16 wiki.example *.wide.example *.corp.internal "
	                  "10.251.0.0/16",
	                  ' ');
	assert_rows(&policy,
	            ROWS({ "any.example", "203.0.113.1", "allowed" },
	                 { "203.0.113.1", NULL, "ip_literal", "203.0.113.1" },
	                 { "localhost", NULL, "host_internal" },
	                 { "169.254.169.254", NULL, "host_internal" },
	                 { "wiki.example", "127.0.0.1", "host_internal" },
	                 { "wiki.example", "10.250.0.9", "allowed" },
	                 { "db.corp.internal", "10.250.0.9", "allowed" },
	                 { "any.example", "10.251.0.9", "allowed" },
	                 { "a.wide.example", "10.250.0.9", "private_network", "a.wide.example" },
	                 { "github.com", "10.250.0.9", "private_network", "github.com" },
	                 { "nas.lan", NULL, "private_network", "nas.lan" }));
}

TEST(deny_leaves_only_the_harness_and_credentials)
{
	SBX_AUTO(sbx_policy) policy = policy_with(SBX_NETWORK_DENY);

	policy.egress.ports.count = 0;
	sbx_strings_add(&policy.egress.allow, "a.example");
	sbx_strings_add(&policy.egress.unblocked, "a.example");
	assert_rows(&policy, ROWS({ "model.example", NULL, "allowed" },
	                          { "model.example:80", NULL, "network_denied" },
	                          { "api.example:8443", NULL, "allowed" },
	                          { "api.example", NULL, "network_denied" },
	                          { "a.example", NULL, "network_denied" }));
	sbx_strings_add(&policy.egress.block, "model.example");
	assert_rows(&policy, ROWS({ "model.example", NULL, "operator_block" }));
}

TEST(admin_limits_come_first)
{
	SBX_AUTO(sbx_policy) policy = policy_with(SBX_NETWORK_ALLOWLIST);

	sbx_strings_split(&policy.egress.allow, "a.bad.example other.example paste.rs", ' ');
	sbx_strings_add(&policy.egress.unblocked, "b.example");
	sbx_strings_add(&policy.admin.egress_block, "bad.example");
	assert_rows(&policy, ROWS({ "a.bad.example", NULL, "admin_block" },
	                          { "b.example", NULL, "allowed" }));
	assert_rows(&policy, ROWS({ "api.example:8443", "10.250.0.9", "allowed" }));
	policy.admin.hosts_locked = true;
	assert_rows(&policy, ROWS({ "api.example:8443", "10.250.0.9", "private_network" }));
	policy.admin.allow_unblock = false;
	assert_rows(&policy, ROWS({ "paste.rs", NULL, "paste_site" },
	                          { "b.example", NULL, "not_allowlisted" }));
	sbx_strings_split(&policy.admin.egress_allow_only, "only.example db.lan:5432", ' ');
	assert_rows(&policy, ROWS({ "only.example", NULL, "allowed" },
	                          { "db.lan:5432", "10.250.0.9", "allowed" },
	                          { "other.example", NULL, "admin_allow_only" },
	                          { "model.example", NULL, "admin_allow_only" }));
}

TEST(a_long_list_loses_no_entry)
{
	SBX_AUTO(sbx_policy) policy = policy_with(SBX_NETWORK_OPEN);

	for (int i = 0; i < 100000; i++)
		sbx_strings_addf(&policy.egress.block, "*.h%d.example", i);
	assert_rows(&policy, ROWS({ "a.h0.example", NULL, "operator_block" },
	                          { "a.h99999.example", NULL, "operator_block" },
	                          { "a.h100000.example", NULL, "allowed" }));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_allow_list_opens_what_it_names),
		cmocka_unit_test(private_hosts_need_naming_and_internal_ones_never_open),
		cmocka_unit_test(deny_leaves_only_the_harness_and_credentials),
		cmocka_unit_test(admin_limits_come_first),
		cmocka_unit_test(a_long_list_loses_no_entry),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
