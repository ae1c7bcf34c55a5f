/* sbx-pull, and the two verbs of sbx-gitdir that serve it. Paths are relative to the project. */
#pragma once

#include "workspace/snapshot.h"

struct sbx_survey_request {
	char *sandbox;
	bool ignored; /* offer the files that git ignores too */
};
SBX_SHAPED(sbx_survey_request)

/* What a sandbox did in the git directories of its copy. */
struct sbx_history {
	bool repository; /* the project is in one */
	bool sha256;
	char *prefix;                  /* the project's folder in it */
	char *commits;                 /* a digest of the new tips; NULL if there are none */
	char *head;                    /* the commit at HEAD, if there is one */
	int64_t head_commits;          /* how many new commits HEAD has */
	struct sbx_strings side_refs;  /* with commits that HEAD has not */
	struct sbx_strings tags;       /* that it made or moved */
	struct sbx_strings committed;  /* the paths that differ between HEAD and its start */
	struct sbx_strings disposable; /* of the paths asked about: untracked, and ignored */
	struct sbx_strings troubles;   /* why a git directory could not be read */
	struct sbx_strings worktrees;  /* those in the sandbox's home */
	struct sbx_strings notices;
};
SBX_SHAPED(sbx_history)

/* What a copy has to bring back: the changes from the snapshot `base` to the snapshot `tip`. */
struct sbx_offer {
	char *sandbox, *base, *tip;
	struct sbx_history history;
	struct sbx_strings held_back; /* the secrets that the copy never had */
	struct sbx_strings
		ignored; /* changed, but not offered: ignored files, dependency folders */
	struct sbx_strings
		unsaved; /* of those: the files that it made or changed, and no pull took */
	struct sbx_strings stranded; /* work that no pull can bring back, in words */
	bool incremental;            /* `base` has work that was applied */
	bool unpulled;               /* some of this has not gone anywhere yet */
	char *destination;           /* where the last pull went */
};
SBX_SHAPED(sbx_offer)

struct sbx_pull_request {
	struct sbx_offer offer; /* what the user has seen is what is brought back */
	char *target;           /* the branch's name, or the patch's absolute path */
	bool force;             /* replace that */
};
SBX_SHAPED(sbx_pull_request)

struct sbx_revert_request {
	char *sandbox;
	bool redo, preview;
	bool force; /* overwrite edits made since, too */
};
SBX_SHAPED(sbx_revert_request)

struct sbx_pulled {
	bool up_to_date;              /* there was nothing to do */
	struct sbx_changes changes;   /* to the project */
	struct sbx_strings conflicts; /* with any, and without `force`, nothing was changed */
	struct sbx_strings notices;
};
SBX_SHAPED(sbx_pulled)

extern const struct sbx_call sbx_pull_survey; /* sbx_survey_request -> sbx_offer */
/* sbx_pull_request -> sbx_pulled. The last two fail with "exists" rather than replace anything. */
extern const struct sbx_call sbx_pull_apply, sbx_pull_branch, sbx_pull_patch;
extern const struct sbx_call sbx_pull_revert; /* sbx_revert_request -> sbx_pulled */

struct sbx_export_request {
	char *project, *sandbox, *folder, *cache;
	char *files;              /* a folder with `paths`, and the rules that git has for them */
	struct sbx_strings rules; /* those .gitignore and .gitattributes */
	struct sbx_strings paths; /* one with a final slash is a dependency folder */

	/* The rest is for `export`. */
	struct sbx_strings frozen; /* paths that the branch must have as the start had them */
	char *head;                /* as surveyed: a running sandbox may have moved on */
	char *branch;              /* NULL keeps any `head` like a side ref */
	char *replaces;            /* the commit of an earlier export, which may be moved from */
	bool force;
};
SBX_SHAPED(sbx_export_request)

struct sbx_exported {
	char *commit; /* that the branch has */
	bool up_to_date;
	bool partial; /* some of the paths lie in a nested repository, and so are not on it */
	struct sbx_strings notices;
};
SBX_SHAPED(sbx_exported)

extern const struct sbx_call sbx_gitdir_survey; /* sbx_export_request -> sbx_history */
extern const struct sbx_call sbx_gitdir_export; /* sbx_export_request -> sbx_exported */
