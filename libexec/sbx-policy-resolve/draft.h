/* A policy in the making: each setting's value so far, and all that was refused on the way. */
#pragma once

#include "harness/harness.h"
#include "policy/layer.h"

/* A setting that is no list has at most one entry. The layers own the text. */
struct value {
	SBX_LIST(struct sbx_entry);
	struct sbx_whence whence; /* of the last assignment */
};

struct refusal {
	const struct sbx_setting *setting;
	struct sbx_entry entry;
	bool removal; /* what was asked for is a list without the entry */
	const char *limit;
};

struct draft {
	const struct sbx_harness *harness; /* NULL for a plain command */
	struct value *values;              /* in the order of sbx_settings */
	struct {
		SBX_LIST(struct refusal);
	} refusals;
	/* The first list of allowed harnesses that lacks this one. */
	const struct sbx_assignment *excluded_by;
};

struct draft draft_new(const struct sbx_harness *harness);
void draft_release(struct draft *draft);

struct value *draft_value(const struct draft *draft, const struct sbx_setting *setting);
bool value_has(const struct value *value, const char *text);
/* True if it comes from the admin file or config.d. */
bool is_administrators(const struct sbx_entry *entry);
bool harness_answers_to(const struct sbx_harness *harness, const char *name);

void draft_apply(struct draft *draft, const struct sbx_layer *layer);

/* Takes back whatever in a setting is looser than `bound`, and records `limit` as the reason. */
void draft_confine(struct draft *draft, const struct sbx_setting *setting,
                   const struct value *bound, const char *limit);

/* Returns the limit that refuses an entry, or NULL to keep it. */
typedef const char *entry_judge(const struct sbx_entry *entry, const void *context);
void draft_filter(struct draft *draft, const struct sbx_setting *setting, entry_judge *judge,
                  const void *context);

/* Fills an empty policy. */
void draft_store(const struct draft *draft, struct sbx_policy *policy);
