/* The programs that a sandbox finds first on its PATH, in place of those that run on the host. */
#include "supervisor.h"

#include "wire/errand.h"

/* Some agents run each command in a login shell, and the profile of an image replaces PATH. */
#define PROFILE "/etc/profile.d/zz-sandbox.sh"
#define PROFILE_TEXT "PATH=" SBX_STAND_INS ":$PATH\n"

static void mount_list(const struct sbx_strings *patterns, struct sbx_mounts *mounts)
{
	SBX_AUTO_FREE char *lines = sbx_strings_join(patterns, "\n");

	share_text(mounts, SBX_HOST_COMMANDS, sbx_format("%s\n", lines));
	share_text(mounts, PROFILE, sbx_strdup(PROFILE_TEXT));
}

int mount_stand_ins(struct supervisor *self, struct sbx_mounts *mounts, struct sbx_error *err)
{
	const struct sbx_policy *policy = &self->launch.policy;
	SBX_AUTO(sbx_strings) targets = { 0 };

	SBX_EACH(pattern, &policy->host_commands)
		sbx_strings_addf(&targets, SBX_STAND_INS "/%.*s", (int)strcspn(*pattern, " "),
		                 *pattern);
	if (policy->open_links)
		sbx_strings_add(&targets, SBX_STAND_INS "/" SBX_LINK_OPENER);
	sbx_strings_sort_unique(&targets);
	SBX_EACH(target, &targets)
		if (share_stage("stand-in", *target, mounts, err) < 0)
			return -1;
	if (policy->host_commands.count)
		mount_list(&policy->host_commands, mounts);
	return 0;
}

void offer_stand_ins(struct supervisor *self)
{
	const char *usual = sbx_variables_get(&self->session.environment, "PATH");
	SBX_AUTO_FREE char *search_path = sbx_format(SBX_STAND_INS ":%s", usual ?: "/usr/bin:/bin");

	set_variable(self, "PATH", search_path);
	if (self->launch.policy.open_links &&
	    !sbx_variables_get(&self->session.environment, "BROWSER"))
		set_variable(self, "BROWSER", SBX_STAND_INS "/" SBX_LINK_OPENER);
}
