#include "base/file.h"
#include "base/path.h"
#include "base/route.h"
#include "unit.h"

static char *top;

static int make_tree(SBX_UNUSED void **state)
{
	static const char *const links[][2] = {
		{ "project/out", "../other" }, { "in", "project/sub" }, { "round", "project/out" },
		{ "away", "other" },           { "loop", "loop" },
	};
	SBX_AUTO_FREE char *name = sbx_path_join(getenv("TMPDIR") ?: "/tmp", "route.XXXXXX");

	assert_non_null(mkdtemp(name));
	assert_non_null(top = realpath(name, NULL));
	assert_false(chdir(top) || mkdir("project", 0700) || mkdir("project/sub", 0700) ||
	             mkdir("other", 0700));
	for (size_t i = 0; i < SBX_COUNT(links); i++)
		assert_int_equal(symlink(links[i][1], links[i][0]), 0);
	return 0;
}

static int remove_tree(SBX_UNUSED void **state)
{
	SBX_AUTO_FREE char *path = SBX_TAKE(top);
	struct sbx_error err;

	return sbx_tree_remove(AT_FDCWD, path, &err);
}

TEST(a_route_has_each_link_and_the_end)
{
	static const struct {
		const char *path, *end, *texts;
		bool exists;
	} cases[] = {
		{ "project/sub", "project/sub", "", true },
		{ "round", "other", "project/out ../other", true },
		{ "in/./..", "project", "project/sub", true },
		{ "away/new/file", "other/new/file", "other", false },
		{ "new/deep/../../away", "other", "other", false },
	};

	for (size_t i = 0; i < SBX_COUNT(cases); i++) {
		SBX_AUTO_FREE char *path = sbx_path_join(top, cases[i].path);
		SBX_AUTO(sbx_route) route = { 0 };

		sbx_route_trace(path, &route);

		SBX_AUTO_FREE char *texts = sbx_strings_join(&route.texts, " ");

		assert_string_equal(sbx_path_within(route.end, top), cases[i].end);
		assert_string_equal(texts, cases[i].texts);
		assert_int_equal(route.exists, cases[i].exists);
	}
}

static bool leads_through_project(const char *name)
{
	SBX_AUTO_FREE char *path = sbx_path_join(top, name);
	SBX_AUTO_FREE char *project = sbx_path_join(top, "project");

	return sbx_path_leads_through(path, project);
}

TEST(a_path_leads_through_a_folder_that_can_steer_it)
{
	assert_true(leads_through_project("project/new"));
	assert_true(leads_through_project("in"));
	assert_true(leads_through_project("round/file"));
	assert_true(leads_through_project("project/sub/../../other"));
	assert_true(leads_through_project("new/../round"));
	assert_true(leads_through_project("loop"));

	assert_false(leads_through_project("project"));
	assert_false(leads_through_project("project/../other"));
	assert_false(leads_through_project("away/file"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_route_has_each_link_and_the_end),
		cmocka_unit_test(a_path_leads_through_a_folder_that_can_steer_it),
	};

	return cmocka_run_group_tests(tests, make_tree, remove_tree);
}
