#pragma once

#include "ssh/ssh.h"
#include "workspace/git.h"

/* relay.c */
SBX_MUST_CHECK int relay(const void *request, void *reply, struct sbx_error *err);

/* remotes.c: the hosts of the project's SSH remotes, and what ssh must know to reach them. */
SBX_MUST_CHECK int share_remotes(const struct sbx_git *git, struct sbx_ssh_setup *setup,
                                 struct sbx_error *err);

/* signing.c */
void share_signing(const struct sbx_git *git, struct sbx_ssh_setup *setup);
/* "TYPE BASE64" of the key in `path`, or in `path`.pub; or NULL. The caller frees it. */
SBX_MUST_CHECK char *public_key_of(const char *path);
