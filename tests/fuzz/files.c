/* The files that a project, and so a sandbox, can hand us. */
#include "fuzz.h"

#include "dotenv/mask.h"
#include "glob/glob.h"
#include "policy/layer.h"
#include "toml/toml.h"

/* A struct comes out the same from text as from libjq's tree of that text. */
static void compare_decodings(const char *text, size_t length, jv json)
{
	SBX_AUTO(sbx_policy) from_text = { 0 };
	SBX_AUTO(sbx_policy) from_tree = { 0 };
	struct sbx_error text_err = { 0 }, tree_err = { 0 };
	int parsed = sbx_shape_parse(&sbx_policy_shape, text, length, &from_text, &text_err);

	MUST(parsed < 0 || jv_is_valid(json));
	if (!jv_is_valid(json))
		return;
	MUST(sbx_shape_decode(&sbx_policy_shape, json, &from_tree, &tree_err) == parsed);
	MUST(sbx_equal(text_err.message, tree_err.message));
	MUST(parsed < 0 || jv_equal(sbx_shape_encode(&sbx_policy_shape, &from_text),
	                            sbx_shape_encode(&sbx_policy_shape, &from_tree)));
}

struct sample {
	struct sbx_strings texts;
	int64_t number;
	jv any;
};
SBX_SHAPED(sample)
SBX_SHAPE(sample, SBX_TEXT_LIST(sample, texts), SBX_INT(sample, number), SBX_JSON(sample, any));

/* Any text, under each type of member and under none, is read and printed as libjq has it. */
static void compare_as_member(const char *key, const char *text, size_t length)
{
	SBX_AUTO(sbx_buffer) whole = { 0 };
	SBX_AUTO(sbx_buffer) printed = { 0 };
	SBX_AUTO(sample) ours = { 0 };
	SBX_AUTO(sample) theirs = { 0 };
	SBX_AUTO_JSON jv tree = jv_invalid();
	struct sbx_error err;

	sbx_buffer_addf(&whole, "{\"%s\":", key);
	sbx_buffer_add(&whole, text, length);
	sbx_buffer_add_text(&whole, "}");

	bool is_json = sbx_json_parse(whole.data, whole.length, &tree, &err) == 0;
	bool is_read = sbx_shape_parse_later(&sample_shape, whole.data, whole.length,
	                                     SBX_NEW_KEYS_SKIPPED, &ours, &err) == 0;

	MUST(is_json || !is_read);
	if (!is_json || sbx_shape_decode(&sample_shape, tree, &theirs, &err) < 0)
		return;
	MUST(is_read);
	sbx_shape_print(&sample_shape, &ours, &printed);
	MUST(ours.number == theirs.number && jv_equal(sbx_shape_encode(&sample_shape, &ours),
	                                              sbx_shape_encode(&sample_shape, &theirs)));
	MUST(jv_is_valid(ours.any) ||
	     jv_equal(jv_parse(printed.data), sbx_shape_encode(&sample_shape, &theirs)));
}

void fuzz_json(char *text, size_t length)
{
	SBX_AUTO_JSON jv json = jv_invalid();
	SBX_AUTO_JSON jv again = jv_invalid();
	SBX_AUTO(sbx_buffer) printed = { 0 };
	struct sbx_error err;
	int parsed = sbx_json_parse(text, length, &json, &err);

	compare_decodings(text, length, json);
	for (const char *const *key =
	             (const char *const[]){ "texts", "number", "any", "unknown", NULL };
	     *key; key++)
		compare_as_member(*key, text, length);
	if (parsed < 0)
		return;
	sbx_json_print(&printed, json, SBX_JSON_COMPACT);
	MUST(sbx_json_parse(printed.data, printed.length, &again, &err) == 0);
	for (size_t i = 0; i + 1 < printed.length; i++)
		MUST(printed.data[i] >= ' ' && printed.data[i] <= '~');
}

void fuzz_toml(char *text, size_t length)
{
	SBX_AUTO_JSON jv table = jv_invalid();
	SBX_AUTO_JSON jv again = jv_invalid();
	SBX_AUTO(sbx_buffer) printed = { 0 };
	struct sbx_error err;

	if (sbx_toml_parse(text, length, &table, &err) < 0)
		return;
	sbx_toml_print(&printed, table);
	MUST(sbx_toml_parse(printed.data ?: "", printed.length, &again, &err) == 0);
	MUST(jv_equal(jv_copy(table), jv_copy(again)));
}

void fuzz_dotenv(char *text, SBX_UNUSED size_t length)
{
	SBX_AUTO(sbx_dotenv) real = { 0 };
	SBX_AUTO(sbx_dotenv) shown = { 0 };

	sbx_dotenv_parse(text, &real);

	SBX_AUTO_FREE char *mask = sbx_dotenv_mask(&real, &(struct sbx_strings){ 0 }, "seed");

	sbx_dotenv_parse(mask ?: "", &shown);
	SBX_EACH(entry, &shown)
		MUST(sbx_dotenv_find(&real, entry->name));
	SBX_EACH(entry, &real)
		MUST(sbx_dotenv_find(&shown, entry->name));
}

void fuzz_policy(char *text, size_t length)
{
	static const enum sbx_file_kind kinds[] = { SBX_IN_PACK, SBX_IN_CONFIG, SBX_IN_ADMIN };

	for (size_t i = 0; i < SBX_COUNT(kinds); i++) {
		SBX_AUTO(sbx_layer) layer = { .path = sbx_strdup("/file.yaml") };
		struct sbx_error err;

		sbx_buffer_add(&layer.text, text, length);
		MUST(sbx_layer_parse(&layer, kinds[i], &err) == 0 ||
		     strstr(err.message, "file.yaml"));
	}
}

/* A pattern, a newline and a path. */
void fuzz_glob(char *text, SBX_UNUSED size_t length)
{
	SBX_AUTO(sbx_strings) patterns = { 0 };
	struct sbx_error err;
	char *path = text;

	sbx_strings_add(&patterns, strsep(&path, "\n"));
	if (!path || !*path || sbx_glob_check(patterns.items[0], &err) < 0)
		return;

	struct sbx_globs *globs = sbx_globs_new_masks(&patterns);

	MUST(sbx_globs_match(globs, path) < 0 || sbx_globs_cover(globs, path));
	sbx_globs_free(globs);
}
