#include "holdback.h"

#include "base/digest.h"
#include "base/path.h"
#include "base/text.h"
#include "copy.h"
#include "filtered.h"
#include "objects.h"

void holdback_release(struct holdback *holdback)
{
	state_release(&holdback->filtered);
	state_release(&holdback->accepted);
	free(holdback->file);
}

void taint_release(struct taint *taint)
{
	free(taint->reason);
}

/* A file in the place of a folder above a masked path would replace it too. */
bool holdback_meets_mask(const struct holdback *holdback, const char *path)
{
	return state_get_above(holdback->masked, PART_INDEX, path) ||
	       state_has_below(holdback->masked, PART_INDEX, path);
}

/* Deleting a filtered file gives nothing away. */
static bool may_need_filter(const struct change *change)
{
	return change->part == PART_INDEX && !value_same(PART_INDEX, change->from, change->to) &&
	       (change->to || is_attributes(change->key));
}

bool holdback_is_unfiltered(const struct holdback *holdback, const struct change *change)
{
	return may_need_filter(change) && state_get(&holdback->filtered, PART_INDEX, change->key);
}

static void judge_paths(const struct holdback *holdback, const struct sbx_strings *written,
                        struct taint *taint)
{
	for (size_t i = 0; i < written->count && !taint->is_plain_text; i++) {
		const char *path = written->items[i];
		bool is_filtered = state_get(&holdback->filtered, PART_INDEX, path);

		taint->is_plain_text = is_filtered && !is_attributes(path);
		if (is_filtered)
			sbx_replace(&taint->reason, filtered_explain(path));
		/* A checkout would replace the user's file. */
		else if (holdback_meets_mask(holdback, path))
			sbx_replace(&taint->reason, sbx_strdup("it writes over a masked file"));
	}
}

/* One look at all new commits spares most runs a look at those of each ref. */
int holdback_survey(struct holdback *holdback, const struct changes *wanted, struct sbx_error *err)
{
	const struct repo *repo = holdback->repo;
	SBX_AUTO(sbx_buffer) tips = { 0 };
	SBX_AUTO(sbx_strings) written = { 0 };
	SBX_AUTO(sbx_strings) paths = { 0 };
	SBX_AUTO(taint) taint = { 0 };

	if (!holdback->masked->entries.count && !filtered_exist(repo))
		return 0;
	state_list_accepted(holdback->user, &holdback->accepted);
	SBX_EACH(change, wanted) {
		if (change->part <= PART_STASH)
			objects_add_revisions(&tips, "", change->part, change->to, false);
		else if (may_need_filter(change))
			sbx_strings_add(&paths, change->key);
	}
	if (tips.length) {
		SBX_AUTO_FREE char *digest = sbx_digest_hex(tips.data, tips.length);

		holdback->file = sbx_format("%s/sandbox/%s-%.10s.bundle", repo->common,
		                            repo->site->sandbox, digest);
		objects_exclude_near(&holdback->accepted, wanted, &tips);
		if (list_written(&repo->git, &tips, &written, err) < 0)
			return -1;
	}
	sbx_strings_add_all(&paths, &written);
	if (filtered_find(repo, holdback->intake, NULL, &paths, &holdback->filtered, err) < 0)
		return -1;
	judge_paths(holdback, &written, &taint);
	holdback->taints = taint.reason;
	return 0;
}

int holdback_judge(const struct holdback *holdback, const char *value, struct taint *taint,
                   struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) revisions = { 0 };
	SBX_AUTO(sbx_strings) written = { 0 };

	objects_add_revisions(&revisions, "", PART_REF, value, false);
	if (!holdback->taints || !revisions.length)
		return 0;
	objects_exclude_known(&holdback->accepted, &revisions);
	if (list_written(&holdback->repo->git, &revisions, &written, err) < 0)
		return -1;
	judge_paths(holdback, &written, taint);
	return 0;
}

static void explain_file(const struct holdback *holdback, const char *ref)
{
	const struct repo *repo = holdback->repo;
	bool is_nested = !sbx_path_within(repo->site->project, repo->top);
	SBX_AUTO_FREE char *top = sbx_text_quote(repo->top);
	SBX_AUTO_FREE char *file = sbx_text_quote(holdback->file);
	SBX_AUTO_FREE char *name = sbx_text_quote(ref);

	sbx_strings_addf(repo->site->notices,
	                 "to have those unfiltered commits as FETCH_HEAD: git%s%s fetch %s %s",
	                 is_nested ? " -C " : "", is_nested ? top : "", file, name);
}

