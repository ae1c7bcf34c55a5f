#include "unit.h"

#include "toml/toml.h"

static void assert_reads_as(const char *toml, const char *json)
{
	SBX_AUTO_JSON jv expected = jv_parse(json);
	SBX_AUTO_JSON jv table = jv_invalid();
	SBX_AUTO_JSON jv again = jv_invalid();
	SBX_AUTO(sbx_buffer) printed = { 0 };
	struct sbx_error err;

	assert_int_equal(sbx_toml_parse(toml, strlen(toml), &table, &err), 0);
	assert_true(jv_equal(jv_copy(table), jv_copy(expected)));
	sbx_toml_print(&printed, table);
	assert_int_equal(sbx_toml_parse(printed.data, printed.length, &again, &err), 0);
	assert_true(jv_equal(jv_copy(again), jv_copy(expected)));
}

TEST(scalars)
{
	assert_reads_as("a = [1_000, -0x10, 0o17, 0b11, 1.5e1, true,]",
	                "{\"a\": [1000, -16, 15, 3, 15, true]}");
	assert_reads_as("a = \"\\t\\\"\\u00e9\\U0001F600#\"\nb = 'c:\\d' # comment\n\"\" = ''",
	                "{\"a\": \"\\t\\\"é😀#\", \"b\": \"c:\\\\d\", \"\": \"\"}");
	assert_reads_as("a = \"\"\"\none \\\n  two\n\"\"\"\"\nb = '''it's'''",
	                "{\"a\": \"one two\\n\\\"\", \"b\": \"it's\"}");
}

TEST(what_json_cannot_hold_is_printed_as_it_was)
{
	const char *text = "a = [1979-05-27 07:32:00Z, 07:32:00, nan, -inf, 9223372036854775807]\n";
	SBX_AUTO_JSON jv table = jv_invalid();
	SBX_AUTO(sbx_buffer) printed = { 0 };
	struct sbx_error err;

	assert_int_equal(sbx_toml_parse(text, strlen(text), &table, &err), 0);
	sbx_toml_print(&printed, table);
	assert_string_equal(printed.data, text);
}

TEST(tables)
{
	assert_reads_as("", "{}");
	assert_reads_as("\xef\xbb\xbf a . b = {c.d = 1}\r\n\r\n[ x.\"y.z\" ]\r\n[x]\r\nw = 2\r\n",
	                "{\"a\": {\"b\": {\"c\": {\"d\": 1}}}, \"x\": {\"y.z\": {}, \"w\": 2}}");
	assert_reads_as("[[a]]\n[[a]]\nn = 1\n[[a.b]]\nm = [\n 1, # one\n 2\n]\n[a.c]",
	                "{\"a\": [{}, {\"n\": 1, \"b\": [{\"m\": [1, 2]}], \"c\": {}}]}");
}

TEST(what_is_no_toml_is_refused_by_its_line)
{
	static const char *const faults[] = {
		"a = 2",
		"b",
		"b = ",
		"b = \"open",
		"b = 1 c = 2",
		"b = [1 2]",
		"[a]",
		"[[a]]",
		"a.b = 1",
		"b = \"\\u0000\"",
		"b = \"\\q\"",
		"b = _",
		"b = 0o",
		"[b",
		"b = \"\\",
		"b = [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]",
		"[[b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b]]",
	};

	for (size_t i = 0; i < SBX_COUNT(faults); i++) {
		SBX_AUTO_FREE char *text = sbx_format("a = 1\n%s", faults[i]);
		SBX_AUTO_JSON jv table = jv_invalid();
		struct sbx_error err;

		assert_int_equal(sbx_toml_parse(text, strlen(text), &table, &err), -1);
		assert_contains(err.message, "line 2");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(scalars),
		cmocka_unit_test(what_json_cannot_hold_is_printed_as_it_was),
		cmocka_unit_test(tables),
		cmocka_unit_test(what_is_no_toml_is_refused_by_its_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
