/*
 * Git replaces an ignored file without a word when it checks out a commit that has one, as a rebase
 * does with each. So no commit of a pulled branch may write what the sandbox could not see or
 * write. Nor may one write a file without the filter that it needs.
 */
#include "base/path.h"
#include "export.h"
#include "filtered.h"
#include "index.h"
#include "objects.h"

/* A file in the place of a folder above such a path would replace it too; a submodule would not. */
static bool is_frozen(const struct source *source, const char *path)
{
	SBX_AUTO_FREE char *inside = repo_to_project(&source->repo, path);

	if (!inside || state_get(&source->filtered, PART_INDEX, path))
		return true;
	SBX_EACH(frozen, &source->request->frozen) {
		SBX_AUTO_FREE char *own_below =
			sbx_path_within(*frozen, inside) ? source_path(source, *frozen) : NULL;

		if (own_below || sbx_path_within(inside, *frozen))
			return true;
	}
	return false;
}

static bool frozen_exist(const struct source *source)
{
	return source->request->frozen.count || source->filtered.entries.count ||
	       !repo_shows(&source->repo, "");
}

static void revert_frozen(const struct source *source, const struct changes *done,
                          struct changes *edits)
{
	SBX_EACH(change, done)
		if (is_frozen(source, change->key))
			changes_add(edits, PART_INDEX, change->key, NULL, change->from);
}

int frozen_list_edits(const struct source *source, const char *from, const char *to,
                      struct changes *edits, struct sbx_error *err)
{
	SBX_AUTO(changes) done = { 0 };

	if (to && frozen_exist(source) &&
	    state_read_between(&done, &source->repo, &source->intake.git, from, to, err) < 0)
		return -1;
	revert_frozen(source, &done, edits);
	return 0;
}

static void select_new(const struct source *source, struct sbx_buffer *revisions)
{
	SBX_AUTO(state) accepted = { 0 };

	state_list_accepted(&source->intake.base, &accepted);
	sbx_buffer_addf(revisions, "%s\n", source->head);
	objects_exclude_known(&accepted, revisions);
}

/* Like list_written(), for the request's files. */
static void list_laid_out(const struct source *source, struct sbx_strings *paths)
{
	SBX_EACH(asked, &source->request->paths) {
		SBX_AUTO_FREE char *path = source_path(source, *asked);
		SBX_AUTO_FD int found =
			sbx_open_beneath(source->files, *asked, O_PATH | O_NOFOLLOW, 0);

		if (path && (found >= 0 || is_attributes(path)))
			sbx_strings_add(paths, path);
	}
}

int frozen_find_filtered(struct source *source, struct sbx_exported *reply, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) revisions = { 0 };
	SBX_AUTO(sbx_strings) paths = { 0 };

	if (!filtered_exist(&source->repo))
		return 0;
	list_laid_out(source, &paths);
	if (source->head) {
		select_new(source, &revisions);
		if (list_written(&source->intake.git, &revisions, &paths, err) < 0)
			return -1;
	}
	if (filtered_find(&source->repo, &source->intake, source->worktree, &paths,
	                  &source->filtered, err) < 0)
		return -1;
	filtered_tell(&source->repo, &source->filtered, "the branch", ", after --apply");
	reply->partial |= source->filtered.entries.count > 0;
	return 0;
}

/* Gives `commits` a line "ID PARENT..." for each new one, the oldest first, and `edits` what they
 * do to frozen paths. */
static int read_history(const struct source *source, struct sbx_strings *commits,
                        struct changes *edits, struct sbx_error *err)
{
	const struct sbx_git *git = &source->intake.git;
	SBX_AUTO(sbx_buffer) revisions = { 0 };
	SBX_AUTO(sbx_buffer) lines = { 0 };
	SBX_AUTO(sbx_buffer) raw = { 0 };
	SBX_AUTO(changes) done = { 0 };

	select_new(source, &revisions);
	if (SBX_GIT(git, &revisions, &lines, err, "rev-list", "--topo-order", "--reverse",
	            "--parents", "--ignore-missing", "--stdin") < 0 ||
	    SBX_GIT(git, &lines, &raw, err, "diff-tree", "--stdin", "--root", "-r", "-z",
	            "--no-renames", "--no-commit-id", "--diff-merges=first-parent") < 0 ||
	    state_parse_diff(&raw, &done, err) < 0)
		return -1;
	sbx_strings_split(commits, lines.data, '\n');
	revert_frozen(source, &done, edits);
	return 0;
}

