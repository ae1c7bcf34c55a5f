/* Anybody can write a launch, so under an admin file we do not take its word for the policy. */
#include "supervisor.h"

#include "audit/audit.h"
#include "base/path.h"
#include "base/places.h"
#include "bring/document.h"
#include "yaml/owner.h"

/* sbx-bring mounts texts, and its own copies. */
static int check_luggage(const struct sbx_luggage *luggage, struct sbx_error *err)
{
	SBX_AUTO_FREE char *state = sbx_place(SBX_PLACE_STATE, "");
	SBX_AUTO_FREE char *real = realpath(state, NULL);

	SBX_EACH(mount, &luggage->mounts) {
		const char *below =
			real && mount->source ? sbx_path_within(mount->source, real) : NULL;

		if (mount->kind != SBX_MOUNT_TEXT &&
		    (mount->kind != SBX_MOUNT_READ_ONLY || !below || !sbx_path_is_plain(below)))
			return sbx_fail(err, "admin_limit", "the admin file allows no mount of %s",
			                mount->source ?: mount->target);
	}
	return 0;
}

static int resolve_anew(struct sbx_launch *launch, struct sbx_error *err)
{
	SBX_AUTO(sbx_resolution) resolution = { 0 };
	struct sbx_policy *policy = &resolution.policy, given = launch->policy;

	if (sbx_stage_call(&sbx_policy_resolve, &launch->recipe.request, &resolution, err) < 0)
		return -1;
	if (launch->target && !sbx_equal(launch->target, policy->remote.target) &&
	    !sbx_strings_has(&policy->remote.targets, launch->target))
		return sbx_fail(err, "admin_limit", "the policy has no target %s", launch->target);
	/* A run on a target, or beside another, works on a copy. */
	policy->workspace.mode = SBX_MIN(policy->workspace.mode, given.workspace.mode);
	launch->policy = *policy;
	*policy = given;
	narrow_credentials(launch);
	return check_luggage(&launch->luggage, err);
}

static bool takes_guests(const struct sbx_policy *limits)
{
	SBX_EACH(runtime, &limits->admin.allowed_runtimes)
		if (!sbx_equal(*runtime, SBX_NATIVE_RUNTIME) && !sbx_equal(*runtime, "container"))
			return true;
	return !limits->admin.allowed_runtimes.count && !sbx_audit_is_on(limits);
}

/* Its policy was resolved elsewhere under the same admin file, so it has what that says outright.
 */
static int check_guest(const struct sbx_policy *policy, struct sbx_error *err)
{
	static const char *const keys[] = { "audit", "admin.egress_block",
		                            "admin.egress_allow_only" };
	SBX_AUTO(sbx_policy) limits = { 0 };

	if (sbx_policy_read_limits(&limits, err) < 0)
		return -1;
	if (!takes_guests(&limits))
		return sbx_fail(err, "admin_limit",
		                "the admin file allows no sandbox of another machine's");

	SBX_AUTO_JSON jv ours = sbx_shape_encode(&sbx_policy_shape, &limits);
	SBX_AUTO_JSON jv theirs = sbx_shape_encode(&sbx_policy_shape, policy);

	for (size_t i = 0; i < SBX_COUNT(keys); i++)
		if (!jv_equal(sbx_document_get(ours, keys[i]), sbx_document_get(theirs, keys[i])))
			return sbx_fail(err, "admin_limit",
			                "the policy's %s is not the admin file's", keys[i]);
	return 0;
}

int keep_to_admin_file(struct supervisor *self, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_ADMIN, SBX_ADMIN_FILE);

	if (lstat(path, &(struct stat){ 0 }) < 0 && errno == ENOENT)
		return 0;
	return is_guest(self) ? check_guest(&self->launch.policy, err)
	                      : resolve_anew(&self->launch, err);
}
