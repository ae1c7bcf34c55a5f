#include "yaml/edit.h"

#include "base/text.h"

#define INDENT 2

/* The parser counts characters. */
static size_t offset_of(const struct sbx_buffer *text, size_t characters)
{
	size_t offset =
		sbx_after(text->data, SBX_BYTE_ORDER_MARK) ? strlen(SBX_BYTE_ORDER_MARK) : 0;

	for (; characters && offset < text->length; characters--)
		while ((text->data[++offset] & 0xc0) == 0x80)
			continue;
	return offset;
}

static size_t line_start(const struct sbx_buffer *text, size_t offset)
{
	while (offset && text->data[offset - 1] != '\n')
		offset--;
	return offset;
}

static size_t next_line(const struct sbx_buffer *text, size_t offset)
{
	const char *end = strchr(text->data + offset, '\n');

	return end ? (size_t)(end + 1 - text->data) : text->length;
}

static void splice_text(struct sbx_buffer *text, size_t start, size_t end, const char *inserted)
{
	struct sbx_buffer result = { 0 };

	sbx_buffer_add(&result, text->data, start);
	sbx_buffer_add_text(&result, inserted);
	sbx_buffer_add(&result, text->data + end, text->length - end);
	sbx_buffer_release(text);
	*text = result;
}

/* What is still missing of the way to the new entry. */
struct addition {
	const char *const *keys; /* ends with NULL */
	const char *scalar;
};

static char *in_flow_style(struct addition addition)
{
	if (!*addition.keys)
		return sbx_format("[%s]", addition.scalar);

	SBX_AUTO_FREE char *inner =
		in_flow_style((struct addition){ addition.keys + 1, addition.scalar });

	return sbx_format("{%s: %s}", *addition.keys, inner);
}

static void insert_lines(struct sbx_buffer *text, size_t offset, size_t indent,
                         struct addition addition)
{
	const char *newline = strstr(text->data, "\r\n") ? "\r\n" : "\n";
	SBX_AUTO(sbx_buffer) lines = { 0 };

	if (offset > offset_of(text, 0) && text->data[offset - 1] != '\n')
		sbx_buffer_add_text(&lines, newline);
	for (const char *const *key = addition.keys; *key; key++, indent += INDENT)
		sbx_buffer_addf(&lines, "%*s%s:%s", (int)indent, "", *key, newline);
	sbx_buffer_addf(&lines, "%*s- %s%s", (int)indent, "", addition.scalar, newline);
	splice_text(text, offset, offset, lines.data);
}

/* `node` is a list, with no keys missing, or a map. */
static void append(struct sbx_buffer *text, const struct sbx_yaml *node, struct addition addition)
{
	const struct sbx_yaml *last = node->count ? node->items[node->count - 1] : NULL;
	size_t start = offset_of(text, node->start);
	size_t end = last ? offset_of(text, last->end) : start + 1;

	if (node->flow) {
		SBX_AUTO_FREE char *whole = in_flow_style(addition);
		SBX_AUTO_FREE char *inner =
			sbx_format("%s%.*s", last ? ", " : "", (int)strlen(whole) - 2, whole + 1);

		splice_text(text, end, end, inner);
		return;
	}
	insert_lines(text, node->up ? next_line(text, end - 1) : text->length,
	             node->up ? start - line_start(text, start) : node->items[0]->column, addition);
}

static void add_to(struct sbx_buffer *text, const struct sbx_yaml *node, struct addition addition)
{
	size_t start = offset_of(text, node->start), end = offset_of(text, node->end);

	if (node->kind == SBX_YAML_MAP || node->kind == SBX_YAML_LIST) {
		append(text, node, addition);
	} else if (node->kind == SBX_YAML_SCALAR && *node->text) {
		SBX_AUTO_FREE char *list = sbx_format("[%.*s, %s]", (int)(end - start),
		                                      text->data + start, addition.scalar);

		splice_text(text, start, end, list);
	} else if (start < end || (node->up && node->up->flow)) {
		SBX_AUTO_FREE char *value = in_flow_style(addition);

		splice_text(text, start, end, value);
	} else if (node->up) {
		insert_lines(text, next_line(text, end), node->column + INDENT, addition);
	} else {
		insert_lines(text, text->length, 0, addition);
	}
}

const struct sbx_yaml *sbx_yaml_edit_find(const struct sbx_yaml *root, const char *group,
                                          const char *key)
{
	SBX_AUTO_FREE char *dotted = sbx_format("%s.%s", group, key);
	const struct sbx_yaml *list = sbx_yaml_member(root, dotted);

	return list ? list : sbx_yaml_member(sbx_yaml_member(root, group), key);
}

void sbx_yaml_edit_add(struct sbx_buffer *text, const struct sbx_yaml *root, const char *group,
                       const char *key, const char *value)
{
	const char *keys[] = { group, key, NULL };
	const struct sbx_yaml *list = sbx_yaml_edit_find(root, group, key);
	const struct sbx_yaml *map = sbx_yaml_member(root, group);
	SBX_AUTO(sbx_buffer) scalar = { 0 };

	sbx_yaml_print_scalar(&scalar, value);
	add_to(text,
	       list  ? list
	       : map ? map
	             : root,
	       (struct addition){ keys + (list  ? 2
	                                  : map ? 1
	                                        : 0),
	                          scalar.data });
}

/* Widens a range in a flow list by the comma after it, or else the one before it. */
static void take_comma(const struct sbx_buffer *text, size_t *start, size_t *end)
{
	size_t after = *end + strspn(text->data + *end, " \t\r\n"), before = *start;

	while (text->data[before - 1] == ' ')
		before--;
	if (text->data[after] == ',')
		*end = after + 1 + strspn(text->data + after + 1, " ");
	else if (text->data[before - 1] == ',')
		*start = before - 1;
}

void sbx_yaml_edit_remove(struct sbx_buffer *text, const struct sbx_yaml *item)
{
	size_t start = offset_of(text, item->start), end = offset_of(text, item->end);

	if (item->up->kind == SBX_YAML_LIST && item->up->flow) {
		take_comma(text, &start, &end);
	} else if (item->up->kind == SBX_YAML_LIST) {
		start = line_start(text, start);
		end = next_line(text, end - 1);
	}
	splice_text(text, start, end, item->up->kind == SBX_YAML_LIST ? "" : "[]");
}
