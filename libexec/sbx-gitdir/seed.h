/*
 * A bundle is the folder that serves one repository to one sandbox:
 *
 *	git/		the private git directory; all that the sandbox can write is here or in
 *layers/ seed.json	what it was made from base.json	its refs, HEAD, stash and tracking at the
 *start index		its index at the start shown/, layers/	committed content for masks; private
 *layers over generated hooks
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

struct seed {
	struct stamp sources;     /* on the host */
	struct stamp untouched;   /* relative to the bundle */
	char *identity;           /* of the user's git directory */
	struct sbx_mounts mounts; /* a relative source or layer lies in the bundle */
	struct landmarks masked;
	struct landmarks guarded; /* what git on the host runs or reads settings from */
	bool includes_project;    /* git takes settings from a file there */
	struct sbx_strings notices;
	struct sbx_strings covered; /* the user's git directories, where the project holds them */
};
SBX_SHAPED(seed)

extern const struct sbx_stored stored_base;

/* The name of the bundle for a working tree. The caller frees it. */
SBX_NEVER_NULL char *bundle_name(const char *top);

/* Puts a bundle for `top` in the sandbox's folder. `secrets` are relative to the project. */
SBX_MUST_CHECK int seed_plant(struct seed *seed, struct site *site, const char *top,
                              const struct sbx_strings *secrets, struct sbx_error *err);
SBX_MUST_CHECK int seed_load(struct seed *seed, const char *bundle, struct sbx_error *err);
/* True if the bundle is as it was planted; it has then left the sandbox's folder. */
bool seed_retire(const struct seed *seed, const struct site *site, const char *bundle);

/* The making of one bundle, which several files share. */
struct sowing {
	const struct repo *repo;
	const char *bundle;
	char *private;
	struct seed *seed;
	struct state base;
	struct sbx_buffer excludes;
	struct state visible; /* the ids of blobs that the sandbox sees in files, as index keys */
};

/* layout.c: the private directory, but for its index, and the mounts that it needs. */
SBX_MUST_CHECK int sow_layout(struct sowing *sowing, struct sbx_error *err);
/* masks.c: the masks, and an index that neither shows nor misses what is out of sight. */
SBX_MUST_CHECK int sow_masks(struct sowing *sowing, const struct sbx_strings *secrets,
                             struct sbx_error *err);
/* withhold.c: covers over the objects that hold what the masks hide. */
SBX_MUST_CHECK int sow_withholding(struct sowing *sowing, struct sbx_error *err);
