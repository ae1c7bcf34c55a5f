#include "pull.h"

#include "base/path.h"
#include "base/sorted.h"
#include "record/home.h"
#include "remote/remote.h"

/* Outside git, only dependency folders are disposable. */
static int ask_git(struct job *job, const struct sbx_entry *tip, const struct sbx_strings *asked,
                   struct sbx_history *history, struct sbx_error *err)
{
	SBX_AUTO(sbx_export_request) request = job_request(job);

	sbx_strings_add_all(&request.paths, asked);
	/* An empty workspace was given no git directory. */
	if (job->copy.gitdir.state &&
	    (lay_out(job, tip, false, &request, err) < 0 ||
	     sbx_stage_call(&sbx_gitdir_survey, &request, history, err) < 0))
		return -1;
	SBX_EACH(path, asked)
		if (!history->repository && !*sbx_path_name(*path))
			sbx_strings_add(&history->disposable, *path);
	sbx_strings_sort_unique(&history->disposable);
	return 0;
}

/* No walk looks at the top .git, and under a mount it stays as empty as it was made. */
static void note_own_repository(const char *tree, struct sbx_strings *stranded)
{
	SBX_AUTO_FD int top = open(tree, O_PATH | O_CLOEXEC);
	SBX_AUTO_FD int head = sbx_open_beneath(top, ".git/HEAD", O_PATH, 0);

	if (head >= 0)
		sbx_strings_add(stranded, ".git, a repository that the sandbox made");
}

static int note_path(void *paths, const struct sbx_difference *difference,
                     SBX_UNUSED struct sbx_error *err)
{
	sbx_strings_add(paths, difference->path);
	return 0;
}

/* Lists those of the `written` files that the last pull did not take as they are now. */
static int list_unsaved(const struct job *job, const struct sbx_entry *now,
                        const struct sbx_strings *written, struct sbx_strings *unsaved,
                        struct sbx_error *err)
{
	SBX_AUTO(sbx_snapshot) delivered = { 0 };
	SBX_AUTO(sbx_strings) newer = { 0 };

	if (!written->count || !job->copy.delivered) {
		sbx_strings_add_all(unsaved, written);
		return 0;
	}
	if (sbx_snapshot_read(&job->store, job->copy.delivered, &delivered, err) < 0 ||
	    sbx_compare(&job->store, &(struct sbx_difference){ "", &delivered.root, now },
	                note_path, &newer, err) < 0)
		return -1;
	sbx_strings_sort_unique(&newer);
	SBX_EACH(path, written)
		if (sbx_sorted_has(&newer, *path))
			sbx_strings_add(unsaved, *path);
	return 0;
}

static int make_offer(struct job *job, bool with_ignored, struct sbx_offer *offer,
                      struct sbx_error *err)
{
	SBX_AUTO_FREE char *tree = sbx_record_workspace(&job->record);
	SBX_AUTO_FREE char *notes = sbx_sandbox_path(job->record.name, SBX_COPY_NOTES);
	SBX_AUTO(sieve) sieve = { job, .with_ignored = with_ignored };
	SBX_AUTO(sbx_snapshot) base = { 0 };
	SBX_AUTO(sbx_snapshot) now = { 0 };
	SBX_AUTO(sbx_snapshot) tip = { 0 };

	if (job_take(job, tree, notes, job->copy.origin, &now, err) < 0 ||
	    sbx_snapshot_read(&job->store, job->copy.base, &base, err) < 0 ||
	    sift(&sieve, &base.root, &now.root, &tip.root, err) < 0 ||
	    ask_git(job, &now.root, &sieve.asked, &offer->history, err) < 0)
		return -1;
	sieve.disposable = &offer->history.disposable;
	if (sift(&sieve, &base.root, &now.root, &tip.root, err) < 0 ||
	    list_unsaved(job, &now.root, &sieve.written, &offer->unsaved, err) < 0)
		return -1;
	if (sbx_entry_equal(&tip.root, &base.root))
		tip.id = base.id;
	else if (job_keep(job, &tip, err) < 0)
		return -1;
	offer->base = sbx_strdup(job->copy.base);
	offer->tip = sbx_strdup(sbx_id_format(&tip.id).text);
	sbx_strings_release(&offer->history.disposable);
	sbx_strings_add_all(&offer->ignored, &sieve.ignored);
	sbx_strings_add_all(&offer->stranded, &sieve.stranded);
	sbx_strings_add_all(&offer->stranded, &offer->history.troubles);
	note_own_repository(tree, &offer->stranded);
	sbx_home_sift_worktrees(&job->record, &offer->history.worktrees);
	sbx_home_name_worktrees(&offer->history.worktrees, &offer->stranded);
	return 0;
}

int run_survey(const void *untyped, void *reply, struct sbx_error *err)
{
	const struct sbx_survey_request *request = untyped;
	struct sbx_offer *offer = reply;
	SBX_AUTO(job) job = { .lock = -1 };
	const struct sbx_copy *copy = &job.copy;

	offer->sandbox = sbx_strdup(request->sandbox);
	if (job_open(&job, request->sandbox, err) < 0)
		return -1;
	if (!copy->origin)
		return 0;
	if (job.record.live && sbx_record_target(&job.record) &&
	    sbx_remote_call(&sbx_remote_fetch, request->sandbox, err) < 0)
		return -1;
	if (make_offer(&job, request->ignored, offer, err) < 0)
		return -1;
	sbx_strings_add_all(&offer->held_back, &copy->gitdir.masked);
	offer->destination = sbx_strdup(copy->destination);
	offer->incremental = !sbx_equal(copy->base, copy->origin);
	offer->unpulled =
		(!sbx_equal(offer->tip, offer->base) && !sbx_equal(offer->tip, copy->delivered)) ||
		(offer->history.commits &&
	         !sbx_equal(offer->history.commits, copy->delivered_commits));
	return 0;
}
