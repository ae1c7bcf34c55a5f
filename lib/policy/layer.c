#include "policy/layer.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/route.h"
#include "base/text.h"
#include "yaml/yaml.h"

#define MAX_ENTRIES 4096

struct reader {
	struct sbx_layer *layer;
	enum sbx_file_kind kind;
	const char *harness;
};

static struct sbx_assignment *begin(struct sbx_layer *layer, const struct sbx_setting *setting,
                                    const char *place, int line)
{
	struct sbx_assignment *assignment = SBX_PUSH(layer);

	assignment->setting =
		sbx_equal(setting->key, "profile") ? SBX_SETTING(network.mode) : setting;
	assignment->whence = (struct sbx_whence){ layer->source, place, line };
	return assignment;
}

/* `setting` is the one that was written, which differs from the assignment's for a profile. */
static int add_entry(struct sbx_assignment *assignment, const struct sbx_setting *setting,
                     const char *written, int line, struct sbx_error *err)
{
	bool hosts = setting->clean == sbx_clean_allowed_host ||
	             setting->clean == sbx_clean_blocked_host;

	/* A host is looked up at once, however many there are; other entries are tried in turn. */
	if (assignment->count == MAX_ENTRIES && !hosts)
		return sbx_fail(err, "too_large", "the list has more than %d entries", MAX_ENTRIES);

	struct sbx_entry entry = { sbx_setting_clean(setting, written, err), assignment->whence };

	if (!entry.text)
		return -1;
	if (setting != assignment->setting) {
		int position = sbx_text_index(setting->names, entry.text);

		sbx_replace(&entry.text, sbx_strdup(assignment->setting->names[position]));
	}
	entry.whence.line = line;
	*SBX_PUSH(assignment) = entry;
	return 0;
}

int sbx_layer_assign(struct sbx_layer *layer, const char *place, const struct sbx_setting *setting,
                     const char *written, struct sbx_error *err)
{
	/* Repeating a flag builds one list. */
	struct sbx_assignment *last = layer->count ? &layer->items[layer->count - 1] : NULL;

	if (!last || last->setting != setting || !setting->list)
		last = begin(layer, setting, place, 0);
	return add_entry(last, setting, written, 0, err);
}

/* `name` is the key above `node` where pairs are written as a map. */
static int read_value(struct sbx_assignment *assignment, const struct sbx_setting *setting,
                      const struct sbx_yaml *node, const char *name, struct sbx_error *err)
{
	if (node->kind == SBX_YAML_NULL)
		return name ? sbx_yaml_refuse(node, "needs a value; write \"\" for an empty one",
		                              err)
		            : 0;
	if (node->kind == SBX_YAML_SCALAR) {
		SBX_AUTO_FREE char *pair = name ? sbx_format("%s=%s", name, node->text) : NULL;

		if (add_entry(assignment, setting, pair ? pair : node->text, node->line, err) < 0)
			return sbx_yaml_blame(node, err);
		return 0;
	}
	if (!setting->list)
		return sbx_yaml_refuse(node, "must be a single value", err);
	if (node->kind == SBX_YAML_MAP ? !setting->pairs || name : !node->key)
		return sbx_yaml_refuse(
			node, node->key ? "must be a list" : "must be a single value", err);
	SBX_EACH(child, node)
		if (read_value(assignment, setting, *child, name ? name : (*child)->key, err) < 0)
			return -1;
	return 0;
}

static bool is_group(const char *key, enum sbx_file_kind kind)
{
	SBX_EACH(setting, &sbx_settings) {
		const char *known = sbx_setting_key_in(setting, kind);
		const char *rest = known ? sbx_after(known, key) : NULL;

		if (rest && *rest == '.')
			return true;
	}
	return false;
}

static int refuse_key(const struct reader *reader, const struct sbx_yaml *node, const char *key,
                      struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) keys = { 0 };
	const char *same_name = NULL;

	sbx_yaml_refuse(node, "unknown key", err);
	if (reader->kind == SBX_IN_CONFIG)
		sbx_strings_add(&keys, SBX_HARNESS_SECTIONS);
	SBX_EACH(setting, &sbx_settings) {
		const char *known = sbx_setting_key_in(setting, reader->kind);
		const char *dot = known ? strchr(known, '.') : NULL;

		if (known)
			sbx_strings_add(&keys, known);
		if (dot)
			sbx_strings_addf(&keys, "%.*s", (int)(dot - known), known);
		if (dot && !same_name && sbx_equal(dot + 1, node->key))
			same_name = known;
	}

	const char *nearest = sbx_text_nearest((const char *const *)keys.items, key);

	if (sbx_setting_find(key, SBX_IN_ADMIN) || sbx_equal(key, "admin"))
		return sbx_hint(err, "limits go at the top of /etc/sandbox/" SBX_ADMIN_FILE);
	if (sbx_setting_find(key, SBX_IN_CONFIG) || is_group(key, SBX_IN_CONFIG))
		return sbx_hint(err,
		                "that key goes in " SBX_CONFIG_FILE " or /etc/sandbox/config.d");
	if (sbx_setting_find(key, SBX_IN_PACK))
		return sbx_hint(err, "that key goes in a pack");
	if (nearest || same_name)
		return sbx_hint(err, "did you mean %s?", nearest ? nearest : same_name);
	return sbx_hint(err, "'man sandbox-config' lists the keys");
}

