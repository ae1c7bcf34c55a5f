#include "base/text.h"
#include "toml/scalar.h"

/* So that a document stays within what sbx_json_parse() takes. */
#define MAX_DEPTH (SBX_JSON_MAX_DEPTH / 2)

struct parser {
	const char *at;
	int depth;
};

static bool take(struct parser *parser, const char *word)
{
	parser->at += strspn(parser->at, " \t");

	const char *rest = sbx_after(parser->at, word);

	parser->at = rest ?: parser->at;
	return rest;
}

static bool take_line_end(struct parser *parser)
{
	if (take(parser, "#"))
		parser->at = strchrnul(parser->at, '\n');
	return take(parser, "\n") || take(parser, "\r\n") || !*parser->at;
}

static void skip_blank_lines(struct parser *parser)
{
	while (take_line_end(parser) && *parser->at)
		continue;
}

/* Takes the member out, so that changing it copies nothing. It is invalid if there is none. */
static jv detach(jv *table, jv key)
{
	jv member = jv_object_get(jv_copy(*table), jv_copy(key));

	*table = jv_object_set(*table, jv_copy(key), jv_null());
	return member;
}

/* Reads the rest of a dotted key and all that belongs to it. */
typedef bool filler(struct parser *parser, jv *value);

static bool descend(struct parser *parser, jv *table, filler *fill);

/* Below an array of tables, a key means the last of them. */
static bool descend_below(struct parser *parser, jv *value, filler *fill)
{
	if (!jv_is_valid(*value))
		*value = jv_object();
	if (jv_get_kind(*value) != JV_KIND_ARRAY)
		return descend(parser, value, fill);

	int last = jv_array_length(jv_copy(*value)) - 1;

	if (last < 0)
		return false;

	jv table = jv_array_get(jv_copy(*value), last);

	*value = jv_array_set(*value, last, jv_null());

	bool ok = ++parser->depth <= MAX_DEPTH && descend(parser, &table, fill);

	parser->depth--;
	*value = jv_array_set(*value, last, table);
	return ok;
}

static bool descend(struct parser *parser, jv *table, filler *fill)
{
	parser->at += strspn(parser->at, " \t");

	SBX_AUTO_JSON jv key = sbx_toml_key(&parser->at);

	if (!jv_is_valid(key) || jv_get_kind(*table) != JV_KIND_OBJECT ||
	    ++parser->depth > MAX_DEPTH)
		return false;

	SBX_AUTO_JSON jv value = detach(table, key);
	bool ok = take(parser, ".") ? descend_below(parser, &value, fill) : fill(parser, &value);

	if (ok)
		*table = jv_object_set(*table, jv_copy(key), jv_copy(value));
	parser->depth--;
	return ok;
}

static filler read_value;

static bool fill_pair(struct parser *parser, jv *value)
{
	return !jv_is_valid(*value) && take(parser, "=") && read_value(parser, value);
}

static bool append(struct parser *parser, jv *array, filler *fill)
{
	SBX_AUTO_JSON jv item = jv_invalid();
	bool ok = ++parser->depth <= MAX_DEPTH && fill(parser, &item);

	if (ok)
		*array = jv_array_append(*array, jv_copy(item));
	parser->depth--;
	return ok;
}

static bool read_item(struct parser *parser, jv *array)
{
	return append(parser, array, read_value);
}

static bool read_pair(struct parser *parser, jv *table)
{
	return descend(parser, table, fill_pair);
}

static bool read_until(struct parser *parser, const char *end, filler *read_one, jv *value)
{
	do {
		skip_blank_lines(parser);
		if (take(parser, end))
			return true;
		if (!read_one(parser, value))
			return false;
		skip_blank_lines(parser);
	} while (take(parser, ","));
	return take(parser, end);
}

static bool read_value(struct parser *parser, jv *value)
{
	if (take(parser, "[")) {
		*value = jv_array();
		return read_until(parser, "]", read_item, value);
	}
	if (take(parser, "{")) {
		*value = jv_object();
		return read_until(parser, "}", read_pair, value);
	}
	*value = sbx_toml_scalar(&parser->at);
	return jv_is_valid(*value);
}

/* Up to the next header. */
static bool read_pairs(struct parser *parser, jv *table)
{
	for (skip_blank_lines(parser); *parser->at && *parser->at != '['; skip_blank_lines(parser))
		if (!read_pair(parser, table) || !take_line_end(parser))
			return false;
	return true;
}

static bool fill_table(struct parser *parser, jv *table)
{
	if (!jv_is_valid(*table))
		*table = jv_object();
	return jv_get_kind(*table) == JV_KIND_OBJECT && take(parser, "]") &&
	       take_line_end(parser) && read_pairs(parser, table);
}

static bool fill_array(struct parser *parser, jv *array)
{
	if (!jv_is_valid(*array))
		*array = jv_array();
	return jv_get_kind(*array) == JV_KIND_ARRAY && take(parser, "]") &&
	       append(parser, array, fill_table);
}

int sbx_toml_parse(const char *text, size_t length, jv *table, struct sbx_error *err)
{
	struct parser parser = { sbx_after(text, SBX_BYTE_ORDER_MARK) ?: text };
	size_t line = 1;

	*table = jv_object();
	if (strlen(text) != length || !sbx_utf8_valid(text, length))
		return sbx_fail(err, "bad_toml", "the TOML is no text in UTF-8");

	bool ok = read_pairs(&parser, table);

	while (ok && take(&parser, "["))
		ok = descend(&parser, table, take(&parser, "[") ? fill_array : fill_table);
	if (ok)
		return 0;
	for (; text < parser.at; text++)
		line += *text == '\n';
	return sbx_fail(err, "bad_toml", "the TOML is not valid on line %zu", line);
}
