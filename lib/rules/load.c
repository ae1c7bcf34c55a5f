/* Rule files: the built-in ones, then the admin's, the user's and the project's. */
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "rules/judge.h"

#define MAX_RULES 1000
#define CALLS (((1U << ON_NOTHING) - 1) & ~(1U << ON_PROMPT | 1U << ON_RESULT))

static const char *const file_keys[] = { "version", "rules", "actions", NULL };
static const char *const rule_keys[] = {
	"id", "title", "remedy", "severity", "action", "on", "programs", "pattern", "when", NULL,
};
/* As in enum occasion, with the name for every call last. */
static const char *const occasion_names[] = {
	"prompt", "result", "shell", "read", "write", "fetch", "mcp", "other", "call", NULL,
};

/* The position of `word` in `names`, whatever its case. */
static int choose(const struct sbx_yaml *node, const char *word, const char *const *names,
                  struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) choices = { 0 };

	for (int i = 0; names[i]; i++) {
		if (word && strcasecmp(word, names[i]) == 0)
			return i;
		sbx_buffer_addf(&choices, "%s%s", i ? ", " : "", names[i]);
	}
	sbx_fail(err, "bad_value", "must be one of: %s", choices.data);
	return sbx_yaml_blame(node, err);
}

static int refuse_unknown(const struct sbx_yaml *node, const char *what, const char *const *known,
                          struct sbx_error *err)
{
	const char *nearest = sbx_text_nearest(known, node->key);

	sbx_fail(err, "bad_value", "there is no such %s", what);
	if (nearest)
		sbx_hint(err, "did you mean '%s'?", nearest);
	return sbx_yaml_blame(node, err);
}

static int check_keys(const struct sbx_yaml *map, const char *const *keys, struct sbx_error *err)
{
	if (map->kind != SBX_YAML_MAP)
		return sbx_yaml_refuse(map, "must be a map of keys and values", err);
	SBX_EACH(child, map)
		if (sbx_text_index(keys, (*child)->key) < 0)
			return refuse_unknown(*child, "key", keys, err);
	return 0;
}

/* NULL for an empty key too. */
static const struct sbx_yaml *member(const struct sbx_yaml *map, const char *key)
{
	const struct sbx_yaml *node = sbx_yaml_member(map, key);

	return node && node->kind != SBX_YAML_NULL ? node : NULL;
}

static char *origin_of(const struct sbx_yaml *node)
{
	return sbx_format("%s:%d", node->file, node->line);
}

/* Leaves *text NULL for an absent key, unless that is an error. */
static int read_text(const struct sbx_yaml *map, const char *key, bool required, char **text,
                     struct sbx_error *err)
{
	const struct sbx_yaml *node = member(map, key);

	if (!node && required) {
		sbx_fail(err, "bad_value", "'%s' is missing", key);
		return sbx_yaml_blame(map, err);
	}
	if (!node)
		return 0;
	if (node->kind != SBX_YAML_SCALAR)
		return sbx_yaml_refuse(node, "must be text; put it in quotes, or below a |", err);

	size_t length = strlen(node->text);

	while (length && node->text[length - 1] == '\n')
		length--;
	*text = sbx_strndup(node->text, length);
	return length ? 0 : sbx_yaml_refuse(node, "is empty", err);
}

/* One word stands for a list of it. */
static int read_words(const struct sbx_yaml *node, struct sbx_strings *words, struct sbx_error *err)
{
	if (!node)
		return 0;
	if (node->kind == SBX_YAML_SCALAR && !strpbrk(node->text, " ,/")) {
		sbx_strings_add(words, node->text);
		return 0;
	}
	if (node->kind != SBX_YAML_LIST || !node->count)
		return sbx_yaml_refuse(node, "must be a name or a list of names, as in [a, b]",
		                       err);
	SBX_EACH(item, node)
		if (read_words(*item, words, err) < 0)
			return -1;
	return 0;
}

static int read_action(const struct sbx_yaml *node, enum sbx_action *action, struct sbx_error *err)
{
	int chosen = choose(node, node->text, sbx_action_names, err);

	if (chosen < 0)
		return sbx_hint(err, "allow switches a rule off");
	*action = chosen;
	return 0;
}

static int read_occasions(const struct sbx_yaml *map, struct trigger *trigger,
                          struct sbx_error *err)
{
	const struct sbx_yaml *node = member(map, "on");
	SBX_AUTO(sbx_strings) words = { 0 };

