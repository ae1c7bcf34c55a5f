#include "login/login.h"

#include "base/places.h"

#define FOLDER "logins"

// clang-format off
SBX_SHAPE(sbx_tokens,
	SBX_TEXT(sbx_tokens, access, .required = true),
	SBX_TEXT(sbx_tokens, refresh),
	SBX_INT(sbx_tokens, issued_ms),
	SBX_INT(sbx_tokens, expires_ms));

SBX_SHAPE(sbx_login_file,
	SBX_TEXT(sbx_login_file, path, .required = true),
	SBX_BYTES(sbx_login_file, text, .required = true));

SBX_SHAPE(sbx_login,
	SBX_STRUCT(sbx_login, tokens, sbx_tokens, .required = true),
	SBX_BYTES(sbx_login, client_id),
	SBX_BYTES(sbx_login, user_agent),
	SBX_TEXT(sbx_login, placeholder, .required = true),
	SBX_TEXT(sbx_login, reply, .required = true),
	SBX_STRUCT_LIST(sbx_login, files, sbx_login_file));
// clang-format on

const struct sbx_stored sbx_stored_login = { &sbx_login_shape, 1 };

char *sbx_login_path(const char *harness)
{
	SBX_AUTO_FREE char *name = sbx_format(FOLDER "/%s.json", harness);

	return sbx_place(SBX_PLACE_STATE, name);
}

int sbx_logins_lock(struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_place(SBX_PLACE_STATE, FOLDER);

	if (sbx_folder_make(folder, err) < 0)
		return -1;
	return sbx_lock(AT_FDCWD, folder, SBX_LOCK_WAIT, err);
}