int holdback_save(const struct holdback *holdback, const struct changes *refs,
                  const struct changes *changes, struct sbx_error *err)
{
	if (!refs->count)
		return 0;

	SBX_AUTO_FREE char *folder = sbx_path_parent(holdback->file);
	SBX_AUTO(sbx_buffer) packed = { 0 };
	SBX_AUTO(sbx_buffer) known = { 0 };
	SBX_AUTO(sbx_buffer) content = { 0 };
	struct sbx_git git;
	SBX_AUTO_FREE char *scratch = repo_make_scratch(holdback->repo, &git, err);

	SBX_EACH(ref, refs)
		sbx_buffer_addf(&packed, "%s %s\n", ref->to, ref->key);
	objects_exclude_staying(&holdback->accepted, changes, true, &known);
	if (!scratch || put_text(scratch, "packed-refs", packed.data, err) < 0 ||
	    SBX_GIT(&git, &known, &content, err, "bundle", "create", "-", "--all", "--stdin") < 0 ||
	    site_check_in_place(holdback->repo->site, err) < 0 ||
	    sbx_folder_make(folder, err) < 0 ||
	    sbx_file_replace(AT_FDCWD, holdback->file, content.data, content.length, 0600,
	                     SBX_DURABLE, err) < 0)
		return -1;
	explain_file(holdback, refs->items->key);
	return 0;
}

static const char *value_after(const struct state *user, const struct changes *changes,
                               enum part part, const char *key)
{
	SBX_EACH(change, changes)
		if (change->part == part && sbx_equal(change->key, key))
			return change->to;
	return state_get(user, part, key);
}

static const char *head_after(const struct state *user, const struct changes *changes)
{
	const char *head = value_after(user, changes, PART_HEAD, "HEAD");
	const char *branch = symbolic_target(head);

	return branch ? value_after(user, changes, PART_REF, branch) : head;
}

/* Returns false if the sandbox has changed none of the entries that stay behind. */
static bool list_behind(const struct holdback *holdback, struct state *behind)
{
	bool any = false;

	SBX_EACH(change, &holdback->intake->changes) {
		if (holdback_is_unfiltered(holdback, change))
			state_add(behind, PART_INDEX, change->key, "");
		any |= change->part == PART_INDEX &&
		       state_get_above(holdback->masked, PART_INDEX, change->key);
	}
	return any || behind->entries.count;
}

int holdback_follow_head(const struct holdback *holdback, struct changes *changes,
                         struct sbx_error *err)
{
	const struct state *user = holdback->user;
	const char *from = state_head_commit(user), *to = head_after(user, changes);
	SBX_AUTO(state) unfiltered = { 0 };
	SBX_AUTO(changes) committed = { 0 };

	if (sbx_equal(from, to) || !list_behind(holdback, &unfiltered))
		return 0;
	if (state_read_between(&committed, holdback->repo, &holdback->repo->git, from, to, err) < 0)
		return -1;
	SBX_EACH(change, &committed) {
		const char *present = state_get(user, PART_INDEX, change->key);

		if (!value_same(PART_INDEX, present, change->from) ||
		    (!state_get_above(holdback->masked, PART_INDEX, change->key) &&
		     !state_get_above(&unfiltered, PART_INDEX, change->key)))
			continue;
		if (present && change->to)
			*change->to = *present;
		changes_add(changes, PART_INDEX, change->key, present, change->to);
	}
	return 0;
}

void holdback_explain_index(const struct holdback *holdback, const struct changes *changes)
{
	SBX_AUTO(state) moved = { 0 };
	SBX_AUTO(state) left = { 0 };

	if (!holdback->filtered.entries.count)
		return;
	SBX_EACH(change, changes)
		state_add(&moved, change->part, change->key, change->to ?: "");
	state_sort(&moved);
	SBX_EACH(change, &holdback->intake->changes) {
		const char *entry = state_get(&moved, change->part, change->key)
		                            ?: state_get(holdback->user, change->part, change->key);

		if (holdback_is_unfiltered(holdback, change) &&
		    !value_same(PART_INDEX, entry && *entry ? entry : NULL, change->to))
			state_add(&left, PART_INDEX, change->key,
			          state_get(&holdback->filtered, PART_INDEX, change->key));
	}
	filtered_tell(holdback->repo, &left, "your index", "");
}
