#include "policy/resolve.h"

#include "base/path.h"
#include "base/places.h"
#include "base/state.h"
#include "policy/trust.h"
#include "yaml/owner.h"

void sbx_policy_inputs(const struct sbx_policy *policy, const char *project,
                       struct sbx_strings *paths)
{
	*SBX_PUSH(paths) = sbx_place(SBX_PLACE_CONFIG, "");
	*SBX_PUSH(paths) = sbx_place(SBX_PLACE_ADMIN, "");
	*SBX_PUSH(paths) = sbx_place(SBX_PLACE_ADMIN, SBX_COMPANY_FOLDER);
	*SBX_PUSH(paths) = sbx_path_join(project, SBX_PROJECT_FILE);
	*SBX_PUSH(paths) = sbx_project_path(project, SBX_TRUST_FILE);
	sbx_strings_add_all(paths, &policy->sources);
}
