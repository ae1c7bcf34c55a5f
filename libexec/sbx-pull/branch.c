/* A branch has all the work since the copy was made, whatever has been applied. */
#include "pull.h"

#include "base/sorted.h"
#include "rename.h"

/* What the commits touch is set to what was reviewed, so that they can hide nothing from that. */
static int lay_work_out(struct job *job, const struct sbx_offer *offer,
                        struct sbx_export_request *export, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) touched = { 0 };
	SBX_AUTO(sbx_span) work = { 0 };
	SBX_AUTO(edits) edits = { 0 };

	sbx_strings_add_all(&touched, &offer->history.committed);
	if (sbx_store_open_to_read(&job->store, job->store_path, err) < 0 ||
	    sbx_span_read(&work, &job->store, job->copy.origin, offer->tip, err) < 0 ||
	    edits_list(&edits, &job->store, &work.from.root, &work.to.root, err) < 0)
		return -1;
	SBX_EACH(edit, &edits)
		sbx_strings_add(&touched, edit->path);
	SBX_EACH(path, &touched)
		if (!sbx_sorted_covers(&job->frozen, *path))
			sbx_strings_add(&export->paths, *path);
	return lay_out(job, &work.to.root, true, export, err);
}

int run_branch(const void *untyped, void *reply, struct sbx_error *err)
{
	const struct sbx_pull_request *request = untyped;
	const struct sbx_offer *offer = &request->offer;
	struct sbx_pulled *pulled = reply;
	SBX_AUTO(job) job = { .lock = -1 };
	SBX_AUTO(sbx_exported) exported = { 0 };

	if (!request->target || !offer->history.repository)
		return sbx_fail(err, "bad_value", "a branch needs a target and a repository");
	if (job_open_offer(&job, offer, err) < 0)
		return -1;

	SBX_AUTO_FREE char *destination = sbx_format("the branch %s", request->target);
	SBX_AUTO(sbx_export_request) export = job_request(&job);

	export.head = sbx_strdup(offer->history.head);
	export.branch = sbx_strdup(request->target);
	export.replaces = sbx_strdup(job.copy.branch_commit);
	export.force = request->force;
	if (lay_work_out(&job, offer, &export, err) < 0 ||
	    sbx_stage_call(&sbx_gitdir_export, &export, &exported, err) < 0)
		return -1;
	pulled->up_to_date = exported.up_to_date;
	sbx_strings_add_all(&pulled->notices, &exported.notices);
	sbx_replace(&job.copy.branch_commit, SBX_TAKE(exported.commit));
	if (!exported.partial)
		job_note_delivery(&job, offer, destination);
	return job_save(&job, err);
}
