/* Policies of other tools: what import and export share. */
#pragma once

#include "commands.h"

#include "cli/report.h"
#include "yaml/yaml.h"

struct conversion {
	char *text;
	struct sbx_strings left_out; /* a sentence for each thing that the result does not allow */
	struct sbx_strings wider;    /* and for each limit that it does not keep */
	bool allow_wider;
};
SBX_SHAPED(conversion)

/* For a rule that can only be carried over without a limit on it. True if it is to be carried. */
bool conversion_may_widen(struct conversion *conversion, const char *rule, const char *limit);
/* The text goes to stdout and the sentences to stderr, unless JSON is asked for. */
void conversion_print(const struct conversion *conversion, const struct sbx_report_flags *report);

#define ALLOW_WIDER_OPTION(tag)                                                                    \
	{                                                                                          \
		"allow-wider", 0, NULL, "also carry over rules that lose a limit on the way",      \
			SBX_INTO(tag, allow_wider)                                                 \
	}

/* A pack in the making, with the lists that another tool's policy can fill. */
struct import {
	struct conversion conversion;
	const char
		*relative_to; /* what the file's relative paths start from; NULL for the project */
	bool no_network;
	struct sbx_strings allow, block, allow_read, allow_write, deny_read, credentials;
};

/* Adds `value`, which came from `node`, to `list` if the setting takes it, or else reports it. */
void import_add(struct import *import, const struct sbx_yaml *node, const char *value,
                const struct sbx_setting *setting, struct sbx_strings *list);
/* Adds a sentence about `node` to `sentences`. */
void import_report(struct sbx_strings *sentences, const struct sbx_yaml *node, const char *why);
#define KEYS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* A member's text, or "". */
const char *import_text(const struct sbx_yaml *map, const char *key);
/* Reports each key of `map` that is not in `known`, which ends with NULL. */
void import_report_others(struct import *import, const struct sbx_yaml *map,
                          const char *const *known);
/* An absent member is given as an empty one, and one of another kind is an error. */
SBX_MUST_CHECK int import_member(const struct sbx_yaml *map, const char *key,
                                 enum sbx_yaml_kind kind, const struct sbx_yaml **member,
                                 struct sbx_error *err);

SBX_MUST_CHECK int import_srt(struct import *import, const struct sbx_yaml *settings,
                              struct sbx_error *err);
SBX_MUST_CHECK int import_nested_srt(struct import *import, const struct sbx_yaml *root,
                                     struct sbx_error *err);
SBX_MUST_CHECK int import_openshell(struct import *import, const struct sbx_yaml *root,
                                    struct sbx_error *err);
