#include "base/text.h"
#include "journal.h"
#include "objects.h"
#include "session.h"
#include "stash.h"

#define NAMED_MAX_CONFLICTS 5

/* What to do in one repository. */
struct plan {
	struct step step;
	struct changes history; /* the changes to make, in order, as the journal has them */
	struct {
		SBX_LIST(int64_t);
	} numbers; /* of the steps that they come from */
	struct repo repo;
	struct state user;
};

struct restoring {
	struct site *site;
	const struct sbx_gitdir_restore_request *request;
	struct {
		SBX_LIST(struct plan);
	} plans;
	struct sbx_strings conflicts;
};

static void restoring_release(struct restoring *work)
{
	SBX_EACH(plan, &work->plans) {
		step_release(&plan->step);
		changes_release(&plan->history);
		free(plan->numbers.items);
		repo_release(&plan->repo);
		state_release(&plan->user);
	}
	free(work->plans.items);
	sbx_strings_release(&work->conflicts);
}

static struct plan *plan_for(struct restoring *work, const struct step *step)
{
	SBX_EACH(plan, &work->plans)
		if (sbx_equal(plan->step.top, step->top))
			return plan;

	struct plan *plan = SBX_PUSH(&work->plans);

	plan->step.top = sbx_strdup(step->top);
	plan->step.identity = sbx_strdup(step->identity);
	return plan;
}

static bool is_restored(const struct restoring *work, const struct change *change)
{
	if (change->part == PART_REF && sbx_after(change->key, "refs/sandbox/"))
		return false;
	return !work->request->keep_refs ||
	       (change->part != PART_REF && change->part != PART_TRACKING);
}

static int gather(struct restoring *work, int64_t from, int64_t to, struct sbx_error *err)
{
	bool back = from > to;

	for (int64_t state = from; state != to; state += back ? -1 : 1) {
		SBX_AUTO(step) step = { 0 };
		int64_t number = back ? state : state + 1;

		if (journal_load(work->site, number, &step, err) < 0)
			return -1;

		struct plan *plan = plan_for(work, &step);

		*SBX_PUSH(&plan->numbers) = number;
		SBX_EACH(change, &step.changes)
			if (is_restored(work, change))
				changes_add(&plan->history, change->part, change->key,
				            back ? change->to : change->from,
				            back ? change->from : change->to);
	}
	return 0;
}

static int by_key_then_age(const void *first, const void *second, void *history)
{
	size_t i = *(const size_t *)first, j = *(const size_t *)second;
	const struct change *a = (struct change *)history + i, *b = (struct change *)history + j;

	return ((int)a->part - (int)b->part) ?: strcmp(a->key, b->key) ?: (i > j) - (i < j);
}

/* Replays `count` changes of one key on the value that it has now. */
static void plan_key(struct restoring *work, struct plan *plan, const size_t *order, size_t count)
{
	const struct change *last = &plan->history.items[order[count - 1]];
	const char *present = state_get(&plan->user, last->part, last->key);
	SBX_AUTO_FREE char *value = sbx_strdup(present);
	bool moved = false;

	for (size_t i = 0; i < count; i++) {
		const struct change *change = &plan->history.items[order[i]];

		if (change->part == PART_STASH) {
			sbx_replace(&value, stash_merge(value, change->from, change->to));
			continue;
		}
		moved = moved || (!sbx_equal(value, change->from) && !sbx_equal(value, change->to));
		sbx_replace(&value, sbx_strdup(change->to));
	}
	/* A later fetch or a new upstream is no work to lose, and no reason to stop. */
	if (sbx_equal(present, value) ||
	    (moved && (last->part == PART_TRACKING || sbx_after(last->key, "refs/remotes/"))))
		return;
	if (moved || sbx_strings_has(&plan->user.elsewhere, last->key))
		sbx_strings_add(&work->conflicts, last->key);
	if (last->part != PART_REF || !symbolic_target(present))
		changes_add(&plan->step.changes, last->part, last->key, present, value);
}

static void plan_changes(struct restoring *work, struct plan *plan)
{
	const struct changes *history = &plan->history;
	SBX_AUTO_FREE size_t *order = sbx_resize(NULL, history->count + 1, sizeof(*order));

	for (size_t i = 0; i < history->count; i++)
		order[i] = i;
	qsort_r(order, history->count, sizeof(*order), by_key_then_age, history->items);
	for (size_t start = 0, end = 0; start < history->count; start = end) {
		const struct change *first = &history->items[order[start]];

		while (end < history->count && history->items[order[end]].part == first->part &&
		       sbx_equal(history->items[order[end]].key, first->key))
			end++;
		plan_key(work, plan, order + start, end - start);
	}
}

/* The user's `git gc` may have dropped them. */
static int ensure_objects(const struct plan *plan, struct sbx_error *err)
{
	if (objects_check(&plan->repo, &plan->user, &plan->step.changes, err) == 0)
		return 0;
	SBX_EACH(number, &plan->numbers)
		if (journal_bring_back(&plan->repo, *number, err) < 0)
			return -1;
	return objects_check(&plan->repo, &plan->user, &plan->step.changes, err);
}

