/* sandbox activity */
#include "commands.h"
#include "reader.h"

#include "base/text.h"
#include "cli/output.h"
#include "event/print.h"
#include "record/record.h"

struct activity_flags {
	const char *sandbox, *since;
	bool follow;
	struct sbx_report_flags report;
};

static bool exists(const char *sandbox)
{
	SBX_AUTO_FREE char *home = sbx_sandbox_path(sandbox, SBX_HOME_FOLDER);

	return access(home, F_OK) == 0;
}

static void show(const struct sbx_event *event, const void *context)
{
	const struct activity_flags *flags = context;
	bool is_for_people = flags->report.format == SBX_OUTPUT_TEXT;

	if (!event->sandbox || (flags->sandbox && !sbx_equal(flags->sandbox, event->sandbox)) ||
	    (is_for_people && event->kind == SBX_EVENT_CLOSED))
		return;
	sbx_event_print(event, event->remedy && exists(event->sandbox) ? event->sandbox : NULL,
	                flags->report.format);
}

static int run(const void *parsed, SBX_UNUSED const struct sbx_arguments *arguments,
               struct sbx_error *err)
{
	const struct activity_flags *flags = parsed;
	SBX_AUTO(reader) reader = { 0 };

	if (flags->since && !sbx_text_to_int(flags->since, 0, INT64_MAX, &reader.sequence))
		return sbx_fail(err, "usage", "--since takes the number of an event, not '%s'",
		                flags->since);
	if (flags->sandbox && sbx_name_check(flags->sandbox, err) < 0)
		return -1;

	SBX_AUTO_FD int watch = flags->follow ? watch_feed() : -1;

	do
		if (reader_catch_up(&reader, show, flags, err) < 0)
			return -1;
	while (flags->follow && await_feed(watch));
	if (!reader.sequence && flags->report.format == SBX_OUTPUT_TEXT)
		sbx_line(stderr, SBX_DIM,
		         "Nothing has happened yet: 'sandbox activity -f' waits for it.");
	return SBX_EXIT_OK;
}

// clang-format off
const struct sbx_command cmd_activity = {
	.name = "activity",
	.usage = "[OPTION...]",
	.summary = "Show what your sandboxes reached, were refused and asked for",
	.examples = (const char *const[]){
		"sandbox activity -f",
		"sandbox activity --sandbox myapp-7f3a --since 120 -o json",
		NULL,
	},
	.options = (const struct sbx_option[]){
		{ "follow", 'f', .help = "go on showing events as they come", SBX_INTO(activity_flags, follow) },
		{ "since", 0, "NUMBER", "start after the event of this number", SBX_INTO(activity_flags, since) },
		{ "sandbox", 0, "NAME", "only this sandbox's", SBX_INTO(activity_flags, sandbox) },
		SBX_OPTION_GROUP(activity_flags, report, sbx_report_options),
		{ 0 },
	},
	.flags_size = sizeof(struct activity_flags),
	.run = run,
};
// clang-format on
