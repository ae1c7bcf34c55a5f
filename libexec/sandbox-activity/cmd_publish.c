/* sandbox publish */
#include "change.h"
#include "commands.h"

#include "base/text.h"
#include "cli/output.h"
#include "cli/report.h"
#include "record/record.h"

struct publish_flags {
	bool remove;
	struct sbx_report_flags report;
};

static int check(const char *sandbox, const struct sbx_amendment *amendment, uint16_t port,
                 struct sbx_error *err)
{
	struct sbx_crossing crossing = { SBX_PORT_PUBLISHED, port };
	SBX_AUTO(sbx_policy) policy = { 0 };

	if (try_amendment(sandbox, amendment, &policy, err) < 0)
		return -1;
	if (!amendment->remove)
		return sbx_port_check(&policy, &crossing, err);
	if (!sbx_port_is_open(&policy, &crossing))
		return 0;
	sbx_fail(err, "not_listed", "a file of the policy publishes port %u", port);
	return sbx_hint(err, "'sandbox policy explain ports.publish --sandbox %s' shows which",
	                sandbox);
}

static int report(const char *sandbox, int64_t port, const struct sbx_session *state,
                  const struct publish_flags *flags, struct sbx_error *err)
{
	SBX_EACH(published, &state->published) {
		if (published->port != port)
			continue;
		if (!sbx_report_as_json(&flags->report, &sbx_publication_shape, published))
			sbx_line(stdout, SBX_PLAIN, "http://localhost:%d",
			         (int)published->host_port);
		return 0;
	}
	sbx_fail(err, "system", "port %d could not be published", (int)port);
	return sbx_hint(err, "'sandbox logs %s' says why", sandbox);
}

static int publish(const char *sandbox, int64_t port, const struct publish_flags *flags,
                   struct sbx_error *err)
{
	SBX_AUTO_FREE char *number = sbx_format("%d", (int)port);
	struct sbx_amendment amendment = { { "sandbox publish",
		                             (char *)SBX_SETTING(ports.publish)->key, number },
		                           flags->remove };
	SBX_AUTO(sbx_session) state = { 0 };

	if (check(sandbox, &amendment, (uint16_t)port, err) < 0)
		return -1;

	int runs = make_amendment(sandbox, &amendment, &state, err);

	if (runs < 0)
		return -1;
	if (runs && !flags->remove)
		return report(sandbox, port, &state, flags, err);
	sbx_line(stderr, SBX_PLAIN,
	         flags->remove ? "Port %s of %s is not published."
	                       : "Port %s is published when %s next starts.",
	         number, sandbox);
	return 0;
}

static int run(const void *flags, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	struct sbx_strings named = { arguments->words.items, arguments->words.count - 1 };
	const char *word = named.items[named.count];
	int64_t port;

	if (!sbx_text_to_int(word, 1, UINT16_MAX, &port))
		return sbx_fail(err, "usage", "a port is a number from 1 to 65535, not '%s'", word);

	SBX_AUTO_FREE char *sandbox =
		check_outside(err) < 0 ? NULL : sbx_record_choose(&named, err);

	return sandbox ? publish(sandbox, port, flags, err) : -1;
}

// clang-format off
const struct sbx_command cmd_publish = {
	.name = "publish",
	.usage = "[NAME] PORT [OPTION...]",
	.summary = "Reach a server in a sandbox from your own localhost",
	.examples = (const char *const[]){ "sandbox publish myapp-7f3a 3000", NULL },
	.options = (const struct sbx_option[]){
		{ "remove", .help = "close the port again", SBX_INTO(publish_flags, remove) },
		SBX_OPTION_GROUP(publish_flags, report, sbx_report_options),
		{ 0 },
	},
	.flags_size = sizeof(struct publish_flags),
	.min_words = 1,
	.max_words = 2,
	.run = run,
};
// clang-format on
