#include "today.h"

#include "base/path.h"
#include "view/view.h"
#include "yaml/owner.h"

void todays_release(struct todays *cache)
{
	SBX_EACH(today, cache) {
		free(today->request);
		free(today->refusal);
		sbx_resolution_release(&today->resolution);
	}
	free(cache->items);
	*cache = (struct todays){ 0 };
}

static const struct today *resolve(struct todays *cache, const struct sbx_record *record,
                                   const struct sbx_policy_request *request)
{
	SBX_AUTO(sbx_buffer) text = { 0 };
	struct sbx_error err;

	sbx_shape_print(&sbx_policy_request_shape, request, &text);
	SBX_EACH(known, cache)
		if (sbx_equal(known->request, text.data))
			return known;

	struct today *today = SBX_PUSH(cache);

	today->request = sbx_buffer_take(&text);
	sbx_record_distrust(record);
	if (sbx_stage_call(&sbx_policy_resolve, request, &today->resolution, &err) < 0)
		today->refusal = sbx_strdup(err.message);
	return today;
}

const struct today *today_of(struct todays *cache, const struct sbx_record *record)
{
	return resolve(cache, record, &record->recipe.request);
}

/* Whether a file counts depends on whether it lies in the project, and is trusted there. */
static bool has_own_files(const struct sbx_policy_request *request)
{
	SBX_AUTO_FREE char *project_file = sbx_path_join(request->project, SBX_PROJECT_FILE);

	SBX_EACH(flag, &request->flags)
		if (sbx_equal(flag->key, "pack") && strchr(flag->value, '/'))
			return true;
	return request->overlays.count ||
	       faccessat(AT_FDCWD, project_file, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

const struct today *today_in_outline(struct todays *cache, const struct sbx_record *record)
{
	struct sbx_policy_request request = record->recipe.request;

	if (!has_own_files(&request))
		request.project = SBX_NO_PROJECT;
	return resolve(cache, record, &request);
}

int check_would_start(const struct sbx_record *record, struct sbx_error *err)
{
	const char *project = sbx_record_project(record);
	SBX_AUTO(sbx_resolution) resolution = { 0 };

	sbx_record_distrust(record);
	if (access(project, F_OK) < 0)
		return sbx_fail_errno(err, "find its project, %s", project);
	if (sbx_project_check(project, err) < 0)
		return -1;
	return sbx_stage_call(&sbx_policy_resolve, &record->recipe.request, &resolution, err);
}
