/* A pack is a file of settings with a name. It may extend another, so it loads as a chain. */
#pragma once

#include "policy/layer.h"

struct sbx_pack_reference {
	const char *text;     /* a name, or the path of a pack's file or folder */
	const char *folder;   /* what a relative path starts from */
	enum sbx_owner owner; /* SBX_OWNER_ROOT passes over the user's own packs */
	const char *project;  /* or NULL */
};

/* Fills an empty chain: the pack itself first, then what it extends. */
SBX_MUST_CHECK int sbx_pack_load(const struct sbx_pack_reference *reference,
                                 struct sbx_layers *chain, struct sbx_error *err);

const char *sbx_pack_name(const struct sbx_layers *chain);
/* That of its file; with ancestors, that of all their digests. The caller frees it. */
SBX_NEVER_NULL char *sbx_pack_digest(const struct sbx_layers *chain);

/* Adds the folder of every pack that has a name: ours, the admin's, then the user's. */
SBX_MUST_CHECK int sbx_pack_folders(struct sbx_strings *folders, struct sbx_error *err);
