#include "apply.h"

#include "stash.h"

/* Deletions go first and apart: one transaction cannot turn the ref `a` into `a/b`. */
static int update_refs(const struct repo *repo, const struct changes *changes, bool deletions,
                       const char *reason, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) script = { 0 };

	SBX_EACH(change, changes) {
		if (change->part != PART_REF || deletions != !change->to)
			continue;
		if (script.length == 0)
			sbx_buffer_add_text(&script, "start\n");
		if (deletions)
			sbx_buffer_addf(&script, "delete %s %s\n", change->key, change->from);
		else
			sbx_buffer_addf(&script, "update %s %s %s\n", change->key, change->to,
			                change->from ?: "");
	}
	if (script.length == 0)
		return 0;
	sbx_buffer_add_text(&script, "commit\n");
	return SBX_GIT(&repo->git, &script, NULL, err, "update-ref", "--no-deref", "-m", reason,
	               "--stdin");
}

static int update_one(const struct repo *repo, const struct change *change, const char *reason,
                      struct sbx_error *err)
{
	const struct sbx_git *git = &repo->git;
	const char *branch = symbolic_target(change->to);

	if (change->part == PART_HEAD && branch)
		return SBX_GIT(git, NULL, NULL, err, "symbolic-ref", "-m", reason, "HEAD", branch);
	if (change->part == PART_HEAD)
		return SBX_GIT(git, NULL, NULL, err, "update-ref", "--no-deref", "-m", reason,
		               "HEAD", change->to);
	if (change->part == PART_STASH)
		return stash_write(repo, change->from, change->to, err);
	if (change->part == PART_TRACKING)
		return SBX_GIT(git, NULL, NULL, err, "config", "--local",
		               change->to ? "--replace-all" : "--unset-all", "--", change->key,
		               change->to);
	return 0;
}

static void list_due(const struct state *present, const struct changes *changes,
                     struct changes *due)
{
	SBX_EACH(change, changes) {
		const char *value = state_get(present, change->part, change->key);

		if (change->part == PART_STASH) {
			/* What `from` has and the stash lacks, an interrupted call took out. */
			SBX_AUTO_FREE char *known =
				sbx_format("%s%s", change->from ?: "", value ?: "");
			SBX_AUTO_FREE char *wanted = stash_merge(known, change->from, change->to);

			changes_add(due, PART_STASH, change->key, value, wanted);
		} else if (sbx_equal(value, change->from)) {
			changes_add(due, change->part, change->key, value, change->to);
		}
	}
}

int apply_changes(const struct repo *repo, struct index_lock *lock, struct changes *changes,
                  struct sbx_error *err)
{
	SBX_AUTO_FREE char *reason = sbx_format("sandbox %s", repo->site->sandbox);
	SBX_AUTO(state) present = { 0 };
	SBX_AUTO(changes) due = { 0 };

	if (state_read(&present, repo, changes, err) < 0 ||
	    site_check_in_place(repo->site, err) < 0)
		return -1;
	list_due(&present, changes, &due);

	bool indexed = changes_touch(&due, PART_INDEX);

	if ((indexed && index_lock_draft(lock, repo, &due, err) < 0) ||
	    update_refs(repo, &due, true, reason, err) < 0 ||
	    update_refs(repo, &due, false, reason, err) < 0 ||
	    (indexed && index_lock_commit(lock, repo, err) < 0))
		return -1;
	SBX_EACH(change, &due)
		if (update_one(repo, change, reason, err) < 0)
			return -1;
	changes_release(changes);
	*changes = due;
	due = (struct changes){ 0 };
	return 0;
}
