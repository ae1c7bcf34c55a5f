#pragma once

#include "glob/glob.h"
#include "store/compare.h"

#include <regex.h>

struct rule {
	char *kind;
	enum sbx_severity severity;
	char *reason;
	struct sbx_strings paths;
	char *line; /* if set, the rule applies only when a new line matches it */

	struct sbx_globs *globs;
	regex_t *line_pattern;
};

struct rules {
	int64_t version;
	struct {
		SBX_LIST(struct rule);
	} rules;
	struct sbx_strings lifecycle_scripts, hook_keys;
};

/* One change, and what is known of its two sides. */
struct subject {
	const struct sbx_store *store;
	const struct rules *rules;
	struct sbx_change *change;
	const struct sbx_entry *older, *newer;
};

SBX_PRINTF(4)
void flag(const struct subject *subject, const char *kind, enum sbx_severity severity,
          const char *reason, ...);
/* Returns 1 with the text of one side, or 0 if it is no text that may be read and quoted. */
SBX_MUST_CHECK int read_text(const struct subject *subject, const struct sbx_entry *side,
                             struct sbx_buffer *text, struct sbx_error *err);

/* rules.c */

SBX_MUST_CHECK int rules_load(struct rules *rules, struct sbx_error *err);
SBX_MUST_CHECK int rules_apply(const struct subject *subject, struct sbx_error *err);
void rules_release(struct rules *rules);

/* package.c */

SBX_MUST_CHECK int package_review(const struct subject *subject, struct sbx_error *err);
/* Adds each path that a lifecycle script of the package.json in this folder may name. */
SBX_MUST_CHECK int package_list_run_files(const struct sbx_store *store, const struct rules *rules,
                                          const struct sbx_difference *folder,
                                          struct sbx_strings *paths, struct sbx_error *err);
