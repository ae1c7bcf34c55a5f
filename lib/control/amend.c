#include "control/amend.h"

// clang-format off
SBX_SHAPE(sbx_amendment,
	SBX_STRUCT(sbx_amendment, setting, sbx_flag_setting, .sparse = true),
	SBX_BOOL(sbx_amendment, remove),
	SBX_STRUCT(sbx_amendment, answer, sbx_event, .sparse = true));
// clang-format on

void sbx_amendment_apply(const struct sbx_amendment *amendment, struct sbx_policy_request *request)
{
	const struct sbx_flag_setting *setting = &amendment->setting;
	bool is_there = false;
	size_t kept = 0;

	SBX_EACH(flag, &request->flags) {
		bool same = sbx_equal(flag->key, setting->key) &&
		            sbx_equal(flag->value, setting->value);

		is_there |= same;
		if (same && amendment->remove)
			sbx_flag_setting_release(flag);
		else
			request->flags.items[kept++] = *flag;
	}
	request->flags.count = kept;
	if (!is_there && !amendment->remove)
		sbx_shape_copy(&sbx_flag_setting_shape, setting, SBX_PUSH(&request->flags));
}
