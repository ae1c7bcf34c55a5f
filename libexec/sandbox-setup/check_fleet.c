/* What an administrator gathers from each machine. */
#include "checks.h"
#include "here.h"
#include "wrappers.h"

#include "audit/audit.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/places.h"
#include "yaml/owner.h"
#include "yaml/yaml.h"

static char *admin_digest(void)
{
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_ADMIN, SBX_ADMIN_FILE);
	SBX_AUTO(sbx_buffer) text = { 0 };
	struct sbx_error unread;

	if (sbx_file_read(AT_FDCWD, path, SBX_YAML_MAX_BYTES, &text, &unread) < 0)
		return NULL;

	SBX_AUTO_FREE char *hex = sbx_digest_hex(text.data ?: "", text.length);

	return sbx_format("sha256:%s", hex);
}

static void check_audit(struct checkup *checkup, const struct sbx_policy *policy)
{
	const struct sbx_audit_event event = { .event = "checked",
		                               .policy_digest = checkup->policy_digest,
		                               .version = SBX_VERSION };
	bool stops = policy->audit.on_failure == SBX_REACTION_STOP;
	SBX_AUTO(sbx_audit) audit = { 0 };
	struct sbx_error err = { 0 };

	if (sbx_audit_write(&audit, policy, &event, &err) < 0)
		found_error(checkup, "audit", stops ? OUTCOME_FAIL : OUTCOME_WARN, &err);
	else
		found(checkup, "audit", OUTCOME_OK, "events%s go to %s%s%s",
		      policy->audit.details ? ", with the agent's commands," : "",
		      policy->audit.syslog ? "syslog" : "",
		      policy->audit.syslog && policy->audit.folder ? " and " : "",
		      policy->audit.folder ?: "");
}

static bool is_wrapped(const struct wrappers *wrappers, const char *harness)
{
	SBX_EACH(wrapper, wrappers)
		if (sbx_equal(wrapper->harness, harness))
			return true;
	return false;
}

/* What cannot be read has been reported by the checks before. */
static void list_unwrapped(struct checkup *checkup, const struct sbx_strings *exempt)
{
	SBX_AUTO(wrappers) wrappers = { 0 };
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error err;

	(void)!wrappers_find(&wrappers, &err);
	(void)!wrappers_find_system(&wrappers, &err);
	(void)!sbx_harness_list(&names, &err);
	SBX_EACH(name, &names) {
		SBX_AUTO(sbx_harness) harness = { 0 };

		if (sbx_harness_load(*name, &harness, &err) < 0 ||
		    sbx_harness_check_installed(&harness, sbx_program_user_path(), &err) < 0)
			continue;
		if (!is_wrapped(&wrappers, *name))
			sbx_strings_add(&checkup->unwrapped, *name);
		else if (wrapper_is_exempt(&harness, exempt))
			sbx_strings_add(&checkup->exempt, *name);
	}
}

void check_fleet(struct checkup *checkup)
{
	SBX_AUTO(sbx_resolution) resolution = { 0 };
	struct sbx_error reported;

	checkup->version = sbx_strdup(SBX_VERSION);
	checkup->admin_digest = admin_digest();
	if (here_policy(NULL, &resolution, &reported) == 0)
		checkup->policy_digest = sbx_policy_digest(&resolution.policy);
	if (sbx_audit_is_on(&resolution.policy))
		check_audit(checkup, &resolution.policy);
	list_unwrapped(checkup, &resolution.policy.wrappers.exempt);
}
