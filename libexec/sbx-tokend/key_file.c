#include "key_file.h"

#include "jwt.h"

#include <time.h>

#define FILE_MAX_BYTES SBX_MIB
#define ASSERTION_SECONDS 3600

static int renew_user(const struct sbx_issuer *issuer, jv file, struct sbx_tokens *tokens,
                      struct sbx_error *err)
{
	SBX_AUTO_FREE char *id = sbx_json_text(file, "client_id");
	SBX_AUTO_FREE char *secret = sbx_json_text(file, "client_secret");
	SBX_AUTO_FREE char *refresh = sbx_json_text(file, "refresh_token");
	const struct parameter parameters[] = {
		{ "grant_type", "refresh_token" },
		{ "refresh_token", refresh },
		{ "client_id", id },
		{ "client_secret", secret },
		{ 0 },
	};

	return issuer_ask(issuer, parameters, NULL, tokens, err);
}

/* RFC 7523 */
static int renew_service(const struct sbx_issuer *issuer, jv file, struct sbx_tokens *tokens,
                         struct sbx_error *err)
{
	SBX_AUTO_FREE char *account = sbx_json_text(file, "client_email");
	SBX_AUTO_FREE char *key = sbx_json_text(file, "private_key");
	SBX_AUTO_JSON jv claims = jv_object();
	double now = (double)time(NULL);

	sbx_json_set(&claims, "iss", jv_string(account ?: ""));
	sbx_json_set(&claims, "scope", jv_string(issuer->scope ?: ""));
	sbx_json_set(&claims, "aud", jv_string(issuer->token_url));
	sbx_json_set(&claims, "iat", jv_number(now));
	sbx_json_set(&claims, "exp", jv_number(now + ASSERTION_SECONDS));

	SBX_AUTO_FREE char *assertion = jwt_sign(claims, key ?: "", err);
	const struct parameter parameters[] = {
		{ "grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer" },
		{ "assertion", assertion },
		{ 0 },
	};

	return assertion ? issuer_ask(issuer, parameters, NULL, tokens, err) : -1;
}

/* The file may name an issuer too. Its secrets go only to the one that the user's pack names. */
int key_file_renew(const struct sbx_grant *grant, struct sbx_tokens *tokens, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) text = { 0 };
	SBX_AUTO_JSON jv file = jv_invalid();

	if (sbx_file_read(AT_FDCWD, grant->file, FILE_MAX_BYTES, &text, err) < 0)
		return -1;
	if (sbx_json_parse(text.data, text.length, &file, err) < 0)
		return sbx_prefix(err, "%s", grant->file);

	SBX_AUTO_FREE char *type = sbx_json_text(file, "type");

	if (sbx_equal(type, "authorized_user"))
		return renew_user(&grant->issuer, file, tokens, err);
	if (sbx_equal(type, "service_account"))
		return renew_service(&grant->issuer, file, tokens, err);
	return sbx_fail(err, "logged_out", "%s must be of type authorized_user or service_account",
	                grant->file);
}
