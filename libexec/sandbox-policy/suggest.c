/* sandbox policy suggest */
#include "commands.h"

#include "base/file.h"
#include "cli/output.h"
#include "cli/report.h"
#include "egress/decide.h"
#include "event/event.h"
#include "record/record.h"
#include "json/lines.h"

#define DESTINATION_WIDTH 40

struct suggest_flags {
	struct subject_flags subject;
	struct sbx_report_flags report;
};

struct refusal {
	char *destination;
	int64_t count;
	char *reason;
	char *command; /* NULL where allowing is impossible or unwise */
};
SBX_SHAPED(refusal)

struct suggestions {
	struct {
		SBX_LIST(struct refusal);
	} refusals;
};
SBX_SHAPED(suggestions)

// clang-format off
SBX_SHAPE(refusal,
	SBX_TEXT(refusal, destination),
	SBX_INT(refusal, count),
	SBX_TEXT(refusal, reason),
	SBX_TEXT(refusal, command));
// clang-format on

SBX_SHAPE(suggestions, SBX_STRUCT_LIST(suggestions, refusals, refusal));

/* The event is judged again, since the policy may have changed after it. */
static void note(const struct sbx_rules *rules, const struct sbx_event *event,
                 struct suggestions *found)
{
	struct sbx_destination to;
	struct sbx_error malformed;

	if (event->kind != SBX_EVENT_REFUSED || !event->host || event->port < 1 ||
	    event->port > UINT16_MAX ||
	    sbx_destination_parse(event->host, strlen(event->host), event->port, &to, &malformed) <
	            0)
		return;

	struct sbx_decision decision = sbx_decide(rules, &to, NULL);
	bool is_wise = !sbx_equal(decision.key, "egress.feeds");

	if (!decision.allowed)
		*SBX_PUSH(&found->refusals) = (struct refusal){
			.destination = sbx_destination_format(&to),
			.count = SBX_MAX(event->count, 1),
			.reason = sbx_decision_reason(&decision),
			.command = is_wise ? sbx_decision_remedy(&decision, &to) : NULL,
		};
}

static int read_log(const struct sbx_rules *rules, const char *sandbox, struct suggestions *found,
                    struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_sandbox_path(sandbox, SBX_EVENT_LOG);
	SBX_AUTO_FD int log = open(path, O_RDONLY | O_CLOEXEC);
	SBX_AUTO(sbx_lines) lines = { .fd = log };
	SBX_AUTO(sbx_event) event = { 0 };
	int more;

	if (log < 0)
		return errno == ENOENT || errno == ENOTDIR ? 0
		                                           : sbx_fail_errno(err, "open %s", path);
	while ((more = sbx_event_read(&lines, &event, err)) > 0)
		note(rules, &event, found);
	return more;
}

static int read_logs(const struct sbx_policy *policy, const char *only, struct suggestions *found,
                     struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) sandboxes = { 0 };
	struct sbx_rules *rules = sbx_rules_new(policy, err);
	int result = rules ? sbx_sandbox_names(&sandboxes, err) : -1;

	SBX_EACH(name, &sandboxes)
		if (result == 0 && (!only || sbx_equal(*name, only)))
			result = read_log(rules, *name, found, err);
	sbx_rules_free(rules);
	return result;
}

static int by_destination(const void *a, const void *b)
{
	return strcmp(((const struct refusal *)a)->destination,
	              ((const struct refusal *)b)->destination);
}

static int most_refused_first(const void *a, const void *b)
{
	int64_t left = ((const struct refusal *)a)->count,
		right = ((const struct refusal *)b)->count;

	return left == right ? by_destination(a, b) : (left < right) - (left > right);
}

static void sum_up(struct suggestions *found)
{
	struct refusal *items = found->refusals.items;
	size_t kept = 0;

	if (!items)
		return;
	qsort(items, found->refusals.count, sizeof(*items), by_destination);
	SBX_EACH(refusal, &found->refusals) {
		if (kept && by_destination(refusal, &items[kept - 1]) == 0) {
			items[kept - 1].count += refusal->count;
			refusal_release(refusal);
		} else {
			items[kept++] = *refusal;
		}
	}
	found->refusals.count = kept;
	qsort(items, kept, sizeof(*items), most_refused_first);
}

static void print(const struct suggestions *found)
{
	if (!found->refusals.count) {
		sbx_line(stdout, SBX_PLAIN, "No sandbox was refused a host that is still closed.");
		return;
	}
	sbx_line(stdout, SBX_DIM, "A sandbox chose these names. Allow only those that you know.");
	SBX_EACH(refusal, &found->refusals) {
		sbx_put(stdout, SBX_PLAIN, "%6lld  %-*s ", (long long)refusal->count,
		        DESTINATION_WIDTH, refusal->destination);
		sbx_line(stdout, refusal->command ? SBX_CYAN : SBX_DIM, "%s",
		         refusal->command ? refusal->command : refusal->reason);
	}
}

static int run(const void *given, SBX_UNUSED const struct sbx_arguments *arguments,
               struct sbx_error *err)
{
	const struct suggest_flags *flags = given;
	SBX_AUTO(sbx_explanation) explanation = { 0 };
	SBX_AUTO(suggestions) found = { 0 };

	if (explain_subject(&flags->subject, &explanation, err) < 0 ||
	    read_logs(&explanation.resolution.policy, flags->subject.sandbox, &found, err) < 0)
		return -1;
	sum_up(&found);
	if (!sbx_report_as_json(&flags->report, &suggestions_shape, &found))
		print(&found);
	return SBX_EXIT_OK;
}

static const struct sbx_option options[] = {
	SBX_OPTION_GROUP(suggest_flags, subject, subject_options),
	SBX_OPTION_GROUP(suggest_flags, report, sbx_report_options),
	{ 0 },
};

const struct sbx_command suggest_command = {
	.name = "policy suggest",
	.usage = "[OPTION...]",
	.summary = "List the hosts that sandboxes were refused, and how to allow each",
	.examples = (const char *const[]){ "sandbox policy suggest", NULL },
	.options = options,
	.flags_size = sizeof(struct suggest_flags),
	.run = run,
};