/* Lists the commits that a change takes the name from, as keys whose value is that name. */
static void list_left_behind(const struct plan *plan, struct state *left)
{
	SBX_EACH(change, &plan->step.changes) {
		SBX_AUTO(sbx_strings) ids = { 0 };

		if (!sbx_after(change->key, "refs/remotes/"))
			list_arrivals(change->part, change->to, change->from, &ids);
		SBX_EACH(id, &ids)
			state_add(left, PART_REF, *id, change->key);
	}
	state_sort(left);
}

static int keep_commits(struct plan *plan, bool preview, struct sbx_error *err)
{
	SBX_AUTO(state) left = { 0 };
	SBX_AUTO(state) orphans = { 0 };

	list_left_behind(plan, &left);
	if (objects_list_orphans(&plan->repo, &plan->user, &plan->step.changes, &orphans, err) < 0)
		return -1;
	SBX_EACH(commit, &left.entries) {
		if (!state_get(&orphans, PART_REF, commit->key))
			continue;

		SBX_AUTO_FREE char *origin = sbx_format(
			"undone/%s", sbx_after(commit->value, "refs/heads/") ?: commit->value);
		SBX_AUTO_FREE char *ref = keep_commit(&plan->step.changes, &plan->repo, &plan->user,
		                                      origin, commit->key);

		sbx_strings_addf(plan->repo.site->notices, "the commits of %s %s reachable from %s",
		                 commit->value, preview ? "would stay" : "stay", ref);
	}
	return 0;
}

static int make_plan(struct restoring *work, struct plan *plan, struct sbx_error *err)
{
	SBX_AUTO_FREE char *top = SBX_TAKE(plan->step.top);
	SBX_AUTO_FREE char *identity = SBX_TAKE(plan->step.identity);

	if (repo_reopen(&plan->repo, work->site, top, identity, err) < 0) {
		if (!sbx_equal(err->code, "not_a_repository"))
			return -1;
		sbx_strings_addf(work->site->notices, "the repository in %s stays as it is: %s",
		                 top, err->message);
		return 0;
	}
	if (state_read(&plan->user, &plan->repo, &plan->history, err) < 0)
		return -1;
	plan_changes(work, plan);
	if (ensure_objects(plan, err) < 0 || keep_commits(plan, work->request->preview, err) < 0)
		return -1;
	return work->request->preview ? step_describe(&plan->step, &plan->repo, err) : 0;
}

static int refuse(const struct sbx_strings *conflicts, struct sbx_error *err)
{
	const struct sbx_strings named = { conflicts->items,
		                           SBX_MIN(conflicts->count, NAMED_MAX_CONFLICTS) };
	SBX_AUTO_FREE char *names = sbx_strings_join(&named, ", ");

	sbx_fail(err, "moved_since", "you have committed, staged or checked out since: %s%s", names,
	         named.count < conflicts->count ? " and more" : "");
	return sbx_hint(err,
	                "--force takes that back too and keeps the commits under refs/sandbox/; "
	                "--keep-refs leaves branches and tags alone");
}

/* A repeat reports the steps of the call that it repeats too, so that one redo undoes them all. */
static int find_start(const struct site *site, const char *purpose, int64_t *state,
                      struct sbx_error *err)
{
	for (; *state > 0; --*state) {
		SBX_AUTO(step) step = { 0 };

		if (journal_load(site, *state, &step, err) < 0)
			return -1;
		if (!sbx_equal(step.purpose, purpose))
			break;
	}
	return 0;
}

static int parse_state(const char *name, int64_t latest, int64_t *state, struct sbx_error *err)
{
	if (!name || !sbx_text_to_int(name, 0, latest, state))
		return sbx_fail(err, "bad_value", "this sandbox has no git state '%s'", name ?: "");
	return 0;
}

int restore(struct site *site, const struct sbx_gitdir_restore_request *request,
            struct sbx_carried *reply, struct sbx_error *err)
{
	SBX_AUTO_FREE char *purpose =
		sbx_format("%s to %s", request->from ?: "", request->to ?: "");
	SBX_AUTO(restoring) work = { site, request };
	int64_t start, from = 0, to = 0;

	site->notices = &reply->notices;
	if (site_become_owner(site, err) < 0 || journal_settle(site, &start, err) < 0 ||
	    (!sbx_equal(request->from, request->to) &&
	     (parse_state(request->from, start, &from, err) < 0 ||
	      parse_state(request->to, start, &to, err) < 0)) ||
	    gather(&work, from, to, err) < 0)
		return -1;
	SBX_EACH(plan, &work.plans)
		if (make_plan(&work, plan, err) < 0)
			return -1;
	if (work.conflicts.count && !request->force)
		return refuse(&work.conflicts, err);
	if (!request->preview && find_start(site, purpose, &start, err) < 0)
		return -1;
	SBX_EACH(plan, &work.plans) {
		plan->step.purpose = sbx_strdup(purpose);
		if (!request->preview && step_take(&plan->step, &plan->repo, &plan->user, err) < 0)
			return -1;
		if (request->preview)
			step_report(&plan->step, reply);
	}
	return journal_report(site, start, reply, err);
}
