/*
 * sandbox logs - show, and follow, what a sandbox's detached runs wrote and what happened in it
 * Output: the log on stdout, and how the run stands on stderr.
 * Trust:  the sandbox chose every byte of its output, and the hosts in the events.
 */
#include "logs.h"

#include "base/clock.h"
#include "base/text.h"
#include "cli/output.h"
#include "control/control.h"
#include "control/supervise.h"
#include "policy/setting.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/inotify.h>

#define USUAL_LINES 200
/* While the supervisor is on its way up or down, or the user has no inotify instance left. */
#define UNWATCHED_MS 100

struct logs_flags {
	const char *lines, *since, *level;
	struct sbx_strings sources;
	bool follow;
	struct sbx_report_flags report;
};

struct viewer {
	struct sbx_record record;
	bool shows_output, shows_events;
	int64_t lines;
	struct output output;
	struct events events;
};

static void viewer_release(struct viewer *viewer)
{
	output_release(&viewer->output);
	events_release(&viewer->events);
	sbx_record_release(&viewer->record);
}

static int choose_sources(struct viewer *viewer, const struct logs_flags *flags,
                          struct sbx_error *err)
{
	static const char *const names[] = { "output", "network", "supervisor", "all", NULL };
	const struct sbx_strings *sources = &flags->sources;
	bool needs_events = flags->level || flags->since || flags->report.format == SBX_OUTPUT_JSON;
	bool all = sbx_strings_has(sources, "all");

	SBX_EACH(source, sources)
		if (sbx_text_index(names, *source) < 0)
			return sbx_fail(
				err, "usage",
				"--source takes output, network, supervisor or all, not '%s'",
				*source);
	if (sources->count)
		viewer->shows_output = all || sbx_strings_has(sources, "output");
	else
		viewer->shows_output = viewer->record.job != SBX_JOB_NONE && !needs_events;
	all |= !sources->count && !viewer->shows_output;
	viewer->events.of_network = all || sbx_strings_has(sources, "network");
	viewer->events.of_supervisor = all || sbx_strings_has(sources, "supervisor");
	viewer->shows_events = viewer->events.of_network || viewer->events.of_supervisor;
	if (needs_events && viewer->shows_output)
		return sbx_fail(
			err, "usage",
			"--level, --since and -o json are for events: the output has no levels or times");
	return 0;
}

static int choose_filters(struct viewer *viewer, const struct logs_flags *flags,
                          struct sbx_error *err)
{
	static const char *const levels[] = { "debug", "info", "warn", "error", NULL };
	int level = sbx_text_index(levels, flags->level ? flags->level : "info");
	int64_t now_ms = sbx_clock_ms(CLOCK_REALTIME);
	double seconds = (double)now_ms;

	if (level < 0)
		return sbx_fail(err, "usage", "--level takes debug, info, warn or error, not '%s'",
		                flags->level);
	if (flags->since && sbx_amount_duration(flags->since, &seconds, err) < 0)
		return sbx_fail(err, "usage",
		                "--since takes a time such as 90s, 5m or 2d, not '%s'",
		                flags->since);
	viewer->lines = sbx_equal(flags->lines, "all") ? INT64_MAX : USUAL_LINES;
	if (flags->lines && !sbx_equal(flags->lines, "all") &&
	    !sbx_text_to_int(flags->lines, 0, INT64_MAX, &viewer->lines))
		return sbx_fail(err, "usage", "--lines takes a number or 'all', not '%s'",
		                flags->lines);
	viewer->events.least = (enum level)level;
	viewer->events.since_ms = now_ms - (int64_t)SBX_MIN(seconds * 1000, (double)now_ms);
	viewer->events.format = flags->report.format;
	return 0;
}

static int catch_up(struct viewer *viewer, struct sbx_error *err)
{
	if ((viewer->shows_events && events_catch_up(&viewer->events, err) < 0) ||
	    (viewer->shows_output && output_catch_up(&viewer->output, err) < 0))
		return -1;
	if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
		return sbx_fail_errno(err, "write the output");
	return 0;
}

static int print_so_far(struct viewer *viewer, struct sbx_error *err)
{
	if (viewer->shows_events && (events_begin(&viewer->events, viewer->lines, err) < 0 ||
	                             events_catch_up(&viewer->events, err) < 0))
		return -1;
	if (viewer->shows_output && output_begin(&viewer->output, viewer->lines, err) < 0)
		return -1;
	return catch_up(viewer, err);
}

static int watch_folder(const char *name)
{
	SBX_AUTO_FREE char *folder = sbx_sandbox_path(name, "");
	SBX_AUTO_FD int inotify = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);

	return inotify_add_watch(inotify, folder, IN_MODIFY | IN_MOVED_TO) < 0
	               ? -1
	               : sbx_take_fd(&inotify);
}