static int read_group(const struct reader *reader, const struct sbx_yaml *map, const char *group,
                      struct sbx_error *err);

static int read_sections(const struct reader *reader, const struct sbx_yaml *map,
                         struct sbx_error *err)
{
	if (map->kind != SBX_YAML_MAP && map->kind != SBX_YAML_NULL)
		return sbx_yaml_refuse(map, "must be a map from the names of harnesses to settings",
		                       err);
	SBX_EACH(section, map) {
		SBX_AUTO_FREE char *name = sbx_clean_name((*section)->key, err);

		if (!name)
			return sbx_yaml_blame(*section, err);
		if (read_group(&(struct reader){ reader->layer, reader->kind, name }, *section,
		               NULL, err) < 0)
			return -1;
	}
	return 0;
}

static int read_member(const struct reader *reader, const struct sbx_yaml *node, const char *key,
                       struct sbx_error *err)
{
	const struct sbx_setting *setting = sbx_setting_find(key, reader->kind);

	if (reader->kind == SBX_IN_CONFIG && sbx_equal(key, SBX_HARNESS_SECTIONS))
		return reader->harness ? sbx_yaml_refuse(node, "sections do not nest", err)
		                       : read_sections(reader, node, err);
	if (!setting)
		return is_group(key, reader->kind) ? read_group(reader, node, key, err)
		                                   : refuse_key(reader, node, key, err);
	if (node->kind == SBX_YAML_NULL || (node->text && !*node->text))
		return 0;

	struct sbx_assignment *assignment =
		begin(reader->layer, setting, reader->layer->path, node->line);

	assignment->harness = sbx_strdup(reader->harness);
	return read_value(assignment, setting, node, NULL, err);
}

static int read_group(const struct reader *reader, const struct sbx_yaml *map, const char *group,
                      struct sbx_error *err)
{
	if (map->kind != SBX_YAML_MAP && map->kind != SBX_YAML_NULL)
		return sbx_yaml_refuse(
			map, "must be a map, with a line 'key: value' for each setting", err);
	SBX_EACH(member, map) {
		SBX_AUTO_FREE char *key = group ? sbx_format("%s.%s", group, (*member)->key) : NULL;

		if (read_member(reader, *member, key ? key : (*member)->key, err) < 0)
			return -1;
	}
	return 0;
}

int sbx_layer_parse(struct sbx_layer *layer, enum sbx_file_kind kind, struct sbx_error *err)
{
	SBX_AUTO(sbx_yaml) root = { 0 };

	if (sbx_yaml_parse(layer->path, layer->text.data, layer->text.length, &root, err) < 0)
		return -1;
	return read_group(&(struct reader){ layer, kind, NULL }, &root, NULL, err);
}

int sbx_layers_read(struct sbx_layers *layers, const struct sbx_layer_file *file,
                    struct sbx_error *err)
{
	SBX_AUTO(sbx_layer) layer = { .source = file->source, .path = sbx_strdup(file->path) };

	layer.in_project = file->source == SBX_SOURCE_PROJECT ||
	                   (file->owner == SBX_OWNER_USER && file->project &&
	                    sbx_path_leads_through(file->path, file->project));

	int found = sbx_owned_file_read(file->path, layer.in_project ? SBX_OWNER_ANY : file->owner,
	                                &layer.text, err);

	if (found <= 0)
		return found;
	if (sbx_layer_parse(&layer, file->kind, err) < 0)
		return -1;
	*SBX_PUSH(layers) = layer;
	layer = (struct sbx_layer){ 0 };
	return 1;
}

const struct sbx_entry *sbx_layer_value(const struct sbx_layer *layer, const char *key)
{
	SBX_EACH(assignment, layer)
		if (sbx_equal(assignment->setting->key, key))
			return assignment->items;
	return NULL;
}

char *sbx_layer_digest(const struct sbx_layer *layer)
{
	SBX_AUTO_FREE char *hex = sbx_digest_hex(layer->text.data, layer->text.length);

	return sbx_format("sha256:%s", hex);
}

char *sbx_whence_spell(const struct sbx_whence *whence)
{
	return whence->line ? sbx_format("%s:%d", whence->place, whence->line)
	                    : sbx_strdup(whence->place);
}

struct sbx_origin sbx_entry_origin(const struct sbx_setting *setting, const struct sbx_entry *entry)
{
	return (struct sbx_origin){ sbx_strdup(setting->key), sbx_strdup(entry->text),
		                    entry->whence.source, sbx_whence_spell(&entry->whence) };
}

void sbx_layer_release(struct sbx_layer *layer)
{
	SBX_EACH(assignment, layer) {
		SBX_EACH(entry, assignment)
			free(entry->text);
		free(assignment->items);
		free(assignment->harness);
	}
	free(layer->items);
	free(layer->path);
	sbx_buffer_release(&layer->text);
}

void sbx_layers_release(struct sbx_layers *layers)
{
	SBX_EACH(layer, layers)
		sbx_layer_release(layer);
	free(layers->items);
	*layers = (struct sbx_layers){ 0 };
}
