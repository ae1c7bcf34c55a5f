#include "ssh/ssh.h"

SBX_SHAPE(sbx_ssh_request, SBX_BYTES(sbx_ssh_request, project, .required = true));

SBX_SHAPE(sbx_ssh_setup, SBX_TEXT_LIST(sbx_ssh_setup, remotes),
          SBX_STRUCT_LIST(sbx_ssh_setup, mounts, sbx_mount),
          SBX_BYTES_LIST(sbx_ssh_setup, notices));

const struct sbx_call sbx_ssh_prepare = { "ssh", "prepare", &sbx_ssh_request_shape,
	                                  &sbx_ssh_setup_shape };
const struct sbx_call sbx_ssh_relay = { "ssh", "relay" };
