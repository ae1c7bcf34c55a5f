/* From a draft's text to the members of a policy. Lists come out sorted, without repeats. */
#include "draft.h"

#include "base/text.h"

struct __attribute__((may_alias)) numbers {
	SBX_LIST(int64_t);
};

static void store_single(const struct sbx_setting *setting, const char *text, void *member)
{
	if (setting->type == SBX_TYPE_BOOL)
		*(bool *)member = sbx_equal(text, "true");
	else if (setting->type == SBX_TYPE_INT)
		*(int64_t *)member = strtoll(text, NULL, 10);
	else if (setting->type == SBX_TYPE_ENUM)
		*(unsigned *)member = sbx_text_index(setting->names, text);
	else
		*(char **)member = sbx_strdup(text);
}

static int compare_numbers(const void *a, const void *b)
{
	return (int)(*(const int64_t *)a - *(const int64_t *)b);
}

static void store_numbers(const struct sbx_strings *texts, struct numbers *numbers)
{
	SBX_EACH(text, texts)
		*SBX_PUSH(numbers) = strtoll(*text, NULL, 10);
	SBX_SORT(numbers, compare_numbers);
}

/* `pairs` is sorted, so the hosts of one variable follow each other. */
static void store_bindings(const struct sbx_strings *pairs, struct sbx_policy *policy)
{
	struct sbx_binding *binding = NULL;

	SBX_EACH(pair, pairs) {
		size_t length = strcspn(*pair, "=");
		SBX_AUTO_FREE char *name = sbx_strndup(*pair, length);

		if (!binding || !sbx_equal(binding->name, name)) {
			binding = SBX_PUSH(&policy->credentials);
			binding->name = SBX_TAKE(name);
		}
		sbx_strings_add(&binding->hosts, *pair + length + 1);
	}
}

/* Of two definitions of a variable, the later holds. */
static bool is_redefined(const struct value *definitions, const struct sbx_entry *entry)
{
	size_t length = strcspn(entry->text, "=") + 1;

	for (const struct sbx_entry *later = entry + 1;
	     later < definitions->items + definitions->count; later++)
		if (strncmp(later->text, entry->text, length) == 0)
			return true;
	return false;
}

static void store_list(const struct sbx_setting *setting, const struct value *value,
                       struct sbx_policy *policy)
{
	void *member = (char *)policy + setting->offset;
	SBX_AUTO(sbx_strings) texts = { 0 };

	SBX_EACH(entry, value)
		if (!setting->pairs || setting->type == SBX_TYPE_STRUCT ||
		    !is_redefined(value, entry))
			sbx_strings_add(&texts, entry->text);
	sbx_strings_sort_unique(&texts);
	if (setting->type == SBX_TYPE_INT)
		store_numbers(&texts, member);
	else if (setting->type == SBX_TYPE_STRUCT)
		store_bindings(&texts, policy);
	else
		sbx_strings_add_all(member, &texts);
}

void draft_store(const struct draft *draft, struct sbx_policy *policy)
{
	SBX_EACH(setting, &sbx_settings) {
		const struct value *value = draft_value(draft, setting);

		if (setting->offset == SBX_NO_MEMBER || !value->count)
			continue;
		if (setting->list)
			store_list(setting, value, policy);
		else
			store_single(setting, value->items->text, (char *)policy + setting->offset);
	}
}
