#include "policy/policy.h"

const char *const sbx_network_mode_names[] = { "deny", "allowlist", "open", NULL };
const char *const sbx_profile_names[] = { "strict", "balanced", "open", NULL };
const char *const sbx_approvals_mode_names[] = { "manual", "triage", "auto", NULL };
const char *const sbx_workspace_mode_names[] = { "empty", "copy", "read-only", "mount", NULL };
const char *const sbx_on_exit_names[] = { "ask", "keep", "undo", NULL };
const char *const sbx_project_servers_names[] = { "block", "allow", NULL };
const char *const sbx_fail_mode_names[] = { "closed", NULL };
const char *const sbx_reaction_names[] = { "stop", "alert", NULL };

SBX_SHAPE(sbx_binding, SBX_TEXT(sbx_binding, name, .required = true),
          SBX_TEXT_LIST(sbx_binding, hosts));

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are member names
// clang-format off
#define AT(member) offsetof(struct sbx_policy, member)

static const struct sbx_field fields[] = {
#define KEY(...)
#define TOP(member, form, ...) { #member, AT(member), SBX_FORM_##form },
#define GROUP(group)                                                                               \
	{ #group, AT(group), SBX_TYPE_STRUCT, .shape = &(const struct sbx_shape){                  \
		sizeof(((struct sbx_policy *)0)->group), (const struct sbx_field[]){
#define SETTING(group, member, form, ...) { #member, AT(group.member) - AT(group), SBX_FORM_##form },
#define END(group) { 0 } } } },
#include "policy/settings.def"
	{ 0 },
};
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

const struct sbx_shape sbx_policy_shape = { sizeof(struct sbx_policy), fields };

const struct sbx_strings *sbx_policy_bound_hosts(const struct sbx_policy *policy, const char *name)
{
	SBX_EACH(binding, &policy->credentials)
		if (sbx_equal(binding->name, name))
			return &binding->hosts;
	return NULL;
}
