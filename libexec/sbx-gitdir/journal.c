#include "journal.h"

#include "apply.h"
#include "base/path.h"
#include "objects.h"
#include "stamp.h"
#include "json/stored.h"

#include <inttypes.h>

/* Counting takes a run of git for each. */
#define COUNTED_MAX_MOVES 32

// clang-format off
SBX_SHAPE(step,
	SBX_BYTES(step, top, .required = true),
	SBX_BYTES(step, identity),
	SBX_TEXT(step, purpose),
	SBX_STRUCT_LIST(step, changes, change),
	SBX_STRUCT_LIST(step, moves, sbx_ref_move));
// clang-format on

static const struct sbx_stored stored_step = { &step_shape, 1 };

char *state_name(int64_t state)
{
	return sbx_format("%" PRId64, state);
}

static char *step_path(const struct site *site, int64_t number, const char *kind)
{
	return sbx_format("%s/steps/%" PRId64 ".%s", site->folder, number, kind);
}

static bool step_has(const struct site *site, int64_t number, const char *kind)
{
	SBX_AUTO_FREE char *path = step_path(site, number, kind);

	return access(path, F_OK) == 0;
}

static int64_t count_steps(const struct site *site)
{
	int64_t count = 0;

	while (step_has(site, count + 1, "json"))
		count++;
	return count;
}

int repo_reopen(struct repo *repo, struct site *site, const char *top, const char *identity,
                struct sbx_error *err)
{
	if (repo_open(repo, site, top, err) < 0)
		return -1;

	SBX_AUTO_FREE char *found = sbx_file_identity(AT_FDCWD, repo->gitdir);

	/* No sandbox can replace the project's own, and the user may have moved it to a new disk.
	 */
	if (!sbx_path_within(site->project, top) && !sbx_equal(found, identity))
		return sbx_fail(err, "not_a_repository", "another repository has taken its place");
	return 0;
}

/* Rewrites a step that failed as the changes that it did make, so that those can be taken back. */
static void trim(const struct step *step, const struct repo *repo, const char *path)
{
	SBX_AUTO(step) made = { .purpose = sbx_strdup(step->purpose) };
	SBX_AUTO(state) now = { 0 };
	struct sbx_error ignored;

	if (state_read(&now, repo, &ignored) < 0)
		return;
	SBX_EACH(change, &step->changes) {
		const char *value = state_get(&now, change->part, change->key);

		if (sbx_equal(value, change->to))
			changes_add(&made.changes, change->part, change->key, change->from, value);
	}
	if (step_describe(&made, repo, &ignored) < 0 ||
	    sbx_stored_save(&stored_step, path, &made, SBX_DURABLE, &ignored) < 0)
		return;
}

/* Without `lock`, it only files the step. */
static int complete(const struct step *step, const struct repo *repo, struct index_lock *lock,
                    int64_t number, struct sbx_error *err)
{
	SBX_AUTO_FREE char *pending = step_path(repo->site, number, "pending");
	SBX_AUTO_FREE char *done = step_path(repo->site, number, "json");
	int result = lock ? apply_changes(repo, lock, &step->changes, err) : 0;

	if (result < 0)
		trim(step, repo, pending);
	return rename(pending, done) < 0 ? sbx_fail_errno(err, "create %s", done) : result;
}

int journal_settle(struct site *site, int64_t *state, struct sbx_error *err)
{
	*state = count_steps(site);
	if (!step_has(site, *state + 1, "pending"))
		return 0;

	SBX_AUTO_FREE char *pending = step_path(site, ++*state, "pending");
	SBX_AUTO(step) step = { 0 };
	SBX_AUTO(repo) repo = { 0 };
	SBX_AUTO(index_lock) lock = { 0 };

	if (sbx_stored_load(&stored_step, pending, &step, err) < 0)
		return -1;
	if (repo_reopen(&repo, site, step.top, step.identity, err) < 0)
		return sbx_equal(err->code, "not_a_repository")
		               ? complete(&step, &repo, NULL, *state, err)
		               : -1;
	if (index_lock_take(&lock, &repo, err) < 0)
		return -1;
	return complete(&step, &repo, &lock, *state, err);
}

int step_take(const struct step *step, const struct repo *repo, const struct state *user,
              struct sbx_error *err)
{
	int64_t number = count_steps(repo->site) + 1;
	SBX_AUTO_FREE char *pending = step_path(repo->site, number, "pending");
	SBX_AUTO_FREE char *pack = step_path(repo->site, number, "pack");
	SBX_AUTO_FREE char *folder = sbx_path_parent(pending);
	SBX_AUTO(index_lock) lock = { 0 };

	if (step->changes.count == 0)
		return 0;
	if (sbx_folder_make(folder, err) < 0 || sbx_tree_remove(AT_FDCWD, pack, err) < 0 ||
	    objects_keep(repo, user, &step->changes, pack, err) < 0 ||
	    index_lock_take(&lock, repo, err) < 0 ||
	    sbx_stored_save(&stored_step, pending, step, SBX_DURABLE, err) < 0)
		return -1;
	return complete(step, repo, &lock, number, err);
}

int journal_load(const struct site *site, int64_t number, struct step *step, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = step_path(site, number, "json");

	return sbx_stored_load(&stored_step, path, step, err);
}

void step_report(const struct step *step, struct sbx_carried *reply)
{
	SBX_EACH(move, &step->moves)
		sbx_shape_copy(&sbx_ref_move_shape, move, SBX_PUSH(&reply->moves));
}

int journal_bring_back(const struct repo *repo, int64_t number, struct sbx_error *err)
{
	SBX_AUTO_FREE char *pack = step_path(repo->site, number, "pack");

	return access(pack, F_OK) == 0 ? objects_bring_back(repo, pack, err) : 0;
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
	         sbx_path_within(site->project, top) && repo_open(&repo, site, top, &ignored) == 0)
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
	int64_t count = count_steps(site);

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

char *step_keep_commit(struct step *step, const struct repo *repo, const struct state *user,
                       const char *origin, const char *id)
{
	const char *name = sbx_after(origin, "refs/heads/") ?: sbx_after(origin, "refs/") ?: origin;
	/* With the id in it, a name is never taken by other commits. */
	char *ref = sbx_format("refs/sandbox/%s/%s-%.10s", repo->site->sandbox, name, id);

	if (!state_get(user, PART_REF, ref))
		changes_add(&step->changes, PART_REF, ref, NULL, id);
	return ref;
}
