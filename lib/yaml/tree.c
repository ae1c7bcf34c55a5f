#include "base/text.h"
#include "yaml/yaml.h"

#include <yaml.h>

#define MAX_DEPTH 32
#define MAX_KEYS 1024

struct reader {
	yaml_parser_t parser;
	yaml_event_t event; /* the current one */
	const char *file, *text;
};

static void reader_release(struct reader *reader)
{
	yaml_event_delete(&reader->event);
	yaml_parser_delete(&reader->parser);
}

static int refuse_syntax(const struct reader *reader, struct sbx_error *err)
{
	const yaml_parser_t *parser = &reader->parser;
	size_t line = parser->problem_mark.line + 1;

	/* A fault in the encoding comes with an offset in place of a line. */
	if (parser->error == YAML_READER_ERROR)
		for (size_t i = 0; i < parser->problem_offset; i++)
			line += reader->text[i] == '\n';
	sbx_fail(err, "bad_yaml", "%s:%zu: %s", reader->file, line,
	         parser->problem ? parser->problem : "out of memory");
	if (parser->error == YAML_READER_ERROR)
		return sbx_hint(err, "save the file as UTF-8 text");
	if (sbx_equal(parser->context, "while scanning an alias"))
		return sbx_hint(err, "put a value that starts with * in quotes");
	return sbx_hint(
		err, "use plain spaces to indent and after a colon; quote a value with : # * [ {");
}

static int advance(struct reader *reader, struct sbx_error *err)
{
	yaml_event_delete(&reader->event);
	return yaml_parser_parse(&reader->parser, &reader->event) ? 0 : refuse_syntax(reader, err);
}

static int refuse(const struct sbx_yaml *node, const char *reason, struct sbx_error *err)
{
	sbx_fail(err, "bad_yaml", "%s", reason);
	return sbx_yaml_blame(node, err);
}

static bool has_anchor_or_tag(const yaml_event_t *event)
{
	if (event->type == YAML_SCALAR_EVENT)
		return event->data.scalar.anchor || event->data.scalar.tag;
	if (event->type == YAML_SEQUENCE_START_EVENT)
		return event->data.sequence_start.anchor || event->data.sequence_start.tag;
	if (event->type == YAML_MAPPING_START_EVENT)
		return event->data.mapping_start.anchor || event->data.mapping_start.tag;
	return true;
}

static int read_scalar(const yaml_event_t *event, struct sbx_yaml *node, struct sbx_error *err)
{
	static const char *const nulls[] = { "", "~", "null", "Null", "NULL", NULL };
	const char *text = (const char *)event->data.scalar.value;

	if (strlen(text) != event->data.scalar.length)
		return refuse(node, "must not hold a NUL", err);
	node->quoted = event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
	if (node->quoted || sbx_text_index(nulls, text) < 0) {
		node->kind = SBX_YAML_SCALAR;
		node->text = sbx_strdup(text);
	}
	return 0;
}

static int read_key(struct reader *reader, struct sbx_yaml *node, struct sbx_error *err)
{
	const yaml_event_t *event = &reader->event;

	if (event->type != YAML_SCALAR_EVENT || has_anchor_or_tag(event) ||
	    memchr(event->data.scalar.value, '\0', event->data.scalar.length))
		return refuse(node, "a key must be plain text", err);
	if (node->up->count > MAX_KEYS)
		return refuse(node->up, "has more than 1024 keys", err);
	node->key = sbx_strdup((const char *)event->data.scalar.value);
	if (sbx_yaml_member(node->up, node->key) != node)
		return refuse(node, "the key is there twice", err);
	return advance(reader, err);
}

static struct sbx_yaml *add_child(struct sbx_yaml *node, const yaml_mark_t *mark)
{
	struct sbx_yaml *child = sbx_alloc(sizeof(*child));

	child->line = (int)mark->line + 1;
	child->column = mark->column;
	child->file = node->file;
	child->up = node;
	return *SBX_PUSH(node) = child;
}

/* Starts on the node's first event and stops on its last. */
static int read_node(struct reader *reader, struct sbx_yaml *node, int depth, struct sbx_error *err)
{
	const yaml_event_t *event = &reader->event;

	node->start = event->start_mark.index;
	node->end = event->end_mark.index;
	if (has_anchor_or_tag(event)) {
		refuse(node, "anchors, aliases and tags are not supported", err);
		return sbx_hint(err, "put a value that starts with & * or ! in quotes");
	}
	if (event->type == YAML_SCALAR_EVENT)
		return read_scalar(event, node, err);
	if (depth == MAX_DEPTH)
		return refuse(node, "is nested too deeply", err);

	bool is_map = event->type == YAML_MAPPING_START_EVENT;

	node->kind = is_map ? SBX_YAML_MAP : SBX_YAML_LIST;
	node->flow = is_map ? event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
	                    : event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
	while (advance(reader, err) == 0) {
		if (event->type == YAML_MAPPING_END_EVENT ||
		    event->type == YAML_SEQUENCE_END_EVENT) {
			if (node->flow)
				node->end = event->end_mark.index;
			return 0;
		}

		struct sbx_yaml *child = add_child(node, &event->start_mark);

		if ((is_map && read_key(reader, child, err) < 0) ||
		    read_node(reader, child, depth + 1, err) < 0)
			break;
		node->end = child->end;
	}
	return -1;
}

int sbx_yaml_parse(const char *file, const char *text, size_t length, struct sbx_yaml *root,
                   struct sbx_error *err)
{
	SBX_AUTO(reader) reader = { .file = file, .text = length ? text : "" };
	int documents = 0;

	*root = (struct sbx_yaml){ .file = file, .line = 1 };
	if (!yaml_parser_initialize(&reader.parser))
		sbx_bug("out of memory");
	yaml_parser_set_input_string(&reader.parser, (const unsigned char *)reader.text, length);
	while (advance(&reader, err) == 0) {
		if (reader.event.type == YAML_STREAM_END_EVENT)
			return 0;
		if (reader.event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		if (documents++)
			return sbx_fail(err, "bad_yaml", "%s:%zu: a second document starts here",
			                file, reader.event.start_mark.line + 1);
		if (advance(&reader, err) < 0 || read_node(&reader, root, 0, err) < 0)
			break;
	}
	return -1;
}

void sbx_yaml_release(struct sbx_yaml *node)
{
	SBX_EACH(child, node) {
		sbx_yaml_release(*child);
		free(*child);
	}
	free(node->items);
	free(node->key);
	free(node->text);
	*node = (struct sbx_yaml){ 0 };
}

const struct sbx_yaml *sbx_yaml_member(const struct sbx_yaml *map, const char *key)
{
	if (map && map->kind == SBX_YAML_MAP)
		SBX_EACH(child, map)
			if (sbx_equal((*child)->key, key))
				return *child;
	return NULL;
}

char *sbx_yaml_path(const struct sbx_yaml *node)
{
	size_t index = 0;

	if (!node->up)
		return sbx_format("%s", "");

	SBX_AUTO_FREE char *above = sbx_yaml_path(node->up);

	if (node->up->kind == SBX_YAML_MAP)
		return sbx_format("%s%s%.100s", above, *above && node->key ? "." : "",
		                  node->key ? node->key : "");
	while (node->up->items[index] != node)
		index++;
	return sbx_format("%s[%zu]", above, index);
}

void sbx_yaml_add_place(const struct sbx_yaml *node, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_yaml_path(node);

	sbx_error_add_prefix(err, "%s:%d%s%s", node->file, node->line, *path ? ": " : "", path);
}
