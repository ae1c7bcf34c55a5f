/* What a daemon on the host does before it reads a byte from a sandbox. */
#pragma once

#include "base/error.h"
#include "base/list.h"

struct sbx_daemon_rights {
	struct sbx_strings read; /* files and folders; missing ones are skipped */
	bool network;            /* new sockets, of the internet families only */
	bool watches;            /* inotify; and root may still look into any owner's folders */
};

/* Gives up the rest for good: other files, exec, signals to others, privilege. Call it before any
 * thread starts. */
SBX_MUST_CHECK int sbx_confine_daemon(const struct sbx_daemon_rights *rights,
                                      struct sbx_error *err);
