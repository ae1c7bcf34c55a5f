/* sandbox policy allow, sandbox policy block: the two lists of hosts in the user's config.yaml. */
#include "commands.h"
#include "edit.h"

#include "base/file.h"
#include "base/places.h"
#include "base/text.h"
#include "cli/output.h"
#include "egress/decide.h"

#define GROUP "egress"

struct edit_flags {
	bool remove;
};

/* The user's file, while one of its lists is changed. */
struct config {
	const struct sbx_setting *setting;
	const char *key; /* within the group */
	char *path;
	struct sbx_buffer text;
	struct sbx_yaml root;
	int lock;
};

static void config_release(struct config *config)
{
	sbx_yaml_release(&config->root);
	sbx_buffer_release(&config->text);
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
	const struct sbx_yaml *group = sbx_yaml_member(&config->root, GROUP);
	const struct sbx_yaml *nested = sbx_yaml_member(group, config->key);
	const struct sbx_yaml *list = edit_find(&config->root, GROUP, config->key);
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
	edit_add(&config->text, &config->root, GROUP, config->key, host);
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
		edit_remove(&config->text, entry);
		if (config_parse(config, err) < 0)
			return refuse_layout(config, err);
	}
	return 0;
}

/* What the user's policy, with the entry in it, would say to a connection that it covers. */
static int check_reach(const struct sbx_policy *policy, const struct sbx_rules *rules,
                       const char *host, struct sbx_error *err)
{
	struct sbx_host_pattern pattern;

	if (sbx_host_pattern_parse(host, &pattern, err) < 0)
		return -1;

	struct sbx_destination sample = pattern.base;

	if (pattern.subdomains)
		snprintf(sample.host, sizeof(sample.host), "-.%s", pattern.base.host);
	if (!sample.port)
		sample.port = policy->egress.ports.count ? policy->egress.ports.items[0] : 443;

	struct sbx_decision decision = sbx_decide(rules, &sample, NULL);
	SBX_AUTO_FREE char *reason = sbx_decision_reason(&decision);

	if (decision.allowed)
		return 0;
	if (sbx_after(decision.key, "admin."))
		return sbx_fail(err, "admin_limit", "cannot allow %s: %s refuses it", host,
		                decision.key);
	if (sbx_equal(decision.code, "host_internal"))
		return sbx_fail(err, "bad_host", "cannot allow %s: %s", host, reason);
	sbx_warn("%s stays refused for now: %s", host, reason);
	return 0;
}

static int check_allowable(const struct sbx_strings *hosts, struct sbx_error *err)
{
	const char *key = SBX_SETTING(egress.allow)->key;
	SBX_AUTO(sbx_policy_request) request = { .project = sbx_strdup(SBX_NO_PROJECT) };
	SBX_AUTO(sbx_explanation) explanation = { 0 };

	SBX_EACH(host, hosts)
		*SBX_PUSH(&request.flags) =
			(struct sbx_flag_setting){ sbx_strdup("policy allow"), sbx_strdup(key),
			                           sbx_strdup(*host) };
	if (sbx_stage_call(&sbx_policy_explain, &request, &explanation, err) < 0)
		return -1;
	SBX_EACH(refusal, &explanation.refused)
		if (refusal->source == SBX_SOURCE_FLAG)
			return sbx_fail(err, "admin_limit", "cannot allow %s: %s refuses it",
			                refusal->value, refusal->limit);

	struct sbx_rules *rules = sbx_rules_new(&explanation.resolution.policy, err);
	int result = rules ? 0 : -1;

	SBX_EACH(host, hosts)
		if (result == 0)
			result = check_reach(&explanation.resolution.policy, rules, *host, err);
	sbx_rules_free(rules);
	return result;
}

static int clean_hosts(const struct sbx_setting *setting, const struct sbx_strings *written,
                       struct sbx_strings *hosts, struct sbx_error *err)
{
	SBX_EACH(word, written) {
		SBX_AUTO_FREE char *host = sbx_setting_clean(setting, *word, err);

		if (!host)
			return -1;
		if (!sbx_strings_has(hosts, host))
			sbx_strings_add(hosts, host);
	}
	return 0;
}

static int edit(const struct sbx_setting *setting, const struct edit_flags *flags,
                const struct sbx_strings *words, struct sbx_error *err)
{
	SBX_AUTO(config) config = { setting, sbx_after(setting->key, GROUP "."), .lock = -1 };
	SBX_AUTO(sbx_strings) hosts = { 0 };

	if (clean_hosts(setting, words, &hosts, err) < 0 ||
	    (setting->loosens == SBX_MORE && !flags->remove && check_allowable(&hosts, err) < 0) ||
	    config_open(&config, err) < 0)
		return -1;
	SBX_EACH(host, &hosts)
		if ((flags->remove ? remove_host : add_host)(&config, *host, err) < 0)
			return -1;
	if (config_save(&config, err) < 0)
		return -1;

	SBX_AUTO_FREE char *all = sbx_strings_join(&hosts, ", ");
	SBX_AUTO_FREE char *file = sbx_place_shorten(config.path);

	sbx_line(stdout, SBX_PLAIN, "%s in %s %s %s", setting->key, file,
	         flags->remove ? "no longer has" : "has", all);
	return SBX_EXIT_OK;
}

static int allow(const void *flags, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	return edit(SBX_SETTING(egress.allow), flags, &arguments->words, err);
}

static int block(const void *flags, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	return edit(SBX_SETTING(egress.block), flags, &arguments->words, err);
}

static const struct sbx_option options[] = {
	{ "remove", 0, NULL, "take the hosts off the list instead", SBX_INTO(edit_flags, remove) },
	{ 0 },
};

const struct sbx_command allow_command = {
	.name = "policy allow",
	.usage = "[--remove] HOST...",
	.summary = "Let your sandboxes reach these hosts",
	.examples =
		(const char *const[]){ "sandbox policy allow api.example.com '*.docs.example.com'",
	                               "sandbox policy allow git.example.com:22", NULL },
	.options = options,
	.flags_size = sizeof(struct edit_flags),
	.min_words = 1,
	.max_words = SBX_ANY_NUMBER,
	.run = allow,
};

const struct sbx_command block_command = {
	.name = "policy block",
	.usage = "[--remove] HOST...",
	.summary = "Keep your sandboxes from these hosts, whatever allows them",
	.examples = (const char *const[]){ "sandbox policy block files.example.net", NULL },
	.options = options,
	.flags_size = sizeof(struct edit_flags),
	.min_words = 1,
	.max_words = SBX_ANY_NUMBER,
	.run = block,
};
