#include "sow.h"

#include "base/clock.h"
#include "base/path.h"
#include "guard.h"
#include "together.h"

static void sowing_release(struct sowing *sowing)
{
	free(sowing->private);
	state_release(&sowing->base);
	sbx_buffer_release(&sowing->excludes);
	sbx_buffer_release(&sowing->left_out);
	sbx_strings_release(&sowing->staged_secrets);
	changes_release(&sowing->staged);
}

static void sow_guards(const struct repo *repo, struct seed *seed)
{
	const struct guards guards = { repo->site->project, repo->top,      repo->common,
		                       &seed->mounts,       &seed->guarded, &seed->sources.paths };
	SBX_AUTO_FREE char *hooks = sbx_path_join(repo->common, "hooks");

	seed->includes_project = guard_config(&guards, &repo->config);
	guard_hooks(&guards, hooks);
}

static int watch_repository(const struct repo *repo, struct stamp *sources, struct sbx_error *err)
{
	static const char *const own[] = {
		"HEAD", "index", "config.worktree", "info/sparse-checkout", "reftable/tables.list",
	};
	static const char *const shared[] = {
		"packed-refs", "reftable/tables.list", "logs/refs/stash",
		"shallow",     "info/exclude",         "info/attributes",
		LARGE,         "lfs/incomplete",
	};
	SBX_AUTO_FREE char *refs = sbx_path_join(repo->common, "refs");
	SBX_AUTO_FREE char *entry = sbx_path_join(repo->top, ".git");

	for (size_t i = 0; i < SBX_COUNT(own); i++)
		*SBX_PUSH(&sources->paths) = sbx_path_join(repo->gitdir, own[i]);
	for (size_t i = 0; i < SBX_COUNT(shared); i++)
		*SBX_PUSH(&sources->paths) = sbx_path_join(repo->common, shared[i]);
	/* A folder changes with every lock that git takes in it; a file names the real one. */
	*SBX_PUSH(&sources->paths) =
		sbx_path_join(entry, sbx_equal(entry, repo->gitdir) ? "HEAD" : "");
	/* Git writes a ref by renaming, so its folders tell of every change. */
	return stamp_add_tree(sources, AT_FDCWD, refs, false, err);
}

static int seal_private(struct sowing *sowing, struct sbx_error *err)
{
	SBX_AUTO_FD int bundle = open(sowing->bundle, O_PATH | O_CLOEXEC);
	struct stamp *untouched = &sowing->seed->untouched;
	struct stamp *beside_index = &sowing->seed->beside_index;

	if (stamp_add_tree(untouched, bundle, "git", true, err) < 0)
		return -1;
	SBX_EACH(path, &untouched->paths)
		if (strcmp(*path, "git/index") != 0 && stamp_backdate(bundle, *path) < 0)
			return sbx_fail_errno(err, "set the time of %s", *path);
	stamp_seal(untouched, bundle, "", 0);
	SBX_EACH(path, &untouched->paths)
		if (!sbx_equal(*path, "git"))
			sbx_strings_add(&beside_index->paths,
			                sbx_equal(*path, "git/index") ? "index" : *path);
	stamp_seal(beside_index, bundle, "", 0);
	return 0;
}

static int save(const struct sowing *sowing, struct sbx_error *err)
{
	SBX_AUTO_FREE char *base = sbx_path_join(sowing->bundle, "base.json");

	if (sbx_stored_save(&stored_base, base, &sowing->base, SBX_ATOMIC_ONLY, err) < 0)
		return -1;
	return seed_save(sowing->seed, sowing->bundle, err);
}

static int read_config(void *sowing, struct sbx_error *err)
{
	return repo_read_config(((struct sowing *)sowing)->repo, err);
}

static int read_refs(void *context, struct sbx_error *err)
{
	struct sowing *sowing = context;

	return state_read_refs(&sowing->base, &sowing->repo->git, err);
}

static int clear_bundle(void *sowing, struct sbx_error *err)
{
	return sbx_tree_remove(AT_FDCWD, ((struct sowing *)sowing)->bundle, err);
}

static int read_repository(void *context, struct sbx_error *err)
{
	struct sowing *sowing = context;

	if (repo_find(sowing->repo, sowing->site, sowing->top, NULL, err) < 0 ||
	    together(read_config, read_refs, sowing, err) < 0)
		return -1;
	state_read_tracking(&sowing->base, &sowing->repo->config);
	return 0;
}

static int make_private(void *sowing, struct sbx_error *err)
{
	if (sow_staged_secrets(sowing, err) < 0 || sow_masks(sowing, err) < 0)
		return -1;
	return sow_layout(sowing, err);
}

static int make_history(void *context, struct sbx_error *err)
{
	const struct sowing *sowing = context;

	return shelf_lend(sowing->repo, &sowing->base, sowing, sowing->bundle, err);
}

int sow(struct seed *seed, struct site *site, const char *top, const char *bundle,
        const struct sbx_strings *secrets, const char *context, struct sbx_error *err)
{
	int64_t began_ms = sbx_clock_ms(CLOCK_REALTIME);
	SBX_AUTO(repo) repo = { 0 };
	SBX_AUTO(sowing) sowing = { site, top,    &repo, bundle, sbx_path_join(bundle, "git"),
		                    seed, secrets };

	if (together(read_repository, clear_bundle, &sowing, err) < 0)
		return -1;
	seed->identity = sbx_file_identity(AT_FDCWD, repo.gitdir);
	sbx_strings_add(&seed->gitdirs, repo.gitdir);
	sbx_strings_add(&seed->gitdirs, repo.common);
	sow_guards(&repo, seed);
	if (sow_stash(&sowing, err) < 0 || together(make_private, make_history, &sowing, err) < 0 ||
	    sow_lending(&sowing, err) < 0 || seal_private(&sowing, err) < 0 ||
	    watch_repository(&repo, &seed->sources, err) < 0)
		return -1;
	/* Refs that are stored outside the git directory change unseen. */
	if (!strstr(config_get(&repo.config, "extensions.refstorage") ?: "", "://"))
		stamp_seal(&seed->sources, AT_FDCWD, context, began_ms);
	return save(&sowing, err);
}
