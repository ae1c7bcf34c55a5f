#include "carry.h"

#include "base/path.h"
#include "holdback.h"
#include "journal.h"
#include "objects.h"
#include "stash.h"

/* Each takes a run of git. */
#define STASH_MAX_ENTRIES 1000
#define TRACKING_MAX_CHANGES 1000

struct merge {
	const struct repo *repo;
	const struct sbx_strings *read_only;
	enum carry_scope scope;
	struct state user;
	struct holdback holdback;
	struct state staying;  /* the user's refs that the sandbox did not delete */
	struct state diverted; /* the sandbox's refs that went elsewhere */
	struct step step;
	struct changes bundled;    /* the refs that go to the holdback's file instead */
	struct sbx_strings behind; /* files whose entry moved without them */
	struct sbx_error *err;
};

static void merge_release(struct merge *merge)
{
	state_release(&merge->user);
	holdback_release(&merge->holdback);
	state_release(&merge->staying);
	state_release(&merge->diverted);
	step_release(&merge->step);
	changes_release(&merge->bundled);
	sbx_strings_release(&merge->behind);
}

/* Not refs/replace, for one, which changes what every other ref means. */
static bool is_ordinary(const char *ref)
{
	const char *name = sbx_after(ref, "refs/heads/") ?: sbx_after(ref, "refs/tags/");

	/* Git makes no such name, and a script that passes it on would pass an option. */
	if (name)
		return *name != '-' && !sbx_equal(name, "HEAD");
	return sbx_after(ref, "refs/remotes/") || sbx_after(ref, "refs/notes/");
}

/* Git pushes to, and runs helpers for, whatever stands in for the name of a remote. */
static bool is_safe_tracking(const struct repo *repo, const struct change *change)
{
	if (!change->to || sbx_equal(change->to, "."))
		return true;
	if (sbx_equal(strrchr(change->key, '.'), ".merge"))
		return sbx_after(change->to, "refs/") && !strpbrk(change->to, " \t\r\n\033");
	return config_has_remote(&repo->config, change->to);
}

static bool is_wanted(const struct merge *merge, const struct change *change)
{
	const char *target = symbolic_target(change->to);

	switch (change->part) {
	case PART_REF:
		return !target && !symbolic_target(change->from) &&
		       (change->to || is_ordinary(change->key));
	case PART_HEAD:
		return !target || (sbx_after(target, "refs/heads/") && is_ordinary(target));
	case PART_TRACKING:
		return is_safe_tracking(merge->repo, change);
	case PART_INDEX:
		return !holdback_meets_mask(&merge->holdback, change->key);
	case PART_STASH:
		break;
	}
	return true;
}

static int check_size(const struct changes *changes, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) stashed = { 0 };
	size_t tracking = 0;

	SBX_EACH(change, changes) {
		tracking += change->part == PART_TRACKING;
		if (change->part == PART_STASH)
			value_list_objects(PART_STASH, change->to, true, &stashed);
	}
	if (stashed.count > STASH_MAX_ENTRIES || tracking > TRACKING_MAX_CHANGES)
		return sbx_fail(err, "too_large", "over %d stash entries or %d tracking settings",
		                STASH_MAX_ENTRIES, TRACKING_MAX_CHANGES);
	return 0;
}

/* Picks the changes to carry and brings their objects. A shallow fetch leaves refs with gaps. */
static int import(struct merge *merge, const struct intake *intake, struct changes *wanted)
{
	for (int with_fetched = 1;; with_fetched = 0) {
		changes_release(wanted);
		SBX_EACH(change, &intake->changes)
			if (is_wanted(merge, change) && (with_fetched || !is_fetched(change)))
				changes_add(wanted, change->part, change->key, change->from,
				            change->to);
		if (check_size(wanted, merge->err) < 0)
			return -1;
		if (objects_import(merge->repo, &merge->user, &intake->git, wanted, merge->err) ==
		    0) {
			if (!with_fetched)
				sbx_strings_addf(
					merge->repo->site->notices,
					"tags and remote branches were not carried out: %s",
					merge->err->message);
			return 0;
		}
		if (!with_fetched)
			return -1;
	}
}

static void divert(struct merge *merge, const char *origin, const char *id, const char *obstacle,
                   const struct taint *taint)
{
	const struct repo *repo = merge->repo;
	const char *place = taint->is_plain_text                              ? merge->holdback.file
	                    : sbx_path_within(repo->site->project, repo->top) ? NULL
	                                                                      : repo->top;

	state_add(&merge->diverted, PART_REF, origin, id);
	if (merge->scope == CARRY_AGREED)
		return;

	SBX_AUTO_FREE char *ref =
		keep_commit(taint->is_plain_text ? &merge->bundled : &merge->step.changes, repo,
	                    &merge->user, origin, id);

	if (merge->scope == CARRY_ALL || !state_get(&merge->user, PART_REF, ref))
		sbx_strings_addf(repo->site->notices, "the sandbox's %s is kept as %s%s%s: %s",
		                 sbx_after(origin, RESCUED) ?: origin, ref, place ? " in " : "",
		                 place ?: "", taint->reason ?: obstacle);
}

