/* Who could have written a policy file. */
#pragma once

#include "base/buffer.h"

#define SBX_ADMIN_FILE "admin.yaml"
#define SBX_COMPANY_FOLDER "config.d"
#define SBX_CONFIG_FILE "config.yaml"
#define SBX_PROJECT_FILE ".sandbox.yaml"

enum sbx_owner {
	SBX_OWNER_ROOT, /* only root can change it, or any folder above it */
	SBX_OWNER_USER, /* only the user and root can change it, or its folder */
	SBX_OWNER_ANY,
};

SBX_MUST_CHECK int sbx_owner_check(const char *path, enum sbx_owner owner, struct sbx_error *err);

/* Returns 1, 0 if there is nothing at `path`, not even a broken link, or -1. */
SBX_MUST_CHECK int sbx_owned_file_read(const char *path, enum sbx_owner owner,
                                       struct sbx_buffer *text, struct sbx_error *err);
