#include "journal.h"

#include "apply.h"
#include "base/path.h"
#include "objects.h"
#include "together.h"
#include "json/stored.h"

#include <inttypes.h>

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

int64_t journal_count(const struct site *site)
{
	int64_t count = 0;

	while (step_has(site, count + 1, "json"))
		count++;
	return count;
}

/* Rewrites a step that failed as the changes that it did make, so that those can be taken back. */
static void trim(const struct step *step, const struct repo *repo, const char *path)
{
	SBX_AUTO(step) made = { .purpose = sbx_strdup(step->purpose) };
	SBX_AUTO(state) now = { 0 };
	struct sbx_error ignored;

	if (state_read(&now, repo, &step->changes, &ignored) < 0)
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
static int complete(struct step *step, const struct repo *repo, struct index_lock *lock,
                    int64_t number, struct sbx_error *err)
{
	SBX_AUTO_FREE char *pending = step_path(repo->site, number, "pending");
	SBX_AUTO_FREE char *done = step_path(repo->site, number, "json");
	int result = lock ? apply_changes(repo, lock, &step->changes, err) : 0;

	/* The step stays pending until the project is back. */
	if (result < 0 && site_went_astray(repo->site, err))
		return -1;
	if (result < 0)
		trim(step, repo, pending);
	return rename(pending, done) < 0 ? sbx_fail_errno(err, "create %s", done) : result;
}

int journal_settle(struct site *site, int64_t *state, struct sbx_error *err)
{
	*state = journal_count(site);
	if (!step_has(site, *state + 1, "pending"))
		return 0;

	SBX_AUTO_FREE char *pending = step_path(site, ++*state, "pending");
	SBX_AUTO(step) step = { 0 };
	SBX_AUTO(repo) repo = { 0 };
	SBX_AUTO(index_lock) lock = INDEX_LOCK_INIT;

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

struct taking {
	struct step *step;
	const struct repo *repo;
	const struct state *user;
	const char *pack;
};

static int describe(void *context, struct sbx_error *err)
{
	const struct taking *taking = context;

	return step_describe(taking->step, taking->repo, err);
}

static int keep_objects(void *context, struct sbx_error *err)
{
	const struct taking *taking = context;

	return objects_keep(taking->repo, taking->user, &taking->step->changes, taking->pack, err);
}

int step_take(struct step *step, const struct repo *repo, const struct state *user,
              struct sbx_error *err)
{
	int64_t number = journal_count(repo->site) + 1;
	SBX_AUTO_FREE char *pending = step_path(repo->site, number, "pending");
	SBX_AUTO_FREE char *pack = step_path(repo->site, number, "pack");
	SBX_AUTO_FREE char *folder = sbx_path_parent(pending);
	SBX_AUTO(index_lock) lock = INDEX_LOCK_INIT;

	if (step->changes.count == 0)
		return 0;
	if (sbx_folder_make(folder, err) < 0 || sbx_tree_remove(AT_FDCWD, pack, err) < 0 ||
	    together(keep_objects, describe, &(struct taking){ step, repo, user, pack }, err) < 0 ||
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

int journal_bring_back(const struct repo *repo, int64_t number, struct sbx_error *err)
{
	SBX_AUTO_FREE char *pack = step_path(repo->site, number, "pack");

	return access(pack, F_OK) == 0 ? objects_receive(repo, pack, true, err) : 0;
}

char *keep_commit(struct changes *changes, const struct repo *repo, const struct state *user,
                  const char *origin, const char *id)
{
	const char *name = sbx_after(origin, "refs/heads/") ?: sbx_after(origin, "refs/") ?: origin;
	/* With the id in it, a name is never taken by other commits. */
	char *ref = sbx_format("refs/sandbox/%s/%s-%.10s", repo->site->sandbox, name, id);

	if (!state_get(user, PART_REF, ref))
		changes_add(changes, PART_REF, ref, NULL, id);
	return ref;
}
