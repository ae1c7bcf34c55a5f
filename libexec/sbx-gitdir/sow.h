/* The making of one bundle, which several files share. */
#pragma once

#include "seed.h"

struct sowing {
	struct site *site;
	const char *top;
	struct repo *repo;
	const char *bundle;
	char *private;
	struct seed *seed;
	const struct sbx_strings *secrets; /* relative to the project */
	struct state base;
	struct sbx_buffer excludes, left_out; /* patterns to ignore, and not to check out */
	struct sbx_strings staged_secrets;    /* relative to the working tree */
	struct changes staged;                /* how the index differs from HEAD */
};

/* layout.c: the private directory, but for its index, and the mounts that it needs. */
SBX_MUST_CHECK int sow_layout(struct sowing *sowing, struct sbx_error *err);
/* masks.c: the masks, and an index that neither shows nor misses what is out of sight. */
SBX_MUST_CHECK int sow_masks(struct sowing *sowing, struct sbx_error *err);
/* sparse.c: adds what is read-only inside, relative to the working tree. Call it before any mask.
 */
void sparse_list_read_only(const struct sowing *sowing, struct sbx_strings *paths);
void sparse_leave_out(struct sowing *sowing, const char *path);
/* These two add to the user's own, if anything is left out. */
SBX_MUST_CHECK int sparse_configure(const struct sowing *sowing, struct sbx_buffer *config,
                                    struct sbx_error *err);
void sparse_amend_patterns(const struct sowing *sowing, struct sbx_buffer *patterns);
/* withhold.c: takes the entries that hold a secret out of the stash in `base`. */
SBX_MUST_CHECK int sow_stash(struct sowing *sowing, struct sbx_error *err);
SBX_MUST_CHECK int sow_staged_secrets(struct sowing *sowing, struct sbx_error *err);
/* Returns 1, and adds to `found`, if the output of `git rev-list --objects` has a secret. */
SBX_MUST_CHECK int search_listing(const struct sowing *sowing, struct sbx_buffer *listing,
                                  struct sbx_strings *listed, struct sbx_strings *found,
                                  struct sbx_error *err);

/* shelf.c: fills a bundle's LENT, and nothing else, for `refs`. A running one has no `sowing`. */
SBX_MUST_CHECK int shelf_lend(const struct repo *repo, const struct state *refs,
                              const struct sowing *sowing, const char *bundle,
                              struct sbx_error *err);
/* lend.c: adds what its index and stash need, and the large files. */
SBX_MUST_CHECK int sow_lending(struct sowing *sowing, struct sbx_error *err);