	if (read_words(node, &words, err) < 0)
		return -1;
	if (!node)
		trigger->occasions = trigger->programs.count ? 1U << ON_SHELL : CALLS;
	SBX_EACH(word, &words) {
		int occasion = choose(node, *word, occasion_names, err);

		if (occasion < 0)
			return -1;
		trigger->occasions |= occasion == ON_NOTHING ? CALLS : 1U << occasion;
	}
	if (node && trigger->programs.count && trigger->occasions != 1U << ON_SHELL)
		return sbx_yaml_refuse(node, "a rule with programs is only for shell", err);
	return 0;
}

static int read_trigger(const struct sbx_yaml *map, struct trigger *trigger, struct sbx_error *err)
{
	SBX_AUTO_FREE char *pattern = NULL;
	SBX_AUTO_FREE char *when = NULL;

	if (read_words(member(map, "programs"), &trigger->programs, err) < 0 ||
	    read_occasions(map, trigger, err) < 0 ||
	    read_text(map, "pattern", false, &pattern, err) < 0 ||
	    read_text(map, "when", false, &when, err) < 0)
		return -1;
	if (!trigger->programs.count && !pattern && !when)
		return sbx_yaml_refuse(map, "a rule needs programs, pattern or when", err);
	if (pattern && !(trigger->pattern = sbx_pattern_compile(pattern, err)))
		return sbx_yaml_blame(member(map, "pattern"), err);
	if (when && !(trigger->condition = sbx_condition_clean(when, err)))
		return sbx_yaml_blame(member(map, "when"), err);
	trigger->condition_origin = when ? origin_of(member(map, "when")) : NULL;
	return 0;
}

static struct sbx_rule *find_rule(struct sbx_judge *judge, const char *id)
{
	SBX_EACH(rule, &judge->listing.rules)
		if (strcasecmp(rule->id, id) == 0)
			return rule;
	return NULL;
}

static int check_id(struct sbx_judge *judge, const struct sbx_yaml *node, const char *id,
                    struct sbx_error *err)
{
	static const char alphabet[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
	const struct sbx_rule *taken = find_rule(judge, id);

	if (id[strspn(id, alphabet)] || strlen(id) > 64)
		return sbx_yaml_refuse(node, "use up to 64 letters, digits and . _ -", err);
	if (!taken)
		return 0;
	sbx_fail(err, "bad_value", "%s has a rule of that name", taken->origin);
	sbx_hint(err, "choose another; to change what that one does, list it under 'actions'");
	return sbx_yaml_blame(node, err);
}

static int read_rule(struct sbx_judge *judge, const struct sbx_yaml *map, enum sbx_rule_owner owner,
                     struct sbx_error *err)
{
	SBX_AUTO(sbx_rule) rule = { .owner = owner, .origin = origin_of(map) };
	SBX_AUTO_FREE char *severity = NULL;

	if (judge->listing.rules.count == MAX_RULES)
		return sbx_yaml_refuse(map, "there may be 1000 rules in all", err);
	if (check_keys(map, rule_keys, err) < 0 || read_text(map, "id", true, &rule.id, err) < 0 ||
	    check_id(judge, member(map, "id"), rule.id, err) < 0 ||
	    read_text(map, "title", true, &rule.title, err) < 0 ||
	    read_text(map, "remedy", true, &rule.remedy, err) < 0 ||
	    read_text(map, "severity", true, &severity, err) < 0)
		return -1;

	int rank = choose(member(map, "severity"), severity, sbx_risk_names + SBX_RISK_LOW, err);

	rule.severity = SBX_RISK_LOW + rank;
	rule.action = rule.severity == SBX_RISK_CRITICAL ? SBX_ACTION_DENY : SBX_ACTION_ALERT;
	if (rank < 0 ||
	    (member(map, "action") && read_action(member(map, "action"), &rule.action, err) < 0))
		return -1;
	sbx_shape_copy(&sbx_rule_shape, &rule, SBX_PUSH(&judge->listing.rules));

	struct trigger *trigger = SBX_PUSH(&judge->triggers);

	trigger->set_by_admin = owner == SBX_RULE_ADMIN;
	return read_trigger(map, trigger, err);
}

static int refuse_unknown_rule(const struct sbx_judge *judge, const struct sbx_yaml *node,
                               struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) ids = { 0 };

	SBX_EACH(rule, &judge->listing.rules)
		sbx_strings_add(&ids, rule->id);
	return refuse_unknown(node, "rule", (const char *const *)ids.items, err);
}

static int change_action(struct sbx_judge *judge, const struct sbx_yaml *node,
                         enum sbx_rule_owner owner, struct sbx_error *err)
{
	struct sbx_rule *rule = find_rule(judge, node->key);
	enum sbx_action action;

	if (!rule)
		return refuse_unknown_rule(judge, node, err);
	if (read_action(node, &action, err) < 0)
		return -1;

