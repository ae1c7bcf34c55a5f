/* Carries a copy's commits out: HEAD to a branch, and the other tips to refs/sandbox/. */
#include "export.h"

#include "carry.h"
#include "journal.h"
#include "objects.h"

/* Returns 1 if two commits have the same tree, parents and message, 0 if not, or -1. */
static int are_alike(const struct sbx_git *git, const char *a, const char *b, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) both = { 0 };
	size_t cursor = 0;

	if (SBX_GIT(git, NULL, &both, err, "log", "--no-walk", "-z", "--format=%T %P %B", a, b,
	            "--") < 0)
		return -1;

	const char *first = sbx_git_next(&both, &cursor, '\0');

	return sbx_equal(a, b) || sbx_equal(first, sbx_git_next(&both, &cursor, '\0'));
}

static int check_movable(const struct sbx_export_request *request, const struct state *user,
                         const char *ref, struct sbx_error *err)
{
	const char *present = state_get(user, PART_REF, ref);

	if (sbx_equal(symbolic_target(state_get(user, PART_HEAD, "HEAD")), ref) ||
	    sbx_strings_has(&user->elsewhere, ref) || symbolic_target(present)) {
		sbx_fail(err, "exists", "the branch %s is checked out", request->branch);
		return sbx_hint(err, "switch to another, or pass --branch-name NAME");
	}
	if (state_has_below(user, PART_REF, ref) ||
	    (!present && state_get_above(user, PART_REF, ref))) {
		sbx_fail(err, "exists", "the name %s clashes with one of your branches",
		         request->branch);
		return sbx_hint(err, "pass --branch-name NAME");
	}
	if (!present || request->force || sbx_equal(present, request->replaces))
		return 0;
	sbx_fail(err, "exists", "the branch %s exists already, and holds other work",
	         request->branch);
	return sbx_hint(err, "pass --branch-name NAME, or --force to move it");
}

static int check_name(const struct source *source, const char *ref, struct sbx_error *err)
{
	const char *name = source->request->branch;
	int invalid = SBX_GIT(&source->intake.git, NULL, NULL, err, "check-ref-format", ref);

	if (invalid > 0 || *name == '-' || sbx_equal(name, "HEAD"))
		return sbx_fail(err, "usage", "'%s' cannot be the name of a branch", name);
	return invalid;
}

static int plan_branch(struct source *source, const struct state *user, struct changes *changes,
                       struct sbx_exported *reply, struct sbx_error *err)
{
	SBX_AUTO_FREE char *ref = sbx_format("refs/heads/%s", source->request->branch);
	const char *present = state_get(user, PART_REF, ref);

	if (!sbx_equal(source->head, source->request->head)) {
		sbx_fail(err, "busy", "the sandbox has moved its HEAD since its work was reviewed");
		return sbx_hint(err, "pull again");
	}
	source->worktree = source_furnish(source, &source->request->paths, err);
	if (!source->worktree || check_name(source, ref, err) < 0 ||
	    frozen_find_filtered(source, reply, err) < 0 ||
	    frozen_rewrite(source, &reply->notices, err) < 0 ||
	    commit_files(source, &reply->commit, reply, err) < 0)
		return -1;

	int alike = present && reply->commit && !symbolic_target(present)
	                    ? are_alike(&source->intake.git, present, reply->commit, err)
	                    : 0;

	if (alike > 0)
		sbx_replace(&reply->commit, sbx_strdup(present));
	reply->up_to_date = alike > 0 || !reply->commit || sbx_equal(reply->commit, source->start);
	if (alike < 0 || (!reply->up_to_date && check_movable(source->request, user, ref, err) < 0))
		return -1;
	if (!reply->up_to_date)
		changes_add(changes, PART_REF, ref, present, reply->commit);
	return 0;
}

static int carry_branch(struct source *source, struct sbx_exported *reply, struct sbx_error *err)
{
	const struct repo *repo = &source->repo;
	SBX_AUTO(state) user = { 0 };
	SBX_AUTO(step) step = { 0 };

	if (state_read(&user, repo, &step.changes, err) < 0 ||
	    plan_branch(source, &user, &step.changes, reply, err) < 0)
		return -1;
	if (!step.changes.count)
		return 0;
	if (objects_import(repo, &user, &source->intake.git, &step.changes, err) < 0 ||
	    intake_carry_large_files(&source->intake, repo, err) < 0)
		return -1;
	return step_take(&step, repo, &user, err);
}

/* The other tips come out as those of a live run do. */
static int carry_the_rest(struct source *source, struct sbx_error *err)
{
	struct intake rest = source->intake;
	SBX_AUTO(changes) tips = { 0 };
	SBX_AUTO(state) masked = { 0 };

	/* An apply brings the files of HEAD, but not the history that led to them. */
	if (source->is_main && source->request->head && !source->request->branch && source->head)
		changes_add(&tips, PART_REF, "HEAD", NULL, source->head);
	SBX_EACH(tip, &source->side.entries)
		changes_add(&tips, PART_REF, tip->value, NULL, tip->key);
	SBX_EACH(tag, &source->tags)
		changes_add(&tips, PART_REF, tag->key, NULL, tag->to);
	SBX_EACH(frozen, &source->request->frozen) {
		SBX_AUTO_FREE char *path = source_path(source, *frozen);

		if (path)
			state_add(&masked, PART_INDEX, path, "");
	}
	state_sort(&masked);
	rest.changes = tips;
	rest.unfinished = NULL;
	return carry_out(&source->repo, &rest, &masked, &(struct sbx_strings){ 0 }, CARRY_TAGS,
	                 NULL, err);
}

static int visit(struct source *source, void *reply, struct sbx_error *err)
{
	if (source->is_main && source->request->branch && carry_branch(source, reply, err) < 0)
		return -1;
	return carry_the_rest(source, err);
}

int export_work(struct site *site, const struct sbx_export_request *request,
                struct sbx_exported *reply, struct sbx_error *err)
{
	site->notices = &reply->notices;
	return sources_visit(site, request, visit, reply, NULL, err);
}
