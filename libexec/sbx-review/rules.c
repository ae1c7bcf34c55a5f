#include "review.h"

#include "base/places.h"
#include "base/sorted.h"
#include "yaml/yaml.h"

// clang-format off
static SBX_SHAPE(rule,
	SBX_TEXT(rule, kind, .required = true),
	SBX_ENUM(rule, severity, sbx_severity_names, .required = true),
	SBX_TEXT(rule, reason, .required = true),
	SBX_TEXT_LIST(rule, paths, .required = true),
	SBX_TEXT(rule, line));
static SBX_SHAPE(rules,
	SBX_INT(rules, version, .required = true),
	SBX_STRUCT_LIST(rules, rules, rule, .required = true),
	SBX_TEXT_LIST(rules, lifecycle_scripts),
	SBX_TEXT_LIST(rules, hook_keys));
// clang-format on

static int compile(struct rule *rule, struct sbx_error *err)
{
	SBX_AUTO_FREE regex_t *pattern = rule->line ? sbx_alloc(sizeof(*pattern)) : NULL;

	SBX_EACH(path, &rule->paths)
		if (sbx_glob_check(*path, err) < 0)
			return -1;
	rule->globs = sbx_globs_new(&rule->paths);
	if (pattern && regcomp(pattern, rule->line, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
		return sbx_fail(err, "bad_value", "'%s' is not a regular expression", rule->line);
	rule->line_pattern = SBX_TAKE(pattern);
	return 0;
}

int rules_load(struct rules *rules, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_PACKS, "review.yaml");

	if (sbx_yaml_load(path, &rules_shape, rules, err) < 0)
		return -1;
	if (rules->version != 1)
		return sbx_fail(err, "format", "%s: this release reads only version 1", path);
	SBX_EACH(rule, &rules->rules)
		if (compile(rule, err) < 0)
			return sbx_prefix(err, "%s", path);
	return 0;
}

void rules_release(struct rules *rules)
{
	SBX_EACH(rule, &rules->rules) {
		sbx_globs_free(rule->globs);
		if (rule->line_pattern)
			regfree(rule->line_pattern);
		free(rule->line_pattern);
	}
	sbx_shape_release(&rules_shape, rules);
}

/* Returns 1 with the lines of one side, without the marks that editors add, or else 0 or -1. */
static int read_lines(const struct subject *subject, const struct sbx_entry *side,
                      struct sbx_strings *lines, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) text = { 0 };
	int readable = read_text(subject, side, &text, err);

	if (readable > 0)
		sbx_strings_split(lines, text.data, '\n');
	SBX_EACH(line, lines)
		if ((*line)[strlen(*line) - 1] == '\r')
			(*line)[strlen(*line) - 1] = '\0';
	return readable;
}

static int apply_to_lines(const struct subject *subject, const struct rule *rule,
                          struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) older = { 0 };
	SBX_AUTO(sbx_strings) newer = { 0 };
	int readable = read_lines(subject, subject->newer, &newer, err);

	if (readable < 0 || read_lines(subject, subject->older, &older, err) < 0)
		return -1;
	if (!readable)
		flag(subject, rule->kind, rule->severity,
		     "cannot be read as text, so this may hold: %s", rule->reason);
	sbx_strings_sort_unique(&older);
	SBX_EACH(line, &newer) {
		if (!sbx_sorted_has(&older, *line) &&
		    regexec(rule->line_pattern, *line, 0, NULL, 0) == 0) {
			flag(subject, rule->kind, rule->severity, "%s: %s", rule->reason,
			     *line + strspn(*line, " \t"));
			break;
		}
	}
	return 0;
}

static bool has_kind(const struct sbx_change *change, const char *kind)
{
	SBX_EACH(given, &change->flags)
		if (sbx_equal(given->kind, kind))
			return true;
	return false;
}

int rules_apply(const struct subject *subject, struct sbx_error *err)
{
	SBX_EACH(rule, &subject->rules->rules) {
		if (has_kind(subject->change, rule->kind) ||
		    sbx_globs_match(rule->globs, subject->change->path) < 0)
			continue;
		if (!rule->line)
			flag(subject, rule->kind, rule->severity, "%s", rule->reason);
		else if (apply_to_lines(subject, rule, err) < 0)
			return -1;
	}
	return 0;
}