/* Sleeps until a log or the record changes, or the supervisor ends. False if our reader has gone.
 */
static bool await_news(const char *name, int inotify, int *supervisor)
{
	struct sbx_error ignored;
	char events[4 * SBX_KIB];

	if (*supervisor < 0)
		*supervisor = sbx_control_connect(name, &ignored);

	struct pollfd slots[] = { { STDOUT_FILENO }, { *supervisor, POLLIN }, { inotify, POLLIN } };

	poll(slots, SBX_COUNT(slots), inotify < 0 || *supervisor < 0 ? UNWATCHED_MS : -1);
	if (slots[1].revents)
		sbx_close(supervisor);
	while (slots[2].revents && read(inotify, events, sizeof(events)) > 0)
		continue;
	return !slots[0].revents;
}

static int follow(struct viewer *viewer, const char *name, struct sbx_error *err)
{
	bool ends_with_run = viewer->record.job == SBX_JOB_RUNNING || !viewer->shows_events;
	SBX_AUTO_FD int inotify = watch_folder(name);
	SBX_AUTO_FD int supervisor = -1;
	struct sbx_record *record = &viewer->record;

	/* The state is read first, so that all that came before the end is printed. */
	do {
		sbx_record_release(record);
		if (sbx_sandbox_inspect(name, record, err) < 0 &&
		    !sbx_equal(err->code, "no_sandbox"))
			return -1;
		if (catch_up(viewer, err) < 0)
			return -1;
	} while (record->live && (!ends_with_run || record->job == SBX_JOB_RUNNING) &&
	         await_news(name, inotify, &supervisor));
	return 0;
}

static void print_standing(const struct sbx_record *record, const char *name)
{
	if (!record->name)
		sbx_line(stderr, SBX_YELLOW, "%s was deleted.", name);
	else if (record->job == SBX_JOB_RUNNING)
		sbx_line(stderr, SBX_DIM, "The run is still going: sandbox logs %s -f", name);
	else if (record->job == SBX_JOB_FINISHED)
		sbx_line(stderr, record->job_status ? SBX_YELLOW : SBX_DIM,
		         "The run finished with status %" PRId64 ".", record->job_status);
	else if (record->job == SBX_JOB_INTERRUPTED)
		sbx_line(stderr, SBX_YELLOW, "The run was interrupted%s%s.",
		         record->ending ? ": " : "", record->ending ? record->ending : "");
	else
		sbx_line(stderr, SBX_DIM, "%s has had no detached run.", name);
}

static int run(const void *parsed, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	const struct logs_flags *flags = parsed;
	SBX_AUTO_FREE char *name = sbx_record_choose(&arguments->words, err);
	SBX_AUTO(viewer) viewer = { .output = { name, .log = -1 },
		                    .events = { name, .lines.fd = -1 } };

	if (!name || choose_filters(&viewer, flags, err) < 0 ||
	    sbx_sandbox_inspect(name, &viewer.record, err) < 0 ||
	    choose_sources(&viewer, flags, err) < 0 || print_so_far(&viewer, err) < 0 ||
	    (flags->follow && follow(&viewer, name, err) < 0))
		return -1;
	output_release(&viewer.output);
	fflush(stdout);
	print_standing(&viewer.record, name);
	return SBX_EXIT_OK;
}

// clang-format off
static const struct sbx_command command = {
	.name = "logs",
	.usage = "[NAME] [OPTION...]",
	.summary = "Show the output of a detached run, or a sandbox's events",
	.examples = (const char *const[]){
		"sandbox logs fix-tests -f",
		"sandbox logs --source network --level warn --since 10m",
		NULL,
	},
	.options = (const struct sbx_option[]){
		{ "follow", 'f', .help = "go on until the run ends", SBX_INTO(logs_flags, follow) },
		{ "lines", 'n', "N|all", "how many of the last lines; by default, 200", SBX_INTO(logs_flags, lines) },
		{ "source", 0, "output|network|supervisor|all", "which log", SBX_INTO(logs_flags, sources) },
		{ "level", 0, "debug|info|warn|error", "only events from this level up", SBX_INTO(logs_flags, level) },
		{ "since", 0, "TIME", "only events this recent, such as 5m", SBX_INTO(logs_flags, since) },
		SBX_OPTION_GROUP(logs_flags, report, sbx_report_options),
		{ 0 },
	},
	.flags_size = sizeof(struct logs_flags),
	.max_words = 1,
	.run = run,
};
// clang-format on

int main(int argc, char **argv)
{
	return sbx_command_main(argc, argv, (const struct sbx_command *const[]){ &command, NULL });
}
