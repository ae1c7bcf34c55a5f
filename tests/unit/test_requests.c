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

TEST(doubt_counts_against_a_request)
{
	static const struct {
		const char *host, *method, *target, *code;
	} cases[] = {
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
	struct sbx_destination to;
	struct sbx_error err;
	struct sbx_request_rules *rules = sbx_request_rules_new(&policy, &err);

	for (size_t i = 0; i < SBX_COUNT(cases); i++) {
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

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(doubt_counts_against_a_request) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
