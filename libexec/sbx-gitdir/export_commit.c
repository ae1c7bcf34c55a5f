/*
 * The last commit of a pulled branch. It is made in the scratch repository, which knows no filter
 * but that of Git LFS: one of the user's could name a script that the sandbox has changed.
 */
#include "base/path.h"
#include "copy.h"
#include "export.h"
#include "index.h"

static const char *const borrowed[] = {
	"user.name", "user.email", "core.autocrlf", "core.eol", "core.filemode", "core.symlinks",
};

static int configure(const struct source *source, struct sbx_error *err)
{
	const struct repo *repo = &source->repo;
	SBX_AUTO_FREE char *path = sbx_path_join(source->intake.scratch, "config");
	SBX_AUTO_FREE char *large = sbx_path_join(repo->common, "lfs");
	SBX_AUTO_FREE char *attributes = config_attributes_file(&repo->config, repo->top);
	SBX_AUTO(sbx_buffer) text = { 0 };

	if (sbx_file_read(AT_FDCWD, path, SBX_KIB, &text, err) < 0)
		return -1;
	config_print("user.name", "sandbox", &text);
	config_print("user.email", "sandbox@localhost", &text);
	for (size_t i = 0; i < SBX_COUNT(borrowed); i++)
		config_print(borrowed[i], config_get(&repo->config, borrowed[i]), &text);
	if (access(attributes, R_OK) == 0)
		config_print("core.attributesFile", attributes, &text);
	if (config_get(&repo->config, "filter.lfs.clean")) {
		config_print("lfs.storage", large, &text);
		config_print("filter.lfs.required", "true", &text);
		config_print("filter.lfs.clean", "git-lfs clean -- %f", &text);
	}
	return put_file(path, "", text.data, text.length, err);
}

/* A file outside a sparse checkout is not missing. */
static void list_files(const struct source *source, struct sbx_buffer *removed,
                       struct sbx_buffer *added, struct sbx_exported *reply)
{
	SBX_AUTO_FD int folder = open(source->worktree, O_PATH | O_CLOEXEC);
	bool is_nested = false;

	SBX_EACH(asked, &source->request->paths) {
		SBX_AUTO_FREE char *path = source_path(source, *asked);
		SBX_AUTO_FD int found =
			path ? sbx_open_beneath(folder, path, O_PATH | O_NOFOLLOW, 0) : -1;
		const char *start = path ? state_get(&source->intake.base, PART_INDEX, path) : NULL;
		struct stat status;

		if (!path && !is_nested)
			sbx_strings_addf(
				&reply->notices,
				"%s lies in a nested repository, so only --apply brings it back",
				*asked);
		is_nested |= !path;
		if (path && state_get(&source->filtered, PART_INDEX, path))
			continue;
		if (found >= 0 && fstat(found, &status) == 0 && !S_ISDIR(status.st_mode))
			sbx_buffer_add(added, path, strlen(path) + 1);
		else if (path && !(start && *start == 'S'))
			sbx_buffer_add(removed, path, strlen(path) + 1);
	}
	reply->partial |= is_nested;
}

static int stage_files(const struct source *source, struct sbx_exported *reply,
                       struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) removed = { 0 };
	SBX_AUTO(sbx_buffer) added = { 0 };
	struct sbx_git git = source->intake.git;

	git.worktree = source->worktree;
	list_files(source, &removed, &added, reply);
	/* Git only warns of a path that it will not have, and of line endings unless told not to.
	 */
	git.no_warnings = true;
	if (removed.length && SBX_GIT(&git, &removed, NULL, err, "update-index", "--force-remove",
	                              "-z", "--stdin") < 0)
		return -1;
	return SBX_GIT(&git, &added, NULL, err, "-c", "core.safecrlf=false", "update-index",
	               "--add", "--replace", "-z", "--stdin");
}

int commit_files(struct source *source, char **commit, struct sbx_exported *reply,
                 struct sbx_error *err)
{
	const struct sbx_git *git = &source->intake.git;
	const char *parent = source->head ?: source->start;
	SBX_AUTO_FREE char *index = sbx_path_join(git->gitdir, "index");
	SBX_AUTO_FREE char *subject =
		sbx_format("Add the uncommitted work of %s", source->request->sandbox);
	SBX_AUTO(sbx_buffer) ids = { 0 };
	SBX_AUTO(changes) edits = { 0 };
	size_t cursor = 0;

	/* The sandbox may have gone on from another commit of the user's, where a frozen path
	 * differs. */
	if (frozen_list_edits(source, source->start, source->head, &edits, err) < 0 ||
	    sbx_tree_remove(AT_FDCWD, index, err) < 0 || configure(source, err) < 0 ||
	    SBX_GIT(git, NULL, NULL, err, "read-tree", parent ?: "--empty") < 0 ||
	    SBX_GIT(git, NULL, &ids, err, "write-tree", "--missing-ok") < 0 ||
	    index_edit(&source->repo, git, &edits, err) < 0 ||
	    stage_files(source, reply, err) < 0 ||
	    SBX_GIT(git, NULL, &ids, err, "write-tree", "--missing-ok") < 0)
		return -1;

	SBX_AUTO_FREE char *before = sbx_strdup(sbx_git_next(&ids, &cursor, '\n'));
	SBX_AUTO_FREE char *tree = sbx_strdup(sbx_git_next(&ids, &cursor, '\n'));

	if (sbx_equal(before, tree)) {
		*commit = sbx_strdup(parent);
		return 0;
	}
	if (SBX_GIT(git, NULL, &ids, err, "commit-tree", "-m", subject, tree, parent ? "-p" : NULL,
	            parent) < 0)
		return -1;
	*commit = sbx_strdup(sbx_git_next(&ids, &cursor, '\n'));
	return 0;
}
