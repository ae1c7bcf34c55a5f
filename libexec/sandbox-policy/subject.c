#include "commands.h"

#include "record/record.h"
#include "view/view.h"

const struct sbx_option subject_options[] = {
	{ "sandbox", 0, "NAME", "the policy of this sandbox", SBX_INTO(subject_flags, sandbox) },
	{ "harness", 0, "NAME", "the policy that this agent would get",
	  SBX_INTO(subject_flags, harness) },
	SBX_OPTION_GROUP(subject_flags, policy, sbx_policy_options),
	{ 0 },
};

static int request_of_sandbox(const char *name, struct sbx_policy_request *request,
                              struct sbx_error *err)
{
	SBX_AUTO(sbx_record) record = { 0 };

	if (sbx_record_load(name, &record, err) < 0)
		return -1;
	sbx_shape_copy(&sbx_policy_request_shape, &record.recipe.request, request);
	return 0;
}

/* In a folder such as the home, where no run can start, no file is a project's. */
static int request_here(struct sbx_policy_request *request, struct sbx_error *err)
{
	struct sbx_error unfit;

	request->project = getcwd(NULL, 0);
	if (!request->project)
		return sbx_fail_errno(err, "find the current folder");
	if (sbx_project_check(request->project, &unfit) < 0)
		sbx_replace(&request->project, sbx_strdup(SBX_NO_PROJECT));
	return 0;
}

int request_for_subject(const struct subject_flags *subject, struct sbx_policy_request *request,
                        struct sbx_error *err)
{
	if (subject->sandbox && subject->harness)
		return sbx_fail(err, "usage", "a sandbox has its harness: leave out --harness");
	if ((subject->sandbox ? request_of_sandbox(subject->sandbox, request, err)
	                      : request_here(request, err)) < 0)
		return -1;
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
