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

/* One move for each ref, however many steps it took. */
struct tally {
	struct site *site;
	struct sbx_carried *reply;
	struct state places;    /* "REF TOP"; the position of its move in the reply */
	struct state recounted; /* the same, for branches that moved more than once */
};

static void tally_release(struct tally *tally)
{
	state_release(&tally->places);
	state_release(&tally->recounted);
}

static struct sbx_ref_move *move_at(const struct tally *tally, const char *place)
{
	return &tally->reply->moves.items[strtoul(place, NULL, 10)];
}

static void tally_step(struct tally *tally, const struct step *step)
{
	SBX_AUTO(state) added = { 0 };

	SBX_EACH(move, &step->moves) {
		SBX_AUTO_FREE char *key = sbx_format("%s %s", move->ref, step->top);
		SBX_AUTO_FREE char *next = sbx_format("%zu", tally->reply->moves.count);
		const char *place = state_get(&tally->places, PART_REF, key);
		struct sbx_ref_move *earlier = place ? move_at(tally, place) : NULL;

		if (!earlier) {
			state_add(&added, PART_REF, key, next);
			sbx_shape_copy(&sbx_ref_move_shape, move, SBX_PUSH(&tally->reply->moves));
			continue;
		}
		if (earlier->commits || move->commits)
			state_add(&tally->recounted, PART_REF, key, place);
		sbx_replace(&earlier->to, sbx_strdup(move->to));
		earlier->commits += move->commits;
	}
	SBX_EACH(entry, &added.entries)
		state_add(&tally->places, PART_REF, entry->key, entry->value);
	state_sort(&tally->places);
}

/* A sum counts an amended commit twice. It stands only where git cannot tell better. */
static void recount(struct site *site, const char *top, struct sbx_ref_move *move)
{
	SBX_AUTO(repo) repo = { 0 };
	struct sbx_error ignored;

	if (!move->to || symbolic_target(move->to))
		move->commits = 0;
	else if (move->from && !symbolic_target(move->from) &&
	         sbx_path_within(site->project, top) &&
	         repo_open(&repo, site, top, NULL, &ignored) == 0)
		count_commits(&repo, move, &ignored);
}

static void tally_finish(struct tally *tally)
{
	size_t kept = 0;

	state_sort(&tally->recounted);
	SBX_EACH(entry, &tally->recounted.entries)
		recount(tally->site, strchr(entry->key, ' ') + 1, move_at(tally, entry->value));
	SBX_EACH(move, &tally->reply->moves) {
		if (sbx_equal(move->from, move->to))
			sbx_ref_move_release(move);
		else
			tally->reply->moves.items[kept++] = *move;
	}
	tally->reply->moves.count = kept;
}

int journal_report(struct site *site, int64_t since, struct sbx_carried *reply,
                   struct sbx_error *err)
{
	SBX_AUTO(tally) tally = { site, reply };
	int64_t count = journal_count(site);

	for (int64_t number = since + 1; number <= count; number++) {
		SBX_AUTO(step) step = { 0 };

		if (journal_load(site, number, &step, err) < 0)
			return -1;
		tally_step(&tally, &step);
	}
	tally_finish(&tally);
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
