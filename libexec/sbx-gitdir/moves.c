/* What steps did to refs, as a reply tells it. */
#include "base/path.h"
#include "journal.h"

/* Counting takes a run of git for each. */
#define COUNTED_MAX_MOVES 32

void step_report(const struct step *step, struct sbx_carried *reply)
{
	SBX_EACH(move, &step->moves)
		sbx_shape_copy(&sbx_ref_move_shape, move, SBX_PUSH(&reply->moves));
}

/* A new branch counts from where the user's HEAD is. */
static int count_commits(const struct repo *repo, struct sbx_ref_move *move, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) count = { 0 };
	const char *since = move->from && !symbolic_target(move->from) ? move->from : "HEAD";

	if (SBX_GIT(&repo->git, NULL, &count, err, "rev-list", "--count", "--ignore-missing",
	            move->to, "--not", since, "--") < 0)
		return -1;
	move->commits = count.length ? strtoll(count.data, NULL, 10) : 0;
	return 0;
}

/* A sum counts an amended commit twice. It stands only where git cannot tell better. */
static void recount(struct site *site, struct sbx_carried *reply)
{
	SBX_AUTO_FREE char *top = site_find_top(site);
	SBX_AUTO(repo) repo = { 0 };
	struct sbx_error ignored;

	if (!top || repo_find(&repo, site, top, NULL, &ignored) < 0)
		return;
	SBX_EACH(move, &reply->moves)
		if (move->commits && !move->repository && move->from &&
		    !symbolic_target(move->from))
			count_commits(&repo, move, &ignored);
}

int journal_report(struct site *site, int64_t since, struct sbx_carried *reply,
                   struct sbx_error *err)
{
	int64_t count = journal_count(site);

	for (int64_t number = since + 1; number <= count; number++) {
		SBX_AUTO(step) step = { 0 };

		if (journal_load(site, number, &step, err) < 0)
			return -1;
		step_report(&step, reply);
	}
	if (sbx_carried_join_moves(reply, true))
		recount(site, reply);
	reply->before = state_name(since);
	reply->after = state_name(count);
	return 0;
}

/* The stash is named by its newest entry. */
static char *first_id(const char *value)
{
	return !value || symbolic_target(value) ? sbx_strdup(value)
	                                        : sbx_strndup(value, strcspn(value, " "));
}

int step_describe(struct step *step, const struct repo *repo, struct sbx_error *err)
{
	const char *nested = sbx_path_within(repo->top, repo->site->project);
	int counted = 0;

	step->top = sbx_strdup(repo->top);
	step->identity = sbx_file_identity(AT_FDCWD, repo->gitdir);
	SBX_EACH(change, &step->changes) {
		if (change->part > PART_STASH)
			continue;

		struct sbx_ref_move *move = SBX_PUSH(&step->moves);
		bool is_branch = change->part == PART_HEAD ||
		                 sbx_after(change->key, "refs/heads/") ||
		                 sbx_after(change->key, "refs/sandbox/");

		move->repository = nested && *nested ? sbx_strdup(nested) : NULL;
		move->ref = sbx_strdup(change->key);
		move->from = first_id(change->from);
		move->to = first_id(change->to);
		if (is_branch && move->to && !symbolic_target(move->to) &&
		    counted++ < COUNTED_MAX_MOVES && count_commits(repo, move, err) < 0)
			return -1;
	}
	return 0;
}
