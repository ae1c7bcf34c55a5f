#include "intake.h"

#include "base/path.h"
#include "base/sorted.h"
#include "copy.h"
#include "index.h"
#include "seed.h"
#include "together.h"

#define REF_MAX_BYTES (4 * SBX_KIB)
#define REF_MAX_DEPTH 32
#define LIST_MAX_BYTES (128 * SBX_MIB)

struct visit {
	struct intake *intake;
	const struct repo *repo;
};

static int take(const struct intake *intake, const char *path, size_t max_bytes,
                struct sbx_error *err)
{
	return copy_file(intake->private, path, intake->scratch, path, max_bytes, err);
}

static bool holds(int folder, const char *path)
{
	SBX_AUTO_FD int found = sbx_open_beneath(folder, path, O_PATH, 0);

	return found >= 0;
}

static int take_refs(const struct intake *intake, const char *path, int depth,
                     struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	if (depth > REF_MAX_DEPTH)
		return sbx_fail(err, "too_large", "refs nest deeper than %d", REF_MAX_DEPTH);
	if (list_beneath(intake->private, path, &names, err) < 0)
		return err->number == ENOTDIR ? take(intake, path, REF_MAX_BYTES, err) : -1;
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *child = sbx_path_join(path, *name);

		if (take_refs(intake, child, depth + 1, err) < 0)
			return -1;
	}
	return 0;
}

static int take_objects(const struct intake *intake, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) paths = { 0 };

	if (find_objects(intake->private, &paths, err) < 0)
		return -1;
	SBX_EACH(path, &paths)
		if (take(intake, *path, OBJECT_MAX_BYTES, err) < 0)
			return -1;
	return 0;
}

static int rescue(const struct intake *intake, const char *path, const char *name,
                  struct sbx_error *err)
{
	SBX_AUTO_FREE char *ref = sbx_format(RESCUED "%s", name);

	return copy_file(intake->private, path, intake->scratch, ref, REF_MAX_BYTES, err);
}

static const char *find_unfinished(int root)
{
	if (holds(root, "rebase-merge") || holds(root, "rebase-apply"))
		return "rebase";
	if (holds(root, "MERGE_HEAD"))
		return "merge";
	if (holds(root, "REVERT_HEAD"))
		return "revert";
	return holds(root, "CHERRY_PICK_HEAD") ? "cherry-pick" : NULL;
}

static int rescue_unnamed(const struct intake *intake, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) heads = { 0 };
	int root = intake->private;

	if (sbx_equal(intake->unfinished, "rebase") && rescue(intake, "HEAD", "rebase", err) < 0)
		return -1;
	if (rescue(intake, "rebase-merge/orig-head", "before-rebase", err) < 0 ||
	    rescue(intake, "rebase-apply/orig-head", "before-rebase", err) < 0 ||
	    rescue(intake, "rebase-merge/autostash", "autostash", err) < 0 ||
	    rescue(intake, "rebase-apply/autostash", "autostash", err) < 0 ||
	    rescue(intake, "MERGE_AUTOSTASH", "autostash", err) < 0 ||
	    FIND(root, "worktrees", &heads, err, "*", "HEAD") < 0)
		return -1;
	for (size_t i = 0; i < heads.count; i++) {
		SBX_AUTO_FREE char *name = sbx_format("worktree-%zu", i + 1);

		if (rescue(intake, heads.items[i], name, err) < 0)
			return -1;
	}
	return 0;
}

static int take_all(struct intake *intake, bool had_index, struct sbx_error *err)
{
	/* A directory that was emptied and initialised anew has no alternates. */
	const char *const needed[] = {
		"HEAD",
		"refs",
		"config",
		"packed-refs",
		"objects/info/alternates",
		had_index ? "index" : "HEAD",
	};

	for (size_t i = 0; i < SBX_COUNT(needed); i++)
		if (!holds(intake->private, needed[i]))
			return sbx_fail(err, "damaged", "%s is missing or a link", needed[i]);
	/* In a running sandbox, one may end or begin while the refs are copied. */
	intake->unfinished = find_unfinished(intake->private);
	if (take(intake, "HEAD", REF_MAX_BYTES, err) < 0 || take_refs(intake, "refs", 0, err) < 0 ||
	    take(intake, "packed-refs", LIST_MAX_BYTES, err) < 0 ||
	    take(intake, "logs/refs/stash", LIST_MAX_BYTES, err) < 0 ||
	    copy_file(intake->private, "config", intake->scratch, "their-config", SBX_MIB * 16,
	              err) < 0 ||
	    copy_index(intake->private, intake->scratch, err) < 0 || take_objects(intake, err) < 0)
		return -1;
	intake->unfinished = intake->unfinished ?: find_unfinished(intake->private);
	return rescue_unnamed(intake, err);
}

