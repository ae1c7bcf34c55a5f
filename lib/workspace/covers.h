/* What a walk of a shared folder leads to. A start mounts these, and `policy check` reads them. */
#pragma once

#include "runtime/mount.h"
#include "workspace/snapshot.h"

struct sbx_cover {
	char *path;               /* relative to the folder */
	enum sbx_mount_kind kind; /* HIDE, READ_ONLY or LAYER */
	const char *being;        /* what the path is, as in "it is ..." */
};

struct sbx_covers {
	SBX_LIST(struct sbx_cover);
};
void sbx_covers_release(struct sbx_covers *covers);

/*
 * Adds what keeps `folder` from being a way out. A context folder is shown without its secrets and
 * its repositories' settings too; those of a project are for sbx-gitdir to cover.
 */
void sbx_covers_add(struct sbx_covers *covers, const char *folder,
                    const struct sbx_hazards *hazards, bool is_context);
