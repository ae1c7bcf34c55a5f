#include "commands.h"

#include "record/record.h"
#include "view/view.h"

const struct sbx_option subject_options[] = {
	{ "harness", 0, "NAME", "the policy that this agent would get",
	  SBX_INTO(subject_flags, harness) },
	SBX_OPTION_GROUP(subject_flags, policy, sbx_policy_options),
	{ 0 },
};

int request_for_subject(const struct subject_flags *subject, struct sbx_policy_request *request,
                        struct sbx_error *err)
{
	request->project = getcwd(NULL, 0);
	if (!request->project)
		return sbx_fail_errno(err, "find the current folder");
	if (subject->harness)
		request->harness = sbx_strdup(subject->harness);
	return sbx_policy_request_add_flags(request, &subject->policy, err);
}

int explain_subject(const struct subject_flags *subject, struct sbx_explanation *explanation,
                    struct sbx_error *err)
{
	SBX_AUTO(sbx_policy_request) request = { 0 };

	if (request_for_subject(subject, &request, err) < 0)
		return -1;
	return sbx_stage_call(&sbx_policy_explain, &request, explanation, err);
}

const struct sbx_origin *origin_of(const struct sbx_explanation *explanation, const char *key,
                                   const char *value)
{
	SBX_EACH(origin, &explanation->settings)
		if (sbx_equal(origin->key, key) && (!value || sbx_equal(origin->value, value)))
			return origin;
	return NULL;
}