static bool is_detached_worktree(const struct entry *entry)
{
	return entry->part == PART_REF && sbx_after(entry->key, RESCUED "worktree-") &&
	       !symbolic_target(entry->value);
}

/* A detached worktree needs no rescue while a branch holds its commit. */
static int drop_held_worktrees(struct intake *intake, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) unheld = { 0 };
	SBX_AUTO(sbx_buffer) lines = { 0 };
	struct state *theirs = &intake->theirs;
	size_t detached = 0, kept = 0;

	SBX_EACH(entry, &theirs->entries)
		detached += is_detached_worktree(entry);
	if (!detached)
		return 0;
	if (SBX_GIT(&intake->git, NULL, &lines, err, "rev-list", "--glob=" RESCUED "worktree-*",
	            "--not", "--branches") < 0)
		return -1;
	SBX_GIT_EACH(id, &lines, '\n')
		sbx_strings_add(&unheld, id);
	sbx_strings_sort_unique(&unheld);
	SBX_EACH(entry, &theirs->entries)
		if (is_detached_worktree(entry) && !sbx_sorted_has(&unheld, entry->value))
			entry_release(entry);
		else
			theirs->entries.items[kept++] = *entry;
	theirs->entries.count = kept;
	return 0;
}

static int read_theirs(void *context, struct sbx_error *err)
{
	const struct visit *visit = context;
	struct intake *intake = visit->intake;
	SBX_AUTO_FREE char *config = sbx_path_join(intake->scratch, "their-config");
	SBX_AUTO_FREE char *lent = sbx_path_join(intake->bundle, LENT);
	SBX_AUTO_FREE char *base_index = sbx_path_join(intake->bundle, "index");

	/* The user may have dropped what the work is built on. Root's folders are closed to git. */
	if (!visit->repo->site->as_other_user && access(lent, F_OK) == 0 &&
	    repo_borrow_too(visit->repo, intake->scratch, intake->bundle, LENT, err) < 0)
		return -1;
	if (take_all(intake, access(base_index, F_OK) == 0, err) < 0 ||
	    config_read(&intake->config, &intake->git, config, err) < 0)
		return -1;
	state_read_tracking(&intake->theirs, &intake->config);
	if (state_read_from(&intake->theirs, &intake->git, visit->repo->sha256, err) < 0)
		return -1;
	return drop_held_worktrees(intake, err);
}

int intake_read_base(const struct repo *repo, const char *bundle, struct state *base,
                     struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_path_join(bundle, "base.json");
	struct sbx_git git;
	SBX_AUTO_FREE char *scratch = index_borrow(repo, bundle, &git, err);

	if (!scratch || sbx_stored_load(&stored_base, path, base, err) < 0)
		return -1;
	return state_read_index(base, &git, repo->sha256, err);
}

static int read_base(void *context, struct sbx_error *err)
{
	const struct visit *visit = context;

	return intake_read_base(visit->repo, visit->intake->bundle, &visit->intake->base, err);
}

int intake_read(struct intake *intake, const struct repo *repo, const char *bundle,
                struct sbx_error *err)
{
	SBX_AUTO_FREE char *private = sbx_path_join(bundle, "git");
	struct visit visit = { intake, repo };

	intake->bundle = sbx_strdup(bundle);
	intake->private = open(private, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (intake->private < 0)
		return sbx_fail_errno(err, "open %s", private);
	intake->scratch = repo_make_scratch(repo, &intake->git, err);
	if (!intake->scratch || together(read_theirs, read_base, &visit, err) < 0)
		return -1;
	if (state_has_below(&intake->base, PART_REF, "refs") &&
	    !state_has_below(&intake->theirs, PART_REF, "refs"))
		return sbx_fail(err, "damaged", "every ref is gone");
	state_diff(&intake->base, &intake->theirs, &intake->changes);
	return 0;
}

void intake_release(struct intake *intake)
{
	sbx_close(&intake->private);
	free(intake->bundle);
	free(intake->scratch);
	config_release(&intake->config);
	state_release(&intake->base);
	state_release(&intake->theirs);
	changes_release(&intake->changes);
}
