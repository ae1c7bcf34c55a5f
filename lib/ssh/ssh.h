/* sbx-ssh, which lets a sandbox use the keys in the user's SSH agent without holding them. */
#pragma once

#include "runtime/mount.h"
#include "stage/stage.h"

/* Inside, git's system configuration includes this file if it is there. */
#define SBX_SSH_SIGNING_CONFIG "/run/sandbox/git/signing"

struct sbx_ssh_request {
	char *project;
};
SBX_SHAPED(sbx_ssh_request)

struct sbx_ssh_setup {
	struct sbx_strings remotes; /* each "name:port" */
	struct sbx_mounts mounts;   /* aliases, host keys, and how git signs */
	struct sbx_strings notices;
};
SBX_SHAPED(sbx_ssh_setup)

extern const struct sbx_call sbx_ssh_prepare; /* sbx_ssh_request -> sbx_ssh_setup */
/* Descriptor 3 is a connection from the sandbox, and 4 one to the agent. It ends with either. */
extern const struct sbx_call sbx_ssh_relay;
