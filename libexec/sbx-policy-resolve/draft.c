#include "draft.h"

#include <math.h>

struct draft draft_new(const struct sbx_harness *harness)
{
	return (struct draft){ harness, sbx_alloc(sbx_settings.count * sizeof(struct value)) };
}

static void value_release(struct value *value)
{
	free(value->items);
	*value = (struct value){ 0 };
}

void draft_release(struct draft *draft)
{
	for (size_t i = 0; draft->values && i < sbx_settings.count; i++)
		value_release(&draft->values[i]);
	free(draft->values);
	free(draft->refusals.items);
}

struct value *draft_value(const struct draft *draft, const struct sbx_setting *setting)
{
	return &draft->values[setting - sbx_settings.items];
}

static struct value value_copy(const struct value *value)
{
	struct value copy = { .whence = value->whence };

	SBX_EACH(entry, value)
		*SBX_PUSH(&copy) = *entry;
	return copy;
}

bool value_has(const struct value *value, const char *text)
{
	SBX_EACH(entry, value)
		if (sbx_equal(entry->text, text))
			return true;
	return false;
}

bool is_administrators(const struct sbx_entry *entry)
{
	return entry->whence.source == SBX_SOURCE_COMPANY ||
	       entry->whence.source == SBX_SOURCE_ADMIN;
}

static int compare_entries(const void *a, const void *b)
{
	return strcmp(((const struct sbx_entry *)a)->text, ((const struct sbx_entry *)b)->text);
}

/* Two long lists are compared through a sorted copy of one. */
static struct value value_sorted(const struct value *value)
{
	struct value sorted = value_copy(value);

	SBX_SORT(&sorted, compare_entries);
	return sorted;
}

static bool sorted_has(const struct value *sorted, const struct sbx_entry *entry)
{
	return SBX_SEARCH(sorted, entry, compare_entries);
}

void draft_filter(struct draft *draft, const struct sbx_setting *setting, entry_judge *judge,
                  const void *context)
{
	struct value *value = draft_value(draft, setting);
	size_t kept = 0;

	SBX_EACH(entry, value) {
		const char *limit = judge(entry, context);

		if (limit)
			*SBX_PUSH(&draft->refusals) =
				(struct refusal){ setting, *entry, false, limit };
		else
			value->items[kept++] = *entry;
	}
	value->count = kept;
}

struct ceiling {
	const struct value *sorted;
	const char *limit;
};

static const char *judge_extra(const struct sbx_entry *entry, const void *context)
{
	const struct ceiling *ceiling = context;

	return sorted_has(ceiling->sorted, entry) ? NULL : ceiling->limit;
}

static void drop_extra(struct draft *draft, const struct sbx_setting *setting,
                       const struct value *bound, const char *limit)
{
	SBX_AUTO(value) sorted = value_sorted(bound);

	draft_filter(draft, setting, judge_extra, &(struct ceiling){ &sorted, limit });
}

static void restore_missing(struct draft *draft, const struct sbx_setting *setting,
                            const struct value *bound, const char *limit)
{
	struct value *value = draft_value(draft, setting);
	SBX_AUTO(value) sorted = value_sorted(value);

	SBX_EACH(entry, bound) {
		if (sorted_has(&sorted, entry))
			continue;
		*SBX_PUSH(value) = *entry;
		/* From a list that only gathers, nobody can have asked for a removal. */
		if (setting->replaces)
			*SBX_PUSH(&draft->refusals) = (struct refusal){
				setting, { entry->text, value->whence }, true, limit
			};
	}
}

/* An amount that nothing sets has no end. */
static double rank_of(const struct sbx_setting *setting, const struct value *value)
{
	return value->count ? sbx_setting_rank(setting, value->items->text) : INFINITY;
}

static bool is_looser(const struct sbx_setting *setting, const struct value *value,
                      const struct value *bound)
{
	switch (setting->loosens) {
	case SBX_HIGHER:
		return rank_of(setting, value) > rank_of(setting, bound);
	case SBX_LOWER:
		return rank_of(setting, value) < rank_of(setting, bound);
	case SBX_ANY_CHANGE:
		return value->count ? !value_has(bound, value->items->text) : bound->count;
	default:
		return false;
	}
}

void draft_confine(struct draft *draft, const struct sbx_setting *setting,
                   const struct value *bound, const char *limit)
{
	struct value *value = draft_value(draft, setting);

	if (setting->loosens == SBX_MORE) {
		drop_extra(draft, setting, bound, limit);
	} else if (setting->loosens == SBX_FEWER) {
		restore_missing(draft, setting, bound, limit);
	} else if (is_looser(setting, value, bound)) {
		SBX_EACH(entry, value)
			*SBX_PUSH(&draft->refusals) =
				(struct refusal){ setting, *entry, false, limit };
		value_release(value);
		*value = value_copy(bound);
	}
}

bool harness_answers_to(const struct sbx_harness *harness, const char *name)
{
	return harness &&
	       (sbx_equal(harness->name, name) || sbx_strings_has(&harness->aliases, name));
}

static bool excludes(const struct sbx_assignment *assignment, const struct sbx_harness *harness)
{
	if (assignment->setting != SBX_SETTING(harness.allowed) &&
	    assignment->setting != SBX_SETTING(admin.allowed_harnesses))
		return false;
	SBX_EACH(entry, assignment)
		if (harness_answers_to(harness, entry->text))
			return false;
	return harness && assignment->count;
}

static bool replaces(const struct sbx_setting *setting)
{
	return !setting->list || setting->replaces;
}

static void assign(struct value *value, const struct sbx_assignment *assignment)
{
	if (replaces(assignment->setting))
		value_release(value);
	SBX_EACH(entry, assignment)
		*SBX_PUSH(value) = *entry;
	value->whence = assignment->whence;
}

/* Even a trusted project only tightens what a flag chose, and then the flag counts as lowered. */
static void assign_tighter(struct draft *draft, const struct sbx_assignment *assignment,
                           const char *held_by)
{
	const struct sbx_setting *setting = assignment->setting;
	struct value *value = draft_value(draft, setting);
	SBX_AUTO(value) before = value_copy(value);

	assign(value, assignment);
	draft_confine(draft, setting, &before, held_by ? held_by : before.whence.place);
	if (before.whence.source == SBX_SOURCE_FLAG && is_looser(setting, &before, value))
		SBX_EACH(entry, &before)
			*SBX_PUSH(&draft->refusals) = (struct refusal){ setting, *entry, false,
				                                        assignment->whence.place };
}

void draft_apply(struct draft *draft, const struct sbx_layer *layer)
{
	SBX_EACH(assignment, layer) {
		struct value *value = draft_value(draft, assignment->setting);
		bool over_flag = layer->source == SBX_SOURCE_PROJECT &&
		                 replaces(assignment->setting) &&
		                 value->whence.source == SBX_SOURCE_FLAG;

		if (assignment->harness && !harness_answers_to(draft->harness, assignment->harness))
			continue;
		if (!draft->excluded_by && excludes(assignment, draft->harness))
			draft->excluded_by = assignment;
		if (layer->held_by || over_flag)
			assign_tighter(draft, assignment, layer->held_by);
		else
			assign(value, assignment);
	}
}
