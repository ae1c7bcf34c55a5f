/* What undo and redo show and ask. */
#include "revert.h"

#include "base/path.h"
#include "base/text.h"
#include "cli/ask.h"
#include "cli/output.h"
#include "review/show.h"
#include "store/compare.h"

#define LINES_SHOWN 20

SBX_SHAPE(reverted, SBX_BOOL(reverted, done), SBX_STRUCT(reverted, files, sbx_restored),
          SBX_STRUCT(reverted, git, sbx_carried));

const char *verb_of(const struct job *job)
{
	return job->direction == UNDO ? "undo" : "redo";
}

int refuse_conflicts(const struct job *job, const struct sbx_restored *files, struct sbx_error *err)
{
	const struct sbx_strings *paths = &files->conflicts;

	if (!paths->count || job->flags->force)
		return 0;
	for (size_t i = 0; i < SBX_MIN(paths->count, LINES_SHOWN); i++)
		sbx_line(stderr, SBX_YELLOW, "  edited since: %s", paths->items[i]);
	sbx_fail(err, "edited_since",
	         "nothing was changed: the %s would overwrite later edits to %zu file%s",
	         verb_of(job), paths->count, sbx_plural(paths->count));
	return sbx_hint(err, "'sandbox %s %s%s%s --force' does so, and keeps a snapshot of them",
	                verb_of(job), job->record.name, job->flags->to ? " --to " : "",
	                job->flags->to ?: "");
}

static const char *why_it_stays(const char *path)
{
	return sbx_after(sbx_path_name(path), SBX_QUARANTINED)
	               ? "stays: it is a quarantined repository, which may be yours"
	               : "changed too, and is not put back: it is a secret, or no snapshot covers it";
}

void print_outcome(const struct job *job, const struct reverted *outcome)
{
	if (sbx_report_as_json(&job->flags->report, &reverted_shape, outcome))
		return;
	sbx_show_changes(stdout, outcome->done ? "put back" : "to put back",
	                 &outcome->files.changes, job->flags->preview ? SBX_SHOW_ALL : LINES_SHOWN);
	SBX_EACH(path, &outcome->files.uncovered)
		sbx_line(stdout, SBX_YELLOW, "  ! %s %s", *path, why_it_stays(*path));
	sbx_show_carried(stdout, &outcome->git);
}

int confirm(const struct job *job, const char *question, struct sbx_error *err)
{
	if (job->flags->yes)
		return 0;
	if (!sbx_can_ask()) {
		sbx_fail(err, "usage", "nobody is there to confirm the %s", verb_of(job));
		return sbx_hint(err, "run 'sandbox %s %s --yes'", verb_of(job), job->record.name);
	}
	return sbx_confirm(err, "%s", question);
}

int propose(const struct job *job, const struct reverted *plan, struct sbx_error *err)
{
	const struct revert_flags *flags = job->flags;
	bool is_agreed = flags->yes || (flags->accept_sensitive && job->direction == REDO);

	if (flags->preview || (!is_agreed && flags->report.format == SBX_OUTPUT_TEXT))
		print_outcome(job, plan);
	if (flags->preview || is_agreed)
		return !flags->preview;
	return confirm(job, job->direction == UNDO ? "Undo?" : "Redo?", err) < 0 ? -1 : 1;
}

int report_nothing(const struct job *job)
{
	if (!sbx_report_as_json(&job->flags->report, &reverted_shape, &(struct reverted){ 0 }))
		sbx_line(stdout, SBX_PLAIN, "There is nothing to %s%s.", verb_of(job),
		         job->has_paths ? " in those paths" : "");
	return SBX_EXIT_OK;
}
