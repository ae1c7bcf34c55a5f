/*
 * A bundle is the folder that serves one repository to one sandbox:
 *
 *   git/       the private git directory; the sandbox can write nothing else but layers/
 *   seed.json  what it was made from
 *   base.json  its refs, HEAD, stash and tracking at the start
 *   index      its index at the start; once `sync` has moved that on, index.first may hold it
 *   lent/      the objects that it borrows: never the repository's own, which may hold a secret
 *   lfs/       the same for Git LFS
 *   shown/     committed content for masks
 *   layers/    private layers over generated hooks
 *
 * One that a run leaves untouched goes to the cache, and the next run takes it from there.
 */
#pragma once

#include "runtime/mount.h"
#include "stamp.h"
#include "state.h"
#include "json/stored.h"

/* Where a sandbox finds what has no place on the host. */
#define INSIDE "/run/sandbox/git"
#define LENT "lent"
#define LARGE "lfs/objects"

struct seed {
	struct stamp sources;      /* on the host */
	struct stamp untouched;    /* relative to the bundle */
	struct stamp beside_index; /* the same, but for the index that git inside writes */
	char *identity;            /* of the user's git directory */
	struct sbx_mounts mounts;  /* a relative source or layer lies in the bundle */
	struct landmarks masked;
	struct landmarks guarded;     /* what git on the host runs or reads settings from */
	struct sbx_strings read_only; /* in the working tree: git inside skips these */
	bool includes_project;        /* git takes settings from a file there */
	bool vetted;                  /* unused, but stored seeds have it */
	struct sbx_strings notices;
	struct sbx_strings covered; /* the user's git directories, where the project holds them */
	struct sbx_strings gitdirs; /* the same, wherever they are */
};
SBX_SHAPED(seed)

extern const struct sbx_stored stored_base;

/* The name of the bundle for a working tree. The caller frees it. */
SBX_NEVER_NULL char *bundle_name(const char *top);
/* Where that is during a run. The caller frees it. */
SBX_NEVER_NULL char *bundle_path(const struct site *site, const char *top);

/* Puts a bundle for `top` in the sandbox's folder. `secrets` are relative to the project. */
SBX_MUST_CHECK int seed_plant(struct seed *seed, struct site *site, const char *top,
                              const struct sbx_strings *secrets, struct sbx_error *err);
SBX_MUST_CHECK int seed_load(struct seed *seed, const char *bundle, struct sbx_error *err);
SBX_MUST_CHECK int seed_save(const struct seed *seed, const char *bundle, struct sbx_error *err);
/* By renaming a folder, a running sandbox could swap the settings under our git. */
bool seed_can_be_steered(const struct seed *seed);
/* Whether git inside has left all but the index alone, and `sync` the bundle's own. */
bool seed_has_only_new_index(const struct seed *seed, int bundle);
/* True if the bundle is as it was planted; it has then left the sandbox's folder. */
bool seed_retire(const struct seed *seed, const struct site *site, const char *bundle);

/* The same for one whose index has the entries that it began with, as after `git status`. */
bool seed_reuse(struct seed *seed, const struct site *site, const char *bundle);
SBX_MUST_CHECK int seed_discard(const char *bundle, struct sbx_error *err);

/* sow.c: makes a bundle anew. `context` is all that it depends on, besides files. */
SBX_MUST_CHECK int sow(struct seed *seed, struct site *site, const char *top, const char *bundle,
                       const struct sbx_strings *secrets, const char *context,
                       struct sbx_error *err);

/* large.c: adds to a bundle's LARGE what the pointers in its LENT name. */
SBX_MUST_CHECK int lend_large_files(const struct repo *repo, const char *bundle,
                                    struct sbx_error *err);
/* masks.c: adds the line of an ignore file that names `path`. */
void masks_exclude(struct sbx_buffer *excludes, const char *path);