	struct trigger *trigger = &judge->triggers.items[rule - judge->listing.rules.items];
	const char *obstacle = owner == SBX_RULE_PROJECT ? "a project can only tighten a rule"
	                       : owner == SBX_RULE_USER && trigger->set_by_admin
	                               ? "the admin has set it"
	                               : NULL;

	if (obstacle && action > rule->action) {
		sbx_strings_addf(&judge->listing.notices, "%s:%d: %s stays at %s: %s", node->file,
		                 node->line, rule->id, sbx_action_names[rule->action], obstacle);
		return 0;
	}
	rule->action = action;
	sbx_replace(&rule->action_origin, origin_of(node));
	trigger->set_by_admin |= owner == SBX_RULE_ADMIN;
	return 0;
}

/* The files of one folder. */
struct documents {
	SBX_LIST(struct sbx_yaml *);
	struct sbx_strings paths; /* which the documents borrow */
};

static void documents_release(struct documents *documents)
{
	SBX_EACH(document, documents) {
		sbx_yaml_release(*document);
		free(*document);
	}
	free(documents->items);
	sbx_strings_release(&documents->paths);
}

static int check_document(const struct sbx_yaml *root, struct sbx_error *err)
{
	const struct sbx_yaml *version = member(root, "version"), *rules = member(root, "rules"),
			      *actions = member(root, "actions");

	if (root->kind != SBX_YAML_NULL && check_keys(root, file_keys, err) < 0)
		return -1;
	if (version && !sbx_equal(version->text, "1"))
		return sbx_yaml_refuse(version, "this release reads only version 1", err);
	if (rules && rules->kind != SBX_YAML_LIST)
		return sbx_yaml_refuse(rules, "must be a list: start each rule with '- id:'", err);
	if (actions && actions->kind != SBX_YAML_MAP)
		return sbx_yaml_refuse(actions, "must be a map, as in 'git-push: allow'", err);
	return 0;
}

static int read_documents(const struct sbx_judge *judge, const char *folder,
                          enum sbx_rule_owner owner, struct documents *documents,
                          struct sbx_error *err)
{
	/* What was carried to a target has been checked where it came from. */
	enum sbx_rule_owner writer =
		judge->carried && sbx_path_within(folder, judge->carried) ? SBX_RULE_USER : owner;
	SBX_AUTO(sbx_strings) names = { 0 };

	/* A project may have a file named .sandbox for some other purpose. */
	if (sbx_folder_list(AT_FDCWD, folder, &names, err) < 0)
		return owner == SBX_RULE_PROJECT && err->number == ENOTDIR ? 0 : -1;
	SBX_EACH(name, &names) {
		if (!sbx_is_rule_file(*name))
			continue;

		SBX_AUTO(sbx_buffer) text = { 0 };
		char *path = *SBX_PUSH(&documents->paths) = sbx_path_join(folder, *name);
		struct sbx_yaml *root = *SBX_PUSH(documents) = sbx_alloc(sizeof(*root));

		if (sbx_rule_file_read(judge->project, path, writer, &text, err) < 0 ||
		    sbx_yaml_parse(path, text.data, text.length, root, err) < 0 ||
		    check_document(root, err) < 0)
			return -1;
	}
	return 0;
}

typedef int entry_reader(struct sbx_judge *judge, const struct sbx_yaml *node,
                         enum sbx_rule_owner owner, struct sbx_error *err);

static int read_sections(struct sbx_judge *judge, const struct documents *documents,
                         const char *key, entry_reader *reader, enum sbx_rule_owner owner,
                         struct sbx_error *err)
{
	SBX_EACH(document, documents) {
		const struct sbx_yaml *section = member(*document, key);

		for (size_t i = 0; section && i < section->count; i++)
			if (reader(judge, section->items[i], owner, err) < 0)
				return -1;
	}
	return 0;
}

/* Its rules come first, so that the names of its files make no difference. */
static int read_folder(struct sbx_judge *judge, const char *folder, enum sbx_rule_owner owner,
                       struct sbx_error *err)
{
	SBX_AUTO(documents) documents = { 0 };

	if (read_documents(judge, folder, owner, &documents, err) < 0 ||
	    read_sections(judge, &documents, "rules", read_rule, owner, err) < 0)
		return -1;
	if (!judge->listing.rules.count)
		return sbx_fail(err, "not_found", "the built-in rules are missing from %s", folder);
	return read_sections(judge, &documents, "actions", change_action, owner, err);
}

int sbx_judge_read_rules(struct sbx_judge *judge, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) folders = { 0 };

	sbx_rules_folders(judge->project, judge->carried, &folders);
	for (size_t owner = 0; owner < folders.count; owner++)
		if (read_folder(judge, folders.items[owner], owner, err) < 0)
			return -1;
	return 0;
}
