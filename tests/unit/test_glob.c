#include "glob/glob.h"
#include "unit.h"

#include <fnmatch.h>

static int first_match(const char *patterns, const char *path)
{
	SBX_AUTO(sbx_strings) list = { 0 };

	sbx_strings_split(&list, patterns, ' ');

	struct sbx_globs *globs = sbx_globs_new(&list);
	int position = sbx_globs_match(globs, path);

	sbx_globs_free(globs);
	return position;
}

TEST(patterns_match_what_they_say)
{
	static const struct {
		const char *pattern, *matches, *misses;
	} cases[] = {
		{ ".env", "a/b/.ENV", "a/.env/b" },
		{ ".env.*", ".env.local", ".envrc" },
		{ "*.pem", "certs/.pem", "a.pem.txt" },
		{ "id_[rd]sa", "id_DSA", "id_xsa" },
		{ "a?c", "abc", "a/c" },
		{ "config/*.key", "config/a.key", "x/config/a.key" },
		{ "config/*.key", "Config/a.key", "config/x/a.key" },
		{ "./top", "top", "x/top" },
		{ "secrets/", "x/secrets", "secrets2" },
		{ ".vscode/**", ".vscode", ".vscode2/a" },
		{ ".vscode/**", ".vscode/a/b", "x/.vscode/a" },
		{ "**/a/**/b", "a/b", "a/b/c" },
		{ "**/a/**/b", "x/a/b/a/y/b", "b/a" },
	};

	for (size_t i = 0; i < SBX_COUNT(cases); i++)
		if (first_match(cases[i].pattern, cases[i].matches) != 0 ||
		    first_match(cases[i].pattern, cases[i].misses) != -1)
			fail_msg("%s", cases[i].pattern);
	assert_int_equal(first_match("*.key *.pem a.*", "a.pem"), 1);
}

static char *random_text(const char *alphabet, size_t length, unsigned *seed)
{
	char *text = sbx_alloc(length + 1);

	for (size_t i = 0; i < length; i++)
		text[i] = alphabet[rand_r(seed) % strlen(alphabet)];
	return text;
}

TEST(the_filter_loses_no_match)
{
	SBX_AUTO(sbx_strings) patterns = { 0 };
	unsigned seed = 1;

	while (patterns.count < 150)
		*SBX_PUSH(&patterns) = random_text("aaabbbAB*?[]", 4 + rand_r(&seed) % 4, &seed);

	struct sbx_globs *globs = sbx_globs_new(&patterns);

	for (int round = 0; round < 5000; round++) {
		SBX_AUTO_FREE char *name = random_text("abAB]", 1 + rand_r(&seed) % 7, &seed);
		int expected = (int)patterns.count - 1, found = -1;

		for (; expected >= 0; expected--)
			if (fnmatch(patterns.items[expected], name, FNM_CASEFOLD) == 0)
				found = expected;
		assert_int_equal(sbx_globs_match(globs, name), found);
	}
	sbx_globs_free(globs);
}

TEST(many_stars_finish)
{
	char path[4000] = "";

	memset(path, 'a', 255);
	assert_int_equal(first_match("*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b", path), -1);
	for (size_t i = 0; i < sizeof(path) - 1; i++)
		path[i] = i % 2 ? '/' : 'a';
	assert_int_equal(first_match("**/a/**/a/**/a/**/a/**/a/**/a/**/a/**/a/**/b", path), -1);
}

TEST(what_is_no_project_glob_is_refused)
{
	static const char *const cases[][2] = {
		{ "", "no file" },      { "/etc/x", "relative" }, { "~/x", "relative" },
		{ "C:/x", "relative" }, { "a/../b", "leaves" },   { "a\\b", "backslash" },
		{ "!keep", "negated" }, { "*.{a,b}", "braces" },
	};
	struct sbx_error err;

	assert_int_equal(sbx_glob_check("a..b/**/{x}", &err), 0);
	for (size_t i = 0; i < SBX_COUNT(cases); i++) {
		assert_int_equal(sbx_glob_check(cases[i][0], &err), -1);
		assert_contains(err.message, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(patterns_match_what_they_say),
		cmocka_unit_test(the_filter_loses_no_match),
		cmocka_unit_test(many_stars_finish),
		cmocka_unit_test(what_is_no_project_glob_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
