#include "login/grant.h"

static const char *const kinds[] = { "none", "login", "new_login", "key_file", NULL };
static const char *const verbs[] = { "current", "renew", "exchange", NULL };

// clang-format off
SBX_SHAPE(sbx_issuer,
	SBX_TEXT(sbx_issuer, token_url),
	SBX_TEXT(sbx_issuer, scope),
	SBX_BOOL(sbx_issuer, takes_json),
	SBX_TEXT_LIST(sbx_issuer, forbidden));

SBX_SHAPE(sbx_grant,
	SBX_ENUM(sbx_grant, kind, kinds),
	SBX_TEXT(sbx_grant, credential),
	SBX_BYTES(sbx_grant, file),
	SBX_STRUCT(sbx_grant, issuer, sbx_issuer),
	SBX_TEXT(sbx_grant, remedy));

SBX_SHAPE(sbx_token_request,
	SBX_ENUM(sbx_token_request, verb, verbs),
	SBX_BYTES(sbx_token_request, body),
	SBX_BYTES(sbx_token_request, content_type),
	SBX_BYTES(sbx_token_request, user_agent),
	SBX_BYTES(sbx_token_request, client_id));

SBX_SHAPE(sbx_token,
	SBX_TEXT(sbx_token, value, .required = true),
	SBX_TEXT(sbx_token, placeholder),
	SBX_TEXT(sbx_token, reply));
// clang-format on

const struct sbx_call sbx_token_serve = { "tokend" };
