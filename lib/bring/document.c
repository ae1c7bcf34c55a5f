#include "bring/document.h"

#include "base/list.h"
#include "base/text.h"
#include "toml/toml.h"

#define SPACE " \t\r\n"

static bool is_toml(const char *path)
{
	return sbx_equal(strrchr(path, '.'), ".toml");
}

const char *sbx_document_after_string(const char *at)
{
	for (at++; *(at += strcspn(at, "\"\\")) == '\\' && at[1];)
		at += 2;
	return at + (*at != '\0');
}

static size_t comment_length(const char *at)
{
	const char *end = sbx_after(at, "/*") ? strstr(at + 2, "*/") : NULL;

	return end ? (size_t)(end + 2 - at) : sbx_after(at, "//") ? strcspn(at, "\n") : 0;
}

/* Blanks comments and trailing commas, so that an error's position still holds. */
static void make_strict(char *at)
{
	for (char *comma = NULL; *(at += strspn(at, SPACE));) {
		size_t length = *at == '/' ? comment_length(at) : 0;

		if (length) {
			memset(at, ' ', length);
			continue;
		}
		if (sbx_after(at, "/*"))
			return;
		if (comma && (*at == '}' || *at == ']'))
			*comma = ' ';
		comma = *at == ',' ? at : NULL;
		at = *at == '"' ? (char *)sbx_document_after_string(at) : at + 1;
	}
}

int sbx_document_parse(const char *path, const char *text, jv *document, struct sbx_error *err)
{
	if (is_toml(path))
		return sbx_toml_parse(text, strlen(text), document, err);

	SBX_AUTO_FREE char *json = sbx_strdup(sbx_after(text, SBX_BYTE_ORDER_MARK) ?: text);

	make_strict(json);
	if (!json[strspn(json, SPACE)])
		sbx_replace(&json, sbx_strdup("{}"));
	if (sbx_json_parse(json, strlen(json), document, err) < 0)
		return -1;
	if (jv_get_kind(*document) != JV_KIND_OBJECT)
		return sbx_fail(err, "bad_json", "the JSON is no object");
	return 0;
}

void sbx_document_print(const char *path, jv document, struct sbx_buffer *out)
{
	if (is_toml(path))
		sbx_toml_print(out, document);
	else
		sbx_json_print(out, document, SBX_JSON_INDENTED);
}

jv sbx_document_merge(jv old, jv new, enum sbx_merge_keeps keeps)
{
	jv_kind kind = jv_get_kind(old) == jv_get_kind(new) ? jv_get_kind(old) : JV_KIND_INVALID;

	if (kind == JV_KIND_ARRAY)
		return keeps == SBX_KEEP_LISTS ? old : jv_array_concat(old, jv_copy(new));
	if (kind == JV_KIND_OBJECT) {
		SBX_JSON_EACH(each, new)
			sbx_json_set(&old, each.key,
			             sbx_document_merge(sbx_json_member(old, each.key), each.value,
			                                keeps));
		return old;
	}
	if (keeps == SBX_KEEP_SCALARS && jv_is_valid(old))
		return old;
	jv_free(old);
	return jv_copy(new);
}

static void split_keys(const char *member, struct sbx_strings *keys)
{
	struct sbx_buffer key = { 0 };

	for (; *member; member++) {
		if (*member == '.')
			*SBX_PUSH(keys) = sbx_buffer_take(&key);
		else
			sbx_buffer_add(&key, *member == '\\' && member[1] ? ++member : member, 1);
	}
	*SBX_PUSH(keys) = sbx_buffer_take(&key);
}

jv sbx_document_get_for(jv document, const char *member, const char *project)
{
	SBX_AUTO(sbx_strings) keys = { 0 };
	jv value = jv_copy(document);

	split_keys(member, &keys);
	SBX_EACH(key, &keys) {
		SBX_AUTO_JSON jv outer = value;

		value = sbx_json_member(outer, sbx_equal(*key, "{{project}}") ? project : *key);
	}
	return value;
}

jv sbx_document_get(jv document, const char *member)
{
	return sbx_document_get_for(document, member, "");
}

jv sbx_document_of(const char *member, jv value)
{
	SBX_AUTO(sbx_strings) keys = { 0 };

	split_keys(member, &keys);
	for (size_t i = keys.count; i-- > 0;)
		value = jv_object_set(jv_object(), jv_string(keys.items[i]), value);
	return value;
}
