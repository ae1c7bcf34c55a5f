/* What the user is told before the agent takes over the screen. */
#include "session.h"

#include "base/places.h"
#include "cli/output.h"

#define NAMES_SHOWN 5

static void print_label(const char *label)
{
	sbx_put(stderr, SBX_DIM, "  %-9s", label);
}

static void print_names(const char *label, const struct sbx_strings *names)
{
	if (!names->count)
		return;
	print_label(label);
	for (size_t i = 0; i < SBX_MIN(names->count, NAMES_SHOWN); i++)
		sbx_put(stderr, SBX_PLAIN, "%s%s", i ? ", " : "", names->items[i]);
	if (names->count > NAMES_SHOWN)
		sbx_put(stderr, SBX_PLAIN, " and %zu more", names->count - NAMES_SHOWN);
	sbx_end_line(stderr);
}

static void print_credentials(const struct launch *launch)
{
	if (launch->harness.keys.count && !launch->model.variable) {
		print_label("model");
		sbx_line(stderr, SBX_YELLOW, "no key found, and a login inside is readable to the agent");
		print_label("");
		sbx_line(stderr, SBX_PLAIN, "%s", launch->harness.login_hint ? launch->harness.login_hint : "");
	}
	SBX_EACH(credential, &launch->order.credentials) {
		SBX_AUTO_FREE char *hosts = sbx_strings_join(&credential->hosts, ", ");

		if (sbx_equal(credential->name, launch->model.variable)) {
			print_label("model");
			sbx_put(stderr, SBX_PLAIN, "%s", launch->model.origin);
		} else {
			print_label("secret");
			sbx_put(stderr, SBX_PLAIN, "$%s", credential->name);
		}
		sbx_line(stderr, SBX_PLAIN, " stays outside and goes only to %s", hosts);
	}
}

static void print_setting(const struct session *session)
{
	static const char *const networks[] = {
		[SBX_NETWORK_DENY] = "none but the model",
		[SBX_NETWORK_ALLOWLIST] = "allowed hosts only",
		[SBX_NETWORK_OPEN] = "open, but for blocked hosts",
	};
	const struct launch *launch = session->launch;
	const struct sbx_policy *policy = &launch->order.policy;
	SBX_AUTO_FREE char *project = sbx_place_shorten(launch->order.request.project);

	sbx_put(stderr, SBX_BOLD, "sandbox %s", launch->order.name);
	sbx_line(stderr, SBX_PLAIN, ": %s in %s",
	         launch->harness.title ? launch->harness.title : launch->order.program, project);
	print_label("network");
	sbx_line(stderr, SBX_PLAIN, "%s (pack %s)", networks[policy->network.mode], policy->pack);
	print_credentials(launch);
	print_names("hidden", &session->facts.masked);
	print_names("no undo", &session->facts.uncovered);
	if (!policy->workspace.snapshot) {
		print_label("no undo");
		sbx_line(stderr, SBX_PLAIN, "no snapshot was taken");
	}
}

void print_banner(const struct session *session)
{
	if (!session->quiet)
		print_setting(session);
	SBX_EACH(notice, &session->facts.notices)
		sbx_warn("%s", *notice);
}
