/*
 * The worktrees that a sandbox adds in the project. Their git directories lie in the private one,
 * and wait with its leftovers between runs; the host has plain folders meanwhile.
 */
#pragma once

#include "session.h"
#include "json/stored.h"

struct worktree {
	char *pointer; /* its .git file, relative to the project */
	char *gitdir;  /* where that leads inside */
};
SBX_SHAPED(worktree)

struct worktrees {
	SBX_LIST(struct worktree);
};

/* Where the .git file at `path` leads: "" if it is still empty, NULL if it is no plain pointer. */
SBX_MUST_CHECK char *pointer_read(int project, const char *path);

/* Adds those of `pointers` that belong to a worktree of the directory `private`. */
void worktrees_find(const struct site *site, int private, const struct sbx_strings *pointers,
                    struct worktrees *found);
/* Moves what git knows of them from `private` to `kept`, and removes their .git files. */
void worktrees_keep(const struct site *site, const struct worktrees *worktrees, int private,
                    int kept);
/* The reverse, for those whose folder is still there. */
void worktrees_return(const struct site *site, const struct worktrees *worktrees, int kept,
                      int private);

/* Adds the folders of those that lie elsewhere, where no snapshot sees them. */
void worktrees_list_outside(const struct site *site, const struct session *session,
                            struct sbx_strings *folders);
/* Adds a notice, and returns true, if one of those lies in memory or among the caches. */
bool worktree_tell_if_fleeting(const char *folder, struct sbx_strings *notices);
