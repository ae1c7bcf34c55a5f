#include "pull.h"

#include "record/git.h"

int job_open(struct job *job, const char *sandbox, struct sbx_error *err)
{
	if (sbx_record_load(sandbox, &job->record, err) < 0)
		return -1;
	if (!sbx_record_has_copy(&job->record)) {
		sbx_fail(err, "no_copy", "%s works on no copy, so there is nothing to pull",
		         sandbox);
		return sbx_hint(err, "'sandbox review %s' shows what it changed", sandbox);
	}
	sbx_record_distrust(&job->record);
	job->store_path = sbx_record_store(&job->record);
	if ((job->lock = sbx_copy_open(sandbox, &job->copy, err)) < 0)
		return -1;
	sbx_record_trim_snapshots(&job->record);
	sbx_strings_add_all(&job->frozen, &job->copy.gitdir.masked);
	sbx_strings_add_all(&job->frozen, &job->copy.gitdir.guarded);
	sbx_strings_sort_unique(&job->frozen);
	job->scratch = sbx_sandbox_path(sandbox, "outgoing");
	if (sbx_tree_remove(AT_FDCWD, job->scratch, err) < 0)
		return -1;
	return finish_interrupted(job, err);
}

int job_open_offer(struct job *job, const struct sbx_offer *offer, struct sbx_error *err)
{
	if (job_open(job, offer->sandbox, err) < 0)
		return -1;
	if (offer->base && offer->tip && sbx_equal(offer->base, job->copy.base))
		return 0;
	sbx_fail(err, "busy", "another command has pulled or refreshed %s meanwhile",
	         offer->sandbox);
	return sbx_hint(err, "pull again");
}

int job_take(struct job *job, char *tree, char *notes, char *since, struct sbx_snapshot *snapshot,
             struct sbx_error *err)
{
	SBX_AUTO(sbx_taken) taken = { 0 };
	const struct sbx_take_request request = {
		.project = tree,
		.store = job->store_path,
		.notes = notes,
		.holder = job->record.name,
		.since = since,
		.masks = job->record.masks,
		.unmask = job->record.unmask,
	};

	sbx_store_release(&job->store);
	if (sbx_stage_call(&sbx_snapshot_take, &request, &taken, err) < 0 ||
	    sbx_store_open(&job->store, job->store_path, err) < 0 ||
	    sbx_store_load(&job->store, err) < 0)
		return -1;
	return sbx_snapshot_read(&job->store, taken.snapshot, snapshot, err);
}

int job_keep(struct job *job, struct sbx_snapshot *snapshot, struct sbx_error *err)
{
	sbx_snapshot_add(&job->store, snapshot);
	if (sbx_store_commit(&job->store, err) < 0)
		return -1;
	return sbx_store_hold(&job->store, job->record.name, &snapshot->id, SBX_DURABLE, err);
}

struct sbx_export_request job_request(const struct job *job)
{
	struct sbx_export_request request = { SBX_GIT_PLACES(&job->record),
		                              .files = sbx_strdup(job->scratch) };

	sbx_strings_add_all(&request.frozen, &job->frozen);
	return request;
}

void job_note_delivery(struct job *job, const struct sbx_offer *offer, const char *destination)
{
	sbx_replace(&job->copy.delivered, sbx_strdup(offer->tip));
	sbx_replace(&job->copy.delivered_commits, sbx_strdup(offer->history.commits));
	sbx_replace(&job->copy.destination, sbx_strdup(destination));
}

int job_save(const struct job *job, struct sbx_error *err)
{
	return sbx_copy_save(job->record.name, &job->copy, SBX_DURABLE, err);
}

void job_release(struct job *job)
{
	struct sbx_error ignored;

	/* What stays behind goes with the next call, or with the sandbox. */
	if (job->scratch && sbx_tree_remove(AT_FDCWD, job->scratch, &ignored) < 0)
		errno = 0;
	free(job->scratch);
	free(job->store_path);
	sbx_strings_release(&job->frozen);
	sbx_store_release(&job->store);
	sbx_copy_release(&job->copy);
	sbx_record_release(&job->record);
	sbx_close(&job->lock);
}