/* Git takes a short name for a tag's before a branch's, so `git merge main` would merge the tag. */
static bool shadows_branch(const struct merge *merge, const struct change *change)
{
	const char *tag = change->to ? sbx_after(change->key, "refs/tags/") : NULL;
	SBX_AUTO_FREE char *local = sbx_format("refs/heads/%s", tag ?: "");
	SBX_AUTO_FREE char *remote = sbx_format("refs/remotes/%s", tag ?: "");

	return state_get(&merge->user, PART_REF, local) ||
	       state_get(&merge->user, PART_REF, remote);
}

static bool is_on_branch(const struct state *state, const char *branch)
{
	return sbx_equal(symbolic_target(state_get(state, PART_HEAD, "HEAD")), branch);
}

static const char *find_deletion_obstacle(const struct merge *merge, const char *branch)
{
	const struct intake *intake = merge->holdback.intake;

	/* Git deletes the old name first, and moves HEAD last. */
	if (merge->scope == CARRY_AGREED && is_on_branch(&intake->theirs, branch))
		return "it is being renamed";
	if (is_on_branch(&merge->user, branch) && !is_on_branch(&intake->base, branch))
		return "you have switched to it";
	return NULL;
}

static const char *find_obstacle(const struct merge *merge, const struct change *change,
                                 const char *present)
{
	if (merge->scope == CARRY_TAGS && !sbx_after(change->key, "refs/tags/"))
		return "a pull moves none of your refs";
	if (sbx_after(change->key, RESCUED))
		return "no branch holds it";
	if (change->part == PART_REF && !is_ordinary(change->key))
		return "it is no branch, tag or note";
	if (!sbx_equal(present, change->from))
		return change->from ? "you moved it too" : "you have one of that name";
	if (sbx_strings_has(&merge->user.elsewhere, change->key))
		return "another working tree has it checked out";
	if (!present && (state_get_above(&merge->staying, PART_REF, change->key) ||
	                 state_has_below(&merge->staying, PART_REF, change->key) ||
	                 shadows_branch(merge, change)))
		return "its name clashes with one of yours";
	return change->to ? NULL : find_deletion_obstacle(merge, change->key);
}

/* The branch that it was merged into, or renamed to, may not come out. */
static bool is_spared(const struct merge *merge, const struct change *change)
{
	return merge->holdback.taints && !change->to && sbx_after(change->key, "refs/heads/");
}

static int merge_ref(struct merge *merge, const struct change *change, const char *present)
{
	const char *obstacle = find_obstacle(merge, change, present);
	SBX_AUTO(taint) taint = { 0 };

	if (obstacle &&
	    (!change->to || symbolic_target(change->to) || sbx_after(change->key, "refs/remotes/")))
		return 0;
	if (is_spared(merge, change)) {
		if (merge->scope == CARRY_ALL)
			sbx_strings_addf(
				merge->repo->site->notices,
				"the sandbox deleted %s, which stays since other work is held back",
				change->key);
		return 0;
	}
	if (holdback_judge(&merge->holdback, change->to, &taint, merge->err) < 0)
		return -1;
	if (obstacle || taint.reason)
		divert(merge, change->key, change->to, obstacle, &taint);
	else
		changes_add(&merge->step.changes, change->part, change->key, present, change->to);
	return 0;
}

static int merge_head(struct merge *merge, const struct change *change, const char *present)
{
	const char *branch = symbolic_target(change->to);

	state_sort(&merge->diverted);
	if (branch && (sbx_strings_has(&merge->user.elsewhere, branch) ||
	               (state_get(&merge->diverted, PART_REF, branch) &&
	                !state_get(&merge->user, PART_REF, branch))))
		return 0;
	return merge_ref(merge, change, present);
}

static int merge_stash(struct merge *merge, const struct change *change, const char *present)
{
	SBX_AUTO_FREE char *merged = stash_merge(present, change->from, change->to);
	SBX_AUTO(sbx_strings) ids = { 0 };

	list_arrivals(PART_STASH, change->from, change->to, &ids);
	SBX_EACH(id, &ids) {
		SBX_AUTO(taint) taint = { 0 };

		if (holdback_judge(&merge->holdback, *id, &taint, merge->err) < 0)
			return -1;
		if (taint.reason) {
			divert(merge, change->key, *id, NULL, &taint);
			sbx_replace(&merged, stash_without(merged, *id));
		}
	}
	if (!sbx_equal(present, merged))
		changes_add(&merge->step.changes, PART_STASH, change->key, present, merged);
	return 0;
}

