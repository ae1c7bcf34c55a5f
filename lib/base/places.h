/* Where our files are. The result is absolute and need not exist; the caller frees it. */
#pragma once

#include "base/base.h"

enum sbx_place {
	SBX_PLACE_HOME,    /* the user's home on the host */
	SBX_PLACE_CONFIG,  /* $XDG_CONFIG_HOME/sandbox */
	SBX_PLACE_STATE,   /* $XDG_STATE_HOME/sandbox */
	SBX_PLACE_ADMIN,   /* /etc/sandbox */
	SBX_PLACE_PREFIX,  /* where this program is installed, or the build folder */
	SBX_PLACE_LIBEXEC, /* our commands and stages */
	SBX_PLACE_PACKS,   /* the data that we ship */
};

/* `name` is a path below the place, or "" for the place itself. */
SBX_NEVER_NULL char *sbx_place(enum sbx_place place, const char *name);

/* `path` for people to read, with the home folder as "~". */
SBX_NEVER_NULL char *sbx_place_shorten(const char *path);
