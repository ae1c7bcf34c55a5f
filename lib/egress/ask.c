#include "egress/ask.h"

#include "base/text.h"
#include "host/set.h"

bool sbx_ask_is_muted(const struct sbx_policy *policy, const struct sbx_destination *destination)
{
	SBX_AUTO(sbx_host_set) muted = { 0 };
	struct sbx_host_pattern pattern;
	struct sbx_error err;

	SBX_EACH(entry, &policy->approvals.mute)
		if (sbx_host_pattern_parse(*entry, &pattern, &err) == 0)
			sbx_host_set_add(&muted, &pattern, *entry);
	return sbx_host_set_find(&muted, destination, SBX_SEARCH_ALL);
}

static bool mode_asks(enum sbx_approvals_mode mode, const char *code)
{
	/* All but what a feed knows to be a drop for stolen data. */
	static const char *const undecided[] = {
		"private_network", "not_allowlisted", "port_not_allowed", "ip_literal", NULL,
	};

	if (mode == SBX_APPROVALS_AUTO)
		return sbx_equal(code, "private_network");
	return mode == SBX_APPROVALS_MANUAL || sbx_text_index(undecided, code) >= 0;
}

bool sbx_ask_is_due(const struct sbx_policy *policy, const struct sbx_destination *destination,
                    const char *code)
{
	return mode_asks(policy->approvals.mode, code) && !sbx_ask_is_muted(policy, destination);
}
