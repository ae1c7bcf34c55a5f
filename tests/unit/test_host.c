#include "base/list.h"
#include "host/host.h"
#include "unit.h"

TEST(a_destination_has_one_reading)
{
	static const char *const accepted[][2] = {
		{ "Example.ORG.", "example.org:443" },
		{ "_a.example.org:22", "_a.example.org:22" },
		{ "203.0.113.1:80", "203.0.113.1:80" },
		{ "[2606:0:0::1]:80", "[2606::1]:80" },
	};
	static const char *const refused[] = {
		"",
		".",
		"a..b",
		"a b",
		"a/b",
		"a@b",
		"a:",
		"a:0",
		"a:+1",
		"a:65536",
		"2130706433",
		"0x7f.1",
		"127.1",
		"0177.0.0.1",
		"1.2.3.4.",
		"[::ffff:1.2.3.4]",
		"[1.2.3.4]",
		"[::1]x",
		"[fe80::1%lo]",
		"b\u00fccher.example",
		"*.example.org",
	};
	struct sbx_destination parsed;
	struct sbx_error err;

	for (size_t i = 0; i < SBX_COUNT(accepted); i++) {
		const char *text = accepted[i][0];

		assert_int_equal(sbx_destination_parse(text, strlen(text), 443, &parsed, &err), 0);

		SBX_AUTO_FREE char *shown = sbx_destination_format(&parsed);

		assert_string_equal(shown, accepted[i][1]);
	}
	for (size_t i = 0; i < SBX_COUNT(refused); i++)
		if (sbx_destination_parse(refused[i], strlen(refused[i]), 443, &parsed, &err) == 0)
			fail_msg("accepted '%s'", refused[i]);
	assert_int_equal(sbx_destination_parse("a\0.example.org", 14, 443, &parsed, &err), -1);
}

TEST(patterns_get_their_canonical_spelling)
{
	static const char *const cases[][2] = {
		{ " GitHub.com.:22\r", "github.com:22" },
		{ "*.B\u00dcCHER.example:8443", "*.xn--bcher-kva.example:8443" },
		{ "*.githubusercontent.com", "*.githubusercontent.com" },
		{ "10.1.2.3/16", "10.1.0.0/16" },
		{ "10.0.0.0/8:5432", "10.0.0.0/8:5432" },
		{ "10.1.2.3/32", "10.1.2.3" },
		{ "FD12:0::/32", "fd12::/32" },
		{ "[fd12::/32]:22", "[fd12::/32]:22" },
	};
	struct sbx_error err;

	for (size_t i = 0; i < SBX_COUNT(cases); i++) {
		SBX_AUTO_FREE char *clean =
			sbx_host_pattern_clean(cases[i][0], SBX_PATTERN_ALLOW, &err);

		assert_string_equal(clean ? clean : err.message, cases[i][1]);
	}
}

TEST(a_bad_pattern_is_told_what_to_write)
{
	static const char *const cases[][2] = {
		{ "https://me:secret@example.org:8443/a?b", "write 'example.org:8443'" },
		{ "example.org/simple", "write 'example.org'" },
		{ "git@example.org:team/app.git", "write 'example.org:22'" },
		{ ".example.org", "write '*.example.org'" },
		{ "*", "every host" },
		{ "*:443", "every host" },
		{ "a.*.org", "first label" },
		{ "*.com", "public suffix" },
		{ "*.CO.uk.", "public suffix" },
		{ "8.0.0.0/7", "too wide" },
		{ "2000::/3", "too wide" },
		{ "::/64", "too wide" },
		{ "10.0.0.0/33", "not a range" },
		{ "fd00::/16:22", "not a range" },
	};
	struct sbx_error err;

	for (size_t i = 0; i < SBX_COUNT(cases); i++) {
		assert_null(sbx_host_pattern_clean(cases[i][0], SBX_PATTERN_ALLOW, &err));
		assert_contains(err.message, cases[i][1]);
		assert_null(strstr(err.message, "secret"));
	}

	SBX_AUTO_FREE char *blocked = sbx_host_pattern_clean("*.com", SBX_PATTERN_BLOCK, &err);

	assert_non_null(blocked);
	assert_null(sbx_host_pattern_clean("*.example.org", SBX_PATTERN_EXACT, &err));
}

static void assert_class(const char *hosts, enum sbx_host_class expected)
{
	SBX_AUTO(sbx_strings) list = { 0 };
	struct sbx_destination to;
	struct sbx_error err;

	sbx_strings_split(&list, hosts, ' ');
	SBX_EACH(host, &list) {
		assert_int_equal(sbx_destination_parse(*host, strlen(*host), 1, &to, &err), 0);
		if ((to.is_address ? sbx_address_class(&to.address) : sbx_name_class(to.host)) !=
		    expected)
			fail_msg("wrong class for %s", *host);
	}
}

TEST(hosts_fall_into_classes)
{
	assert_class("0.0.0.0 127.9.9.9 169.254.169.254 100.100.100.200 224.0.0.1 255.255.255.255 "
	             ":: ::1 fe80::1 ff02::1 fd00:ec2::254 64:ff9b::7f00:1 2002:7f00:1:: "
	             "a.localhost metadata.google.internal",
	             SBX_HOST_INTERNAL);
	assert_class("10.0.0.1 172.31.255.255 192.168.0.1 100.64.0.1 fd12::1 64:ff9b::a00:1 wiki "
	             "db.internal nas.home.arpa",
	             SBX_HOST_PRIVATE);
	assert_class("172.32.0.1 100.128.0.1 203.0.113.1 2606::1 64:ff9b::cb00:7101 example.org "
	             "local.example.org",
	             SBX_HOST_PUBLIC);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_destination_has_one_reading),
		cmocka_unit_test(patterns_get_their_canonical_spelling),
		cmocka_unit_test(a_bad_pattern_is_told_what_to_write),
		cmocka_unit_test(hosts_fall_into_classes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
