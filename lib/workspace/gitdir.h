/* sbx-gitdir: the private git directory of a sandbox. Every verb works on a folder without git. */
#pragma once

#include "runtime/mount.h"
#include "stage/stage.h"

/* In the stage's `folder`: the git directories that have appeared in the project during a run. */
#define SBX_GIT_NURSERY "nursery"

/* The fields that every request has, for its shape. */
#define SBX_GITDIR_PLACES(type)                                                                    \
	SBX_BYTES(type, project, .required = true), SBX_TEXT(type, sandbox, .required = true),     \
		SBX_BYTES(type, folder, .required = true),                                         \
		SBX_BYTES(type, cache, .required = true)

/* A sandbox that has a folder mounted, and its own folder for this stage. */
struct sbx_neighbour {
	char *project, *folder;
};
SBX_SHAPED(sbx_neighbour)

struct sbx_gitdir_request {
	char *project;
	char *sandbox;
	char *folder; /* the sandbox's own, made on demand; only what `prepare` mounts is exposed */
	char *cache;  /* the project's own, shared by its sandboxes, made on demand */
	struct sbx_strings secrets, repositories, too_deep; /* the sbx_hazards of a new walk */
	struct sbx_strings denied;    /* for `prepare`: masked like secrets, even if as committed */
	struct sbx_strings read_only; /* for `prepare`: git inside is to leave these alone */
	struct sbx_strings masks, unmask; /* for `prepare`, to judge what is staged or stashed */
	bool frozen; /* for `prepare`: it works on a copy, so nothing will be patrolled */
	struct {
		SBX_LIST(struct sbx_neighbour);
	} neighbours; /* for `prepare`: the repositories that these have made are hidden */
	struct sbx_strings paths; /* for `committed`; for `patrol`, those that are masked no more */
};
SBX_SHAPED(sbx_gitdir_request)

struct sbx_gitdir {
	/* The private git directories, the masks over secrets, the user's identity. */
	struct sbx_mounts mounts;
	struct sbx_strings environment; /* NAME=VALUE */
	struct sbx_strings masked;  /* the secrets that are hidden: what is committed is not one */
	struct sbx_strings guarded; /* what git on the host runs or takes settings from */
	struct sbx_strings notices;
	struct sbx_strings gitdirs; /* the user's and the private ones, which `sync` keeps alike */
	char *state; /* a point in the history of what `folder` did to the repositories */
};
SBX_SHAPED(sbx_gitdir)

struct sbx_committed {
	struct sbx_strings paths;
};
SBX_SHAPED(sbx_committed)

struct sbx_ref_move {
	char *repository; /* its folder in the project, if it is a nested one */
	char *ref;
	char *from, *to; /* NULL where it did not exist */
	int64_t commits; /* that `to` has and `from` has not; counted for the first 32 branches */
};
SBX_SHAPED(sbx_ref_move)

struct sbx_carried {
	struct {
		SBX_LIST(struct sbx_ref_move);
	} moves;
	struct sbx_strings notices; /* what was set aside, quarantined or kept under another name */
	bool stranded;              /* `folder` holds work that did not get out: keep it */
	struct sbx_strings worktrees; /* that it left in its home, with any uncommitted work */
	char *before, *after;         /* states, equal if nothing changed; see sbx_gitdir_restore */
};
SBX_SHAPED(sbx_carried)

/* Leaves one move for each ref that ends elsewhere. True if some ref had several. */
bool sbx_carried_join_moves(struct sbx_carried *carried, bool adds_commits);

/* Takes back, in the repository as it is now, what changed from state `to` to state `from`. */
struct sbx_gitdir_restore_request {
	char *project, *sandbox, *folder, *cache, *from, *to;
	bool preview, force, keep_refs;
};
SBX_SHAPED(sbx_gitdir_restore_request)

extern const struct sbx_call sbx_gitdir_prepare; /* sbx_gitdir_request -> sbx_gitdir */
/* While it runs: carries commits out and the user's in. After a failure, just call it later. */
extern const struct sbx_call sbx_gitdir_sync; /* sbx_gitdir_request -> sbx_carried */
/* While it runs: quarantines what is new, and gives the mounts that mask further `secrets`. */
extern const struct sbx_call sbx_gitdir_patrol; /* sbx_gitdir_request -> sbx_gitdir */
/* After `finish`: those of `paths` that hold what a commit from before the run held there. */
extern const struct sbx_call sbx_gitdir_committed; /* sbx_gitdir_request -> sbx_committed */
/* Once nothing runs inside: quarantines new repositories, carries work out. It can be repeated. */
extern const struct sbx_call sbx_gitdir_finish; /* sbx_gitdir_request -> sbx_carried */
/* Fails with "moved_since", changing nothing, if that would take back the user's own work. */
extern const struct sbx_call sbx_gitdir_restore; /* sbx_gitdir_restore_request -> sbx_carried */