/* Adds all of a commit but its tree, its parents and the signatures that would no longer hold. */
static int add_the_rest(const struct sbx_git *git, const char *commit, struct sbx_buffer *text,
                        struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) old = { 0 };
	size_t cursor = 0;
	bool is_dropped = false;

	if (SBX_GIT(git, NULL, &old, err, "cat-file", "commit", commit) < 0)
		return -1;
	for (const char *line; (line = sbx_git_next(&old, &cursor, '\n')) && *line;) {
		if (*line != ' ')
			is_dropped = sbx_after(line, "tree ") || sbx_after(line, "parent ") ||
			             sbx_after(line, "gpgsig") || sbx_after(line, "mergetag ");
		if (!is_dropped)
			sbx_buffer_addf(text, "%s\n", line);
	}
	sbx_buffer_add_text(text, "\n");
	if (cursor < old.length)
		sbx_buffer_add(text, old.data + cursor, old.length - cursor);
	return 0;
}

static int write_copy(const struct source *source, const char *commit,
                      const struct sbx_strings *parents, const struct changes *edits,
                      struct sbx_buffer *id, struct sbx_error *err)
{
	const struct sbx_git *git = &source->intake.git;
	SBX_AUTO_FREE char *index = sbx_path_join(git->gitdir, "index");
	SBX_AUTO(sbx_buffer) text = { 0 };

	sbx_buffer_add_text(&text, "tree ");
	if (sbx_tree_remove(AT_FDCWD, index, err) < 0 ||
	    SBX_GIT(git, NULL, NULL, err, "read-tree", commit) < 0 ||
	    index_edit(&source->repo, git, edits, err) < 0 ||
	    SBX_GIT(git, NULL, &text, err, "write-tree", "--missing-ok") < 0)
		return -1;
	SBX_EACH(parent, parents)
		sbx_buffer_addf(&text, "parent %s\n", *parent);
	if (add_the_rest(git, commit, &text, err) < 0)
		return -1;
	return SBX_GIT(git, &text, id, err, "hash-object", "-t", "commit", "-w", "--stdin");
}

/* Gives a commit the frozen paths of its first parent. `copies` has the id that each has now. */
static int rewrite(const struct source *source, char *line, struct state *copies,
                   struct sbx_error *err)
{
	const char *commit = strsep(&line, " ");
	SBX_AUTO(sbx_strings) parents = { 0 };
	SBX_AUTO(changes) edits = { 0 };
	SBX_AUTO(sbx_buffer) id = { 0 };
	bool has_moved = false;

	for (const char *parent; (parent = strsep(&line, " "));) {
		const char *copy = state_get(copies, PART_REF, parent) ?: parent;

		sbx_strings_add(&parents, copy);
		has_moved |= !sbx_equal(copy, parent);
	}
	if (frozen_list_edits(source, parents.count ? *parents.items : NULL, commit, &edits, err) <
	    0)
		return -1;
	if (!edits.count && !has_moved)
		return 0;
	if (write_copy(source, commit, &parents, &edits, &id, err) < 0)
		return -1;
	state_set(copies, PART_REF, commit, sbx_git_next(&id, &(size_t){ 0 }, '\n'));
	return 0;
}

int frozen_rewrite(struct source *source, struct sbx_strings *notices, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) commits = { 0 };
	SBX_AUTO(changes) edits = { 0 };
	SBX_AUTO(state) copies = { 0 };

	if (source->head && !sbx_equal(source->head, source->start) && frozen_exist(source) &&
	    read_history(source, &commits, &edits, err) < 0)
		return -1;
	if (!edits.count)
		return 0;
	SBX_EACH(line, &commits) {
		SBX_AUTO_FREE char *commit = sbx_strndup(*line, strcspn(*line, " "));

		state_add(&copies, PART_REF, commit, commit);
	}
	state_sort(&copies);
	SBX_EACH(line, &commits)
		if (rewrite(source, *line, &copies, err) < 0)
			return -1;
	source->rewritten = sbx_strdup(state_get(&copies, PART_REF, source->head) ?: source->head);
	source->head = source->rewritten;
	sbx_strings_addf(notices,
	                 "the sandbox's commits write %s, which it must not change; the branch has "
	                 "them without that, under new ids",
	                 edits.items->key);
	return 0;
}
