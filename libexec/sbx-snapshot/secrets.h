/* What the two parts of secrets_find() share. */
#pragma once

#include "scan.h"

#include "glob/glob.h"

struct known_secret {
	char *identity;
	struct sbx_strings paths; /* the first that it had, and the latest few */
	bool by_content;
	bool by_link;  /* through another name, which a sandbox may be able to remove */
	bool smuggled; /* moved to where `unmask` already applied, which therefore does not count */
	struct node *node; /* where this walk found it */
};
SBX_SHAPED(known_secret)

struct memory {
	struct {
		SBX_LIST(struct known_secret);
	} secrets;
};
SBX_SHAPED(memory)

struct finder {
	struct scan *scan;
	struct sbx_globs *masks, *unmask;
	struct sbx_globs
		*path_masks; /* in a generated folder a name alone is no sign: cacert.pem */
	struct memory memory;
	struct nodes links;         /* symbolic links with a secret's name */
	struct sbx_strings vacated; /* paths that a secret has been moved away from */
	bool learned;
};

static inline bool is_unmasked(const struct finder *finder, const struct node *node)
{
	SBX_AUTO_FREE char *path = node_path(node);

	return sbx_globs_cover(finder->unmask, path);
}

/* known.c */

SBX_MUST_CHECK int known_load(struct finder *finder, struct sbx_error *err);
/* Gives each its node, and sets NODE_SECRET on that if the cause still holds. */
void known_find(struct finder *finder);
/* It moves the others, so no node's `secret` may be used afterwards. */
void known_add(struct finder *finder, struct node *node);
SBX_MUST_CHECK int known_save(struct finder *finder, struct sbx_error *err);
