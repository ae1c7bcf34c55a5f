#include "egress/requests.h"
#include "unit.h"

#define ONE(text)                                                                                  \
	{                                                                                          \
		(char *[]){ text }, 1                                                              \
	}

static const struct sbx_policy policy = {
	.egress.harness_hosts = ONE("model.example.com"),
	.requests = {
		.block = ONE("GET *.example.com /@scope%2fname/private/**"),
		.read_only = ONE("*"),
		.allow = ONE("POST git.example.com /*/fetch"),
		.model_host = "gateway.example.com:8443",
	},
};

struct verdict {
	const char *host, *method, *target, *code;
};

static void assert_verdicts(const struct sbx_policy *under, const struct verdict *cases,
                            size_t count)
{
	struct sbx_destination to;
	struct sbx_error err;
	struct sbx_request_rules *rules = sbx_request_rules_new(under, &err);

	for (size_t i = 0; i < count; i++) {
		assert_int_equal(sbx_destination_parse(cases[i].host, strlen(cases[i].host),
		                                       SBX_HTTPS_PORT, &to, &err),
		                 0);

		struct sbx_decision got =
			sbx_decide_request(rules, &to, cases[i].method, cases[i].target);

		if (!sbx_equal(got.code, cases[i].code) ||
		    got.allowed != sbx_equal(got.code, "allowed"))
			fail_msg("%s %s: %s", cases[i].method, cases[i].target, got.code);
	}
	sbx_request_rules_free(rules);
}

TEST(doubt_counts_against_a_request)
{
	static const struct verdict cases[] = {
		{ "git.example.com", "GET", "/@scope%2fname/public", "allowed" },
		{ "git.example.com", "GET", "/@scope%2Fname/private", "request_blocked" },
		{ "git.example.com", "get", "/@SCOPE\\name//private;a/b?c", "request_blocked" },
		{ "git.example.com", "GET", "/a%2fb/%2e%2e/x", "unclear_path" },
		{ "git.example.com", "GET", "/a/..;/x", "unclear_path" },
		{ "git.example.com", "GET", "/a%00", "unclear_path" },
		{ "git.example.org", "GET", "/a/../x", "allowed" },
		{ "git.example.com", "POST", "/app/fetch/?x=/..", "allowed" },
		{ "git.example.com", "POST", "/app/FETCH", "read_only" },
		{ "git.example.com", "POST", "/app%2fpush/fetch", "read_only" },
		{ "git.example.com", "POST", "/push%3f/fetch", "read_only" },
		{ "git.example.com", "POST", "/push?/fetch", "read_only" },
		{ "git.example.com", "POST", "/../fetch", "read_only" },
		{ "git.example.com", SBX_WEBSOCKET, "/", "read_only" },
		{ "model.example.com", "POST", "/", "allowed" },
		{ "model.example.com:80", "POST", "/", "read_only" },
		{ "gateway.example.com:8443", "POST", "/", "allowed" },
	};

	assert_verdicts(&policy, cases, SBX_COUNT(cases));
}

TEST(a_private_registry_serves_only_installs)
{
	static const struct verdict cases[] = {
		{ "npm.example.com", "GET", "/tiny", "allowed" },
		{ "npm.example.com", "POST", "/-/npm/v1/security/advisories/bulk", "allowed" },
		{ "npm.example.com", "POST", "/team/app.git/git-upload-pack", "allowed" },
		{ "npm.example.com", "PUT", "/tiny", "install_only" },
		{ "npm.example.com", "PUT", "/ours", "allowed" },
		{ "npm.example.com", "POST", "/team/app.git/git-receive-pack", "install_only" },
		{ "npm.example.com", "POST", "/api/repos/a/b/contents/git-upload-pack",
		  "install_only" },
		{ "npm.example.com", "POST", "/-/npm/v1/security/../../../../x", "install_only" },
		{ "npm.example.com", SBX_WEBSOCKET, "/", "install_only" },
		{ "npm.example.com:22", "PUT", "/tiny", "allowed" },
		{ "www.example.com", "PUT", "/tiny", "allowed" },
	};
	const struct sbx_policy with_registry = {
		.egress.registries = ONE("npm.example.com"),
		.requests.allow = ONE("PUT npm.example.com /ours"),
	};

	assert_verdicts(&with_registry, cases, SBX_COUNT(cases));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(doubt_counts_against_a_request),
		cmocka_unit_test(a_private_registry_serves_only_installs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
