/*
 * The one way to run git on the host. It runs no hook and no file system monitor, uses no network,
 * and takes every path literally. Never point it at a git directory that a sandbox could write.
 */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

#define SBX_GIT_LOCK_HINT "wait for git to finish, or remove that file if no git is running"

struct sbx_git {
	const char *worktree; /* also the current folder; an empty one keeps filters from running */
	const char *gitdir;   /* NULL for the one in `worktree`, if git trusts its owner */
	const char *index;    /* NULL for the repository's own */
	bool is_scratch;  /* our own: it has none of the user's settings, and nothing is flushed */
	bool no_warnings; /* anything on stderr is a failure */

	/* Git finds a repository by its path, so it does not start once this folder has moved. */
	const char *anchor; /* or NULL */
	int anchor_fd;
};

/*
 * `arguments` ends with NULL; `input` and `output` may be NULL. Returns git's exit status if that
 * is 0, or a silent 1, which is how git says "no". Anything else fails with the code "git".
 */
SBX_MUST_CHECK int sbx_git_run(const struct sbx_git *git, const char *const *arguments,
                               const struct sbx_buffer *input, struct sbx_buffer *output,
                               struct sbx_error *err);

#define SBX_GIT(git, input, output, err, ...)                                                      \
	sbx_git_run(git, (const char *const[]){ __VA_ARGS__, NULL }, input, output, err)

/* Appends a path as git spells it: in the quotes of C, if it needs them. */
void sbx_git_quote(struct sbx_buffer *out, const char *path);

/* Cuts the record at *cursor off `output` and returns it, or NULL at the end. */
char *sbx_git_next(struct sbx_buffer *output, size_t *cursor, char terminator);

/* Declares `record` as each record of `output` in turn. */
// NOLINTBEGIN(bugprone-macro-parentheses): `record` is a name being declared
#define SBX_GIT_EACH(record, output, terminator)                                                   \
	for (size_t cursor_ = 0, once_ = 1; once_; once_ = 0)                                      \
		for (char *record; (record = sbx_git_next(output, &cursor_, terminator));)
// NOLINTEND(bugprone-macro-parentheses)
