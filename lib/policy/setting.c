#include "policy/setting.h"

#include "base/text.h"

#include <inttypes.h>

static const char *const truth_names[] = { "false", "true", NULL };
static const char *const sbx_feed_names[] = { "builtin", NULL };
static const char *const sbx_list_names[] = { "registries", "forges", "toolchains", "docs", NULL };

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are member names
// clang-format off
static const struct sbx_setting table[] = {
#define KEY(name, form, help, ...) { #name, SBX_NO_MEMBER, help, SBX_FORM_##form, __VA_ARGS__ },
#define TOP(member, form, help, ...)                                                               \
	{ #member, offsetof(struct sbx_policy, member), help, SBX_FORM_##form, __VA_ARGS__ },
#define SETTING(group, member, ...) TOP(group.member, __VA_ARGS__)
#define GROUP(group)
#define END(group)
#include "policy/settings.def"
};
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

const struct sbx_settings sbx_settings = { table, SBX_COUNT(table) };

const struct sbx_setting *sbx_setting_at(size_t offset)
{
	SBX_EACH(setting, &sbx_settings)
		if (setting->offset == offset)
			return setting;
	sbx_bug("a member of the policy has no setting");
}

const char *sbx_setting_key_in(const struct sbx_setting *setting, enum sbx_file_kind kind)
{
	const char *unprefixed = sbx_after(setting->key, "admin.");

	if (!(kind & (setting->in ? setting->in : SBX_IN_PACK | SBX_IN_CONFIG)))
		return NULL;
	return unprefixed ? unprefixed : setting->key;
}

const struct sbx_setting *sbx_setting_find(const char *key, enum sbx_file_kind kind)
{
	SBX_EACH(setting, &sbx_settings)
		if (sbx_equal(sbx_setting_key_in(setting, kind), key))
			return setting;
	return NULL;
}

bool sbx_setting_has_lock(const struct sbx_setting *setting, const char *lock)
{
	const char *rest = sbx_after(setting->key, lock);

	return setting->offset != SBX_NO_MEMBER && sbx_setting_key_in(setting, SBX_IN_CONFIG) &&
	       ((rest && (!*rest || *rest == '.')) || sbx_equal(setting->lock_alias, lock));
}

static const char *const *names_of(const struct sbx_setting *setting)
{
	return setting->type == SBX_TYPE_BOOL ? truth_names : setting->names;
}

static char *clean_choice(const char *const *names, const char *text, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) all = { 0 };

	for (const char *const *name = names; *name; name++) {
		if (strcasecmp(*name, text) == 0)
			return sbx_strdup(*name);
		sbx_buffer_addf(&all, "%s%s", name == names ? "" : name[1] ? ", " : " or ", *name);
	}
	sbx_fail(err, "bad_value", "must be %s, not '%.80s'", all.data, text);
	return NULL;
}

static char *clean_number(const struct sbx_setting *setting, const char *text,
                          struct sbx_error *err)
{
	int64_t number;

	if (sbx_text_to_int(text, setting->min, setting->max, &number))
		return sbx_format("%" PRId64, number);
	if (setting->min == setting->max)
		sbx_fail(err, "bad_value", "must be %" PRId64 " for this release", setting->min);
	else
		sbx_fail(err, "bad_value", "must be a whole number from %" PRId64 " to %" PRId64,
		         setting->min, setting->max);
	return NULL;
}

char *sbx_setting_clean(const struct sbx_setting *setting, const char *written,
                        struct sbx_error *err)
{
	/* The spaces in a variable's value are part of it. */
	SBX_AUTO_FREE char *text = setting->clean == sbx_clean_definition ? sbx_strdup(written)
	                                                                  : sbx_text_trim(written);
	double amount;

	if (names_of(setting))
		return clean_choice(names_of(setting), text, err);
	if (setting->type == SBX_TYPE_INT)
		return clean_number(setting, text, err);
	if (setting->amount && setting->amount(text, &amount, err) < 0)
		return NULL;
	return setting->clean ? setting->clean(text, err) : SBX_TAKE(text);
}

double sbx_setting_rank(const struct sbx_setting *setting, const char *value)
{
	struct sbx_error err;
	double amount;

	if (names_of(setting))
		return sbx_text_index(names_of(setting), value);
	if (!setting->amount)
		return strtod(value, NULL);
	if (setting->amount(value, &amount, &err) < 0)
		sbx_bug("a value was not cleaned");
	return amount;
}
