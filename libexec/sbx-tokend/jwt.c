#include "jwt.h"

#include "base/base64.h"
#include "egress/certificate.h"

#include <openssl/pem.h>

#define RS256_HEADER "{\"alg\":\"RS256\",\"typ\":\"JWT\"}"
#define SIGNATURE_MAX_BYTES 1024

jv jwt_claims(const char *token)
{
	const char *first = strchr(token, '.'), *last = strrchr(token, '.');
	SBX_AUTO(sbx_buffer) text = { 0 };
	SBX_AUTO_JSON jv claims = jv_invalid();
	struct sbx_error ignored;

	if (!first || strchr(first + 1, '.') != last ||
	    !sbx_base64_decode(&text, SBX_BASE64_URL, first + 1, last - first - 1) ||
	    sbx_json_parse(text.data, text.length, &claims, &ignored) < 0 ||
	    jv_get_kind(claims) != JV_KIND_OBJECT)
		return jv_invalid();
	return jv_copy(claims);
}

void jwt_add_claims(struct sbx_buffer *token, jv claims)
{
	SBX_AUTO(sbx_buffer) text = { 0 };

	sbx_json_print(&text, claims, SBX_JSON_COMPACT);
	sbx_buffer_add_text(token, ".");
	sbx_base64url_encode(token, text.data, text.length - 1);
}

static bool add_signature(struct sbx_buffer *token, const char *private_key)
{
	BIO *pem = BIO_new_mem_buf(private_key, -1);
	EVP_PKEY *key = PEM_read_bio_PrivateKey(pem, NULL, NULL, "");
	EVP_MD_CTX *context = EVP_MD_CTX_new();
	unsigned char signature[SIGNATURE_MAX_BYTES];
	size_t length = sizeof(signature);
	bool done = key && EVP_DigestSignInit(context, NULL, EVP_sha256(), NULL, key) == 1 &&
	            EVP_DigestSign(context, signature, &length, (unsigned char *)token->data,
	                           token->length) == 1;

	sbx_buffer_add_text(token, ".");
	sbx_base64url_encode(token, signature, done ? length : 0);
	EVP_MD_CTX_free(context);
	EVP_PKEY_free(key);
	BIO_free(pem);
	return done;
}

char *jwt_sign(jv claims, const char *private_key, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) token = { 0 };

	sbx_base64url_encode(&token, RS256_HEADER, strlen(RS256_HEADER));
	jwt_add_claims(&token, claims);
	if (add_signature(&token, private_key))
		return sbx_buffer_take(&token);
	sbx_error_set_tls(err, "sign with the private key");
	return NULL;
}