static bool is_skipped(const char *entry)
{
	return entry && *entry == 'S';
}

/* The sandbox may skip a file only in a sparse checkout: it would hide an edit from the user. */
static bool may_set_tag(const struct merge *merge, const struct change *change)
{
	return merge->repo->sparse && repo_shows(merge->repo, change->key) &&
	       !sbx_path_holder(merge->read_only, change->key) &&
	       !(is_skipped(change->from) && is_skipped(change->to));
}

static void merge_index(struct merge *merge, const struct change *change, const char *present)
{
	SBX_AUTO_FREE char *wanted = sbx_strdup(change->to);

	if (wanted && *wanted != 'M' && !may_set_tag(merge, change))
		*wanted = is_skipped(present) ? 'S' : 'H';
	if (value_same(PART_INDEX, present, change->from)) {
		if (sbx_equal(present, wanted))
			return;
		changes_add(&merge->step.changes, PART_INDEX, change->key, present, wanted);
		if (is_skipped(change->to ?: change->from) && !is_skipped(wanted ?: present))
			sbx_strings_add(&merge->behind, change->key);
	} else if (merge->scope == CARRY_ALL && !value_same(PART_INDEX, present, wanted) &&
	           !value_same(PART_INDEX, change->from, wanted)) {
		sbx_strings_addf(merge->repo->site->notices,
		                 "you and the sandbox both staged %s; yours stays staged",
		                 change->key);
	}
}

static void give_notices(const struct merge *merge, const struct intake *intake)
{
	struct sbx_strings *notices = merge->repo->site->notices;

	if (merge->scope == CARRY_ALL)
		holdback_explain_index(&merge->holdback, &merge->step.changes);
	if (merge->behind.count)
		sbx_strings_addf(
			notices,
			"git inside moved on to another version of %s%s, which it cannot write: "
			"yours stays in place; read 'git diff' before you 'git restore' it",
			*merge->behind.items, merge->behind.count > 1 ? " and more" : "");
	if (intake->unfinished)
		sbx_strings_addf(
			notices,
			"the run ended in the middle of a %s, which only git inside can continue, "
			"and only while HEAD and the index stay as they are",
			intake->unfinished);
}

static int merge_change(struct merge *merge, const struct change *change)
{
	const char *present = state_get(&merge->user, change->part, change->key);

	if (sbx_equal(present, change->to) || holdback_is_unfiltered(&merge->holdback, change))
		return 0;
	if (change->part == PART_REF)
		return merge_ref(merge, change, present);
	if (change->part == PART_HEAD)
		return merge_head(merge, change, present);
	if (change->part == PART_STASH)
		return merge_stash(merge, change, present);
	if (change->part == PART_INDEX)
		merge_index(merge, change, present);
	else if (sbx_equal(present, change->from))
		changes_add(&merge->step.changes, change->part, change->key, present, change->to);
	return 0;
}

static void list_staying(struct merge *merge, const struct changes *wanted)
{
	SBX_AUTO(state) deleted = { 0 };

	SBX_EACH(change, wanted)
		if (change->part == PART_REF && !change->to && !is_spared(merge, change))
			state_add(&deleted, PART_REF, change->key, change->from);
	SBX_EACH(entry, &merge->user.entries)
		if (entry->part == PART_REF &&
		    !sbx_equal(entry->value, state_get(&deleted, PART_REF, entry->key)))
			state_add(&merge->staying, PART_REF, entry->key, entry->value);
}

int carry_out(const struct repo *repo, const struct intake *intake, const struct state *masked,
              const struct sbx_strings *read_only, enum carry_scope scope, struct changes *made,
              struct sbx_error *err)
{
	SBX_AUTO(merge) merge = { repo, read_only, scope,
		                  .holdback = { repo, intake, &merge.user, masked }, .err = err };
	SBX_AUTO(changes) wanted = { 0 };

	if (intake->changes.count == 0)
		return 0;
	if (state_read(&merge.user, repo, &intake->changes, err) < 0 ||
	    import(&merge, intake, &wanted) < 0 ||
	    intake_carry_large_files(intake, repo, err) < 0 ||
	    holdback_survey(&merge.holdback, &wanted, err) < 0)
		return -1;
	list_staying(&merge, &wanted);
	SBX_EACH(change, &wanted)
		if (merge_change(&merge, change) < 0)
			return -1;
	if (holdback_save(&merge.holdback, &merge.bundled, &merge.step.changes, err) < 0 ||
	    holdback_follow_head(&merge.holdback, &merge.step.changes, err) < 0)
		return -1;
	give_notices(&merge, intake);
	if (step_take(&merge.step, repo, &merge.user, err) < 0)
		return -1;
	if (made) {
		*made = merge.step.changes;
		merge.step.changes = (struct changes){ 0 };
	}
	return 0;
}
