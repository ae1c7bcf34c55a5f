#include "policy/config.h"

#include "base/file.h"
#include "base/places.h"
#include "base/text.h"
#include "cli/output.h"
#include "policy/layer.h"
#include "yaml/edit.h"
#include "yaml/owner.h"

/* The user's file, while one of its lists is changed. */
struct config {
	const struct sbx_setting *setting;
	char *group;
	const char *key; /* within that */
	char *path;
	struct sbx_buffer text;
	struct sbx_yaml root;
	int lock;
};

static void config_release(struct config *config)
{
	sbx_yaml_release(&config->root);
	sbx_buffer_release(&config->text);
	free(config->group);
	free(config->path);
	sbx_close(&config->lock);
}

/* Checks the text as a run would, and parses it for the next edit. */
static int config_parse(struct config *config, struct sbx_error *err)
{
	SBX_AUTO(sbx_layer) layer = { .source = SBX_SOURCE_USER, .path = sbx_strdup(config->path) };

	sbx_buffer_add(&layer.text, config->text.data, config->text.length);
	sbx_yaml_release(&config->root);
	if (sbx_layer_parse(&layer, SBX_IN_CONFIG, err) < 0)
		return -1;
	return sbx_yaml_parse(config->path, config->text.data, config->text.length, &config->root,
	                      err);
}

static int config_open(struct config *config, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_place(SBX_PLACE_CONFIG, "");

	config->path = sbx_place(SBX_PLACE_CONFIG, SBX_CONFIG_FILE);
	sbx_buffer_add_text(&config->text, "");
	if (sbx_folder_make(folder, err) < 0 ||
	    (config->lock = sbx_lock(AT_FDCWD, folder, SBX_LOCK_WAIT, err)) < 0)
		return -1;

	int found = sbx_owned_file_read(config->path, SBX_OWNER_USER, &config->text, err);

	if (found < 0)
		return -1;
	if (found == 0)
		sbx_buffer_add_text(&config->text, "version: 1\n");
	if (!sbx_utf8_valid(config->text.data, config->text.length))
		return sbx_fail(err, "bad_yaml", "%s must be UTF-8 to be edited", config->path);
	return config_parse(config, err);
}

/* A link, as a manager of dotfiles makes, stays a link. */
static int config_save(const struct config *config, struct sbx_error *err)
{
	SBX_AUTO_FREE char *target = realpath(config->path, NULL);
	struct stat status;

	if (!target || stat(target, &status) < 0)
		status.st_mode = 0600;
	return sbx_file_replace(AT_FDCWD, target ? target : config->path, config->text.data,
	                        config->text.length, status.st_mode & 0777, SBX_DURABLE, err);
}

/* The entry that means `host`, however it is spelled. */
static const struct sbx_yaml *find_entry(const struct config *config, const struct sbx_yaml *node,
                                         const char *host)
{
	struct sbx_error err;
	SBX_AUTO_FREE char *clean =
		node->text ? sbx_setting_clean(config->setting, node->text, &err) : NULL;

	SBX_EACH(item, node)
		if (find_entry(config, *item, host))
			return *item;
	return sbx_equal(clean, host) ? node : NULL;
}

static const struct sbx_yaml *config_find(const struct config *config, const char *host)
{
	const struct sbx_yaml *group = sbx_yaml_member(&config->root, config->group);
	const struct sbx_yaml *nested = sbx_yaml_member(group, config->key);
	const struct sbx_yaml *list = sbx_yaml_edit_find(&config->root, config->group, config->key);
	const struct sbx_yaml *entry = list ? find_entry(config, list, host) : NULL;

	return entry || !nested ? entry : find_entry(config, nested, host);
}

static int refuse_layout(const struct config *config, struct sbx_error *err)
{
	sbx_fail(err, "bad_yaml", "%s is laid out in a way that this command cannot edit",
	         config->path);
	return sbx_hint(err, "change %s there by hand", config->setting->key);
}

static int add_host(struct config *config, const char *host, struct sbx_error *err)
{
	if (config_find(config, host))
		return 0;
	sbx_yaml_edit_add(&config->text, &config->root, config->group, config->key, host);
	return config_parse(config, err) < 0 || !config_find(config, host)
	               ? refuse_layout(config, err)
	               : 0;
}

static int remove_host(struct config *config, const char *host, struct sbx_error *err)
{
	if (!config_find(config, host)) {
		sbx_fail(err, "not_listed", "%s is not in %s of %s", host, config->setting->key,
		         config->path);
		return sbx_hint(err,
		                "'sandbox policy explain %s' shows where each entry comes from",
		                config->setting->key);
	}
	for (const struct sbx_yaml *entry; (entry = config_find(config, host));) {
		sbx_yaml_edit_remove(&config->text, entry);
		if (config_parse(config, err) < 0)
			return refuse_layout(config, err);
	}
	return 0;
}

int sbx_config_edit(const struct sbx_setting *setting, enum sbx_config_change change,
                    const struct sbx_strings *hosts, struct sbx_error *err)
{
	const char *dot = strchr(setting->key, '.');
	SBX_AUTO(config) config = { setting, sbx_strndup(setting->key, dot - setting->key), dot + 1,
		                    .lock = -1 };
	bool remove = change == SBX_CONFIG_REMOVE;

	if (config_open(&config, err) < 0)
		return -1;
	SBX_EACH(host, hosts)
		if ((remove ? remove_host : add_host)(&config, *host, err) < 0)
			return -1;
	if (config_save(&config, err) < 0)
		return -1;

	SBX_AUTO_FREE char *all = sbx_strings_join(hosts, ", ");
	SBX_AUTO_FREE char *file = sbx_place_shorten(config.path);

	sbx_line(stdout, SBX_PLAIN, "%s in %s %s %s", setting->key, file,
	         remove ? "no longer has" : "has", all);
	return 0;
}
