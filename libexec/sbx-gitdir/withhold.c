/* A secret that was ever staged or stashed lies among the objects that the sandbox borrows. */
#include "base/path.h"
#include "seed.h"

/* Adds, as object names, the file's present content and what the index and the stash have there. */
static int list_versions(const struct sowing *sowing, struct sbx_buffer *names,
                         struct sbx_error *err)
{
	const struct repo *repo = sowing->repo;
	SBX_AUTO(sbx_strings) stashes = { 0 };
	SBX_AUTO(sbx_buffer) files = { 0 };
	SBX_AUTO(sbx_buffer) ids = { 0 };

	value_list_objects(PART_STASH, state_get(&sowing->base, PART_STASH, "refs/stash"), true,
	                   &stashes);
	SBX_EACH(mask, &sowing->seed->masked) {
		SBX_AUTO_FREE char *file = sbx_path_join(repo->site->project, mask->path);
		const char *path = sbx_path_within(file, repo->top);
		struct stat status;

		if (strpbrk(file, "\r\n") || lstat(file, &status) < 0 || !S_ISREG(status.st_mode))
			continue;
		if (status.st_size > 0 && access(file, R_OK) == 0)
			sbx_buffer_addf(&files, "%s\n", file);
		sbx_buffer_addf(names, ":0:%s\n", path);
		SBX_EACH(id, &stashes)
			sbx_buffer_addf(names, "%1$s:%2$s\n%1$s^2:%2$s\n%1$s^3:%2$s\n", *id, path);
	}
	if (files.length == 0)
		return 0;
	return SBX_GIT(&repo->git, &files, names, err, "hash-object", "--no-filters",
	               "--stdin-paths");
}

static int list_stored(const struct sowing *sowing, struct sbx_strings *blobs,
                       struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) names = { 0 };
	SBX_AUTO(sbx_buffer) lines = { 0 };

	if (list_versions(sowing, &names, err) < 0 ||
	    (names.length && SBX_GIT(&sowing->repo->git, &names, &lines, err, "cat-file",
	                             "--batch-check=%(objecttype) %(objectname)") < 0))
		return -1;
	SBX_GIT_EACH(line, &lines, '\n')
		if (sbx_after(line, "blob ") && !state_get(&sowing->visible, PART_INDEX, line + 5))
			sbx_strings_add(blobs, line + 5);
	sbx_strings_sort_unique(blobs);
	return 0;
}

/* Returns 1 if any commit has the blob, under whatever name. */
static int is_committed(const struct repo *repo, const char *id, struct sbx_error *err)
{
	SBX_AUTO_FREE char *option = sbx_format("--find-object=%s", id);
	SBX_AUTO(sbx_buffer) commit = { 0 };

	if (SBX_GIT(&repo->git, NULL, &commit, err, "log", "--exclude=refs/stash", "--all",
	            "--root", "-m", "--no-renames", "--no-show-signature", "--no-patch",
	            "--format=%H", "-1", option) < 0)
		return -1;
	return commit.length > 0;
}

static void withhold(struct sowing *sowing, const char *id)
{
	SBX_AUTO_FREE char *name = sbx_format("objects/%.2s/%s", id, id + 2);
	SBX_AUTO_FREE char *loose = sbx_path_join(sowing->repo->common, name);
	SBX_AUTO_FREE char *inside =
		sbx_format(INSIDE "/%s/%s", sbx_path_name(sowing->bundle), name);

	sbx_strings_add(&sowing->seed->sources.paths, loose);
	if (access(loose, F_OK) == 0)
		sbx_mounts_add(&sowing->seed->mounts, SBX_MOUNT_HIDE, inside, NULL)->optional =
			true;
	else
		sbx_strings_addf(
			&sowing->seed->notices,
			"the sandbox can read a secret that was staged or stashed in %s: it is "
			"the packed object %.12s; unstage or drop it, then 'git gc --prune=now'",
			sowing->repo->top, id);
}

int sow_withholding(struct sowing *sowing, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) blobs = { 0 };

	if (list_stored(sowing, &blobs, err) < 0)
		return -1;
	SBX_EACH(id, &blobs) {
		int committed = is_committed(sowing->repo, *id, err);

		if (committed < 0)
			return -1;
		if (!committed)
			withhold(sowing, *id);
	}
	return 0;
}
