#include "policy/resolve.h"

const char *const sbx_source_names[] = {
	"default", "pack", "harness", "company", "user",
	"overlay", "flag", "project", "admin",   NULL,
};

// clang-format off
SBX_SHAPE(sbx_flag_setting,
	SBX_TEXT(sbx_flag_setting, flag, .required = true),
	SBX_TEXT(sbx_flag_setting, key, .required = true),
	SBX_BYTES(sbx_flag_setting, value, .required = true));

SBX_SHAPE(sbx_policy_request,
	SBX_BYTES(sbx_policy_request, project, .required = true),
	SBX_TEXT(sbx_policy_request, harness),
	SBX_BYTES(sbx_policy_request, program, .sparse = true),
	SBX_TEXT(sbx_policy_request, model_key),
	SBX_TEXT(sbx_policy_request, model_host),
	SBX_TEXT(sbx_policy_request, second_host),
	SBX_BYTES_LIST(sbx_policy_request, overlays, .sparse = true),
	SBX_TEXT_LIST(sbx_policy_request, trusted, .sparse = true),
	SBX_TEXT_LIST(sbx_policy_request, ssh_remotes, .sparse = true),
	SBX_STRUCT_LIST(sbx_policy_request, needs, sbx_flag_setting, .sparse = true),
	SBX_STRUCT_LIST(sbx_policy_request, flags, sbx_flag_setting, .sparse = true),
	SBX_STRUCT_LIST(sbx_policy_request, fixed, sbx_flag_setting, .sparse = true));

SBX_SHAPE(sbx_resolution,
	SBX_STRUCT(sbx_resolution, policy, sbx_policy),
	SBX_BYTES_LIST(sbx_resolution, lowered),
	SBX_BYTES_LIST(sbx_resolution, notices));

SBX_SHAPE(sbx_origin,
	SBX_TEXT(sbx_origin, key),
	SBX_BYTES(sbx_origin, value),
	SBX_ENUM(sbx_origin, source, sbx_source_names),
	SBX_BYTES(sbx_origin, origin),
	SBX_TEXT(sbx_origin, limit));

SBX_SHAPE(sbx_project_file,
	SBX_BYTES(sbx_project_file, path, .required = true),
	SBX_TEXT(sbx_project_file, digest, .required = true),
	SBX_BOOL(sbx_project_file, trusted),
	SBX_BOOL(sbx_project_file, is_pack, .sparse = true));

SBX_SHAPE(sbx_explanation,
	SBX_STRUCT(sbx_explanation, resolution, sbx_resolution),
	SBX_TEXT(sbx_explanation, pack_digest),
	SBX_BYTES(sbx_explanation, admin_file),
	SBX_STRUCT_LIST(sbx_explanation, settings, sbx_origin),
	SBX_STRUCT_LIST(sbx_explanation, refused, sbx_origin),
	SBX_STRUCT_LIST(sbx_explanation, project_files, sbx_project_file));
// clang-format on

const struct sbx_call sbx_policy_resolve = { "policy-resolve", NULL, &sbx_policy_request_shape,
	                                     &sbx_resolution_shape };
const struct sbx_call sbx_policy_explain = { "policy-resolve", "explain", &sbx_policy_request_shape,
	                                     &sbx_explanation_shape };

char *sbx_flag_setting_spell(const struct sbx_flag_setting *flag)
{
	bool is_switch = sbx_equal(flag->value, "true") || sbx_equal(flag->value, "false");

	return sbx_format(is_switch ? "%s" : "%s %s", flag->flag, flag->value);
}

const char *sbx_policy_request_fixed(const struct sbx_policy_request *request, const char *key)
{
	SBX_EACH(setting, &request->fixed)
		if (sbx_equal(setting->key, key))
			return setting->value;
	return NULL;
}

void sbx_policy_request_fix(struct sbx_policy_request *request, const char *key, const char *value)
{
	if (value && !sbx_policy_request_fixed(request, key))
		*SBX_PUSH(&request->fixed) =
			(struct sbx_flag_setting){ sbx_strdup("the sandbox's record"),
			                           sbx_strdup(key), sbx_strdup(value) };
}

void sbx_policy_request_unfix(struct sbx_policy_request *request)
{
	while (request->fixed.count)
		sbx_flag_setting_release(&request->fixed.items[--request->fixed.count]);
}
