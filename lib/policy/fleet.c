/* What an administrator asks of a machine's policy. */
#include "base/digest.h"
#include "base/places.h"
#include "base/text.h"
#include "policy/resolve.h"
#include "yaml/owner.h"

#include <sys/stat.h>

const struct sbx_call sbx_policy_limits = { "policy-resolve", "limits", &sbx_policy_request_shape,
	                                    &sbx_policy_shape };

int sbx_policy_read_limits(struct sbx_policy *limits, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_ADMIN, SBX_ADMIN_FILE);
	const struct sbx_policy_request request = { SBX_NO_PROJECT };

	if (lstat(path, &(struct stat){ 0 }) < 0 && errno == ENOENT)
		return 0;
	return sbx_stage_call(&sbx_policy_limits, &request, limits, err) < 0 ? -1 : 1;
}

char *sbx_policy_digest(const struct sbx_policy *policy)
{
	SBX_AUTO_FREE char *home = sbx_place(SBX_PLACE_HOME, "");
	SBX_AUTO_FREE char *encoded = sbx_bytes_encode(home);
	SBX_AUTO_FREE char *below_home = sbx_format("\"%s/", encoded);
	SBX_AUTO(sbx_buffer) text = { 0 };
	struct sbx_policy settings = *policy;

	settings.sources = (struct sbx_strings){ 0 };
	sbx_shape_print(&sbx_policy_shape, &settings, &text);

	SBX_AUTO_FREE char *anyones = sbx_text_replace(text.data, below_home, "\"~/");
	SBX_AUTO_FREE char *hex = sbx_digest_hex(anyones, strlen(anyones));

	return sbx_format("sha256:%s", hex);
}
