/* The commands of `sandbox policy` and `sandbox pack`, and what they share. */
#pragma once

#include "policy/flags.h"
#include "policy/layer.h"

extern const struct sbx_command show_command, explain_command;
extern const struct sbx_command allow_command, block_command;
extern const struct sbx_command check_command, suggest_command, import_command, export_command;
extern const struct sbx_command trust_command, schema_command;
extern const struct sbx_command pack_list_command, pack_show_command, pack_validate_command;

/* Whose policy a command is about: a sandbox's, or that of a run here with these flags. */
struct subject_flags {
	const char *sandbox, *harness;
	struct sbx_policy_flags policy;
};

/* For SBX_OPTION_GROUP. */
extern const struct sbx_option subject_options[];

SBX_MUST_CHECK int request_for_subject(const struct subject_flags *subject,
                                       struct sbx_policy_request *request, struct sbx_error *err);
SBX_MUST_CHECK int explain_subject(const struct subject_flags *subject,
                                   struct sbx_explanation *explanation, struct sbx_error *err);

/* Where a setting, or with `value` one entry of it, was written. NULL if nowhere. */
const struct sbx_origin *origin_of(const struct sbx_explanation *explanation, const char *key,
                                   const char *value);

/* Prints it as one line of YAML. */
void print_assignment(const struct sbx_assignment *assignment);
