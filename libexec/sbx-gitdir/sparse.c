/*
 * Git cannot replace a file that a mount covers, and a rebase or a pull that has to would stop
 * halfway. Outside a sparse checkout, git moves such a file's entry in the index and leaves the
 * file.
 */
#include "base/path.h"
#include "copy.h"
#include "sow.h"

#define WHOLE_CONFIG "config.whole"

static void add_within(struct sbx_strings *paths, const char *top, const char *absolute)
{
	const char *path = sbx_path_within(absolute, top);

	if (path && *path)
		sbx_strings_add(paths, path);
}

void sparse_list_read_only(const struct sowing *sowing, struct sbx_strings *paths)
{
	SBX_EACH(path, &sowing->site->request->read_only) {
		SBX_AUTO_FREE char *absolute = sbx_path_join(sowing->site->project, *path);

		add_within(paths, sowing->top, absolute);
	}
	SBX_EACH(guard, &sowing->seed->mounts)
		if (guard->kind == SBX_MOUNT_READ_ONLY)
			add_within(paths, sowing->top, guard->target);
}

void sparse_leave_out(struct sowing *sowing, const char *path)
{
	sbx_buffer_add_text(&sowing->left_out, "!");
	masks_exclude(&sowing->left_out, path);
}

int sparse_configure(const struct sowing *sowing, struct sbx_buffer *config, struct sbx_error *err)
{
	if (!sowing->left_out.length)
		return 0;
	config_print("core.sparseCheckout", "true", config);
	config_print("core.sparseCheckoutCone", "false", config);
	config_print("index.sparse", "false", config);
	config_print("sparse.expectFilesOutsideOfPatterns", "true", config);
	if (sowing->repo->sparse)
		return 0;
	/* A new worktree inherits the patterns, though no mount covers its files. */
	config_print("includeIf.gitdir:./worktrees/.path", WHOLE_CONFIG, config);
	return put_text(sowing->private, WHOLE_CONFIG, "[core]\n\tsparseCheckout = false\n", err);
}

void sparse_amend_patterns(const struct sowing *sowing, struct sbx_buffer *patterns)
{
	const char *subfolder = sbx_path_within(sowing->site->project, sowing->top);

	if (!sowing->left_out.length)
		return;
	if (!sowing->repo->sparse || !patterns->length) {
		sbx_buffer_release(patterns);
		if (subfolder && *subfolder)
			masks_exclude(patterns, subfolder);
		else
			sbx_buffer_add_text(patterns, "/*\n");
	}
	sbx_buffer_add_text(patterns, sowing->left_out.data);
}
