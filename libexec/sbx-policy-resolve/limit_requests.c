/* An administrator's own rules on requests hold without a lock: users cannot leave them out. */
#include "resolver.h"

/* `text` is NULL for any rule. */
static const char *find_fixed(const struct value *rules, const char *text)
{
	SBX_EACH(rule, rules)
		if (is_administrators(rule) && (!text || sbx_equal(rule->text, text)))
			return "the administrator's requests.block";
	return NULL;
}

static const char *judge_unblocked(const struct sbx_entry *entry, const void *rules)
{
	return find_fixed(rules, entry->text);
}

static const char *judge_exempt(SBX_UNUSED const struct sbx_entry *entry, const void *rules)
{
	return find_fixed(rules, NULL);
}

void limit_requests(const struct resolver *resolver, struct draft *draft)
{
	const struct value *rules = draft_value(&resolver->baseline, SBX_SETTING(requests.block));

	draft_filter(draft, SBX_SETTING(requests.unblocked), judge_unblocked, rules);
	draft_filter(draft, SBX_SETTING(requests.exempt), judge_exempt, rules);
}

void list_fixed_requests(const struct resolver *resolver, struct sbx_strings *fixed)
{
	const struct value *rules = draft_value(&resolver->baseline, SBX_SETTING(requests.block));

	SBX_EACH(setting, &sbx_settings)
		if (sbx_after(setting->key, "requests.") && lock_on(&resolver->limits, setting))
			sbx_strings_add(fixed, setting->key);
	SBX_EACH(rule, rules)
		if (is_administrators(rule))
			sbx_strings_add(fixed, rule->text);
	if (find_fixed(rules, NULL))
		sbx_strings_add(fixed, SBX_SETTING(requests.exempt)->key);
	sbx_strings_sort_unique(fixed);
}
