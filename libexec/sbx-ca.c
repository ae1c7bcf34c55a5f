/*
 * sbx-ca - make the certificate authority of one sandbox
 * Input:  an sbx_ca_request.  Output: an sbx_ca.
 * Trust:  the request is the user's. The key leaves on stdout alone.
 */

/*
 * An agent waits for this. OpenSSL 3 takes milliseconds to set up the encoders of its new keys,
 * and needs none for an EC_KEY.
 */
#define OPENSSL_API_COMPAT 10101

#include "egress/certificate.h"
#include "egress/egress.h"
#include "host/host.h"

#include <openssl/pem.h>

#define VALID_DAYS 3650
#define ONE_IPV4 "255.255.255.255"
#define ONE_IPV6 "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff"

/* A kind of name that no constraint mentions is unlimited, so both kinds always get one. */
static int constrain(const struct sbx_strings *hosts, struct sbx_buffer *out, struct sbx_error *err)
{
	bool has_name = false, has_address = false;

	sbx_buffer_add_text(out, "critical");
	SBX_EACH(host, hosts) {
		struct sbx_destination to;

		if (sbx_destination_parse(*host, strlen(*host), 443, &to, err) < 0)
			return -1;
		if (to.is_address)
			sbx_buffer_addf(out, ",permitted;IP:%s/%s", to.host,
			                IN6_IS_ADDR_V4MAPPED(&to.address) ? ONE_IPV4 : ONE_IPV6);
		else
			sbx_buffer_addf(out, ",permitted;DNS:%s", to.host);
		has_address |= to.is_address;
		has_name |= !to.is_address;
	}
	if (!has_name)
		sbx_buffer_add_text(out, ",permitted;DNS:invalid");
	if (!has_address)
		sbx_buffer_add_text(out, ",excluded;IP:0.0.0.0/0.0.0.0,excluded;IP:::/::");
	return 0;
}

static EVP_PKEY *make_key(void)
{
	EC_KEY *pair = EC_KEY_new_by_curve_name(NID_X9_62_prime256v1);
	EVP_PKEY *key = EVP_PKEY_new();

	if (pair && key && EC_KEY_generate_key(pair) && EVP_PKEY_assign_EC_KEY(key, pair))
		return key;
	EC_KEY_free(pair);
	EVP_PKEY_free(key);
	return NULL;
}

static char *take_text(BIO *memory)
{
	char *data;
	long length = BIO_get_mem_data(memory, &data);
	char *text = sbx_strndup(data, length);

	(void)BIO_reset(memory);
	return text;
}

static int print(X509 *certificate, EVP_PKEY *key, struct sbx_ca *ca, struct sbx_error *err)
{
	BIO *memory = BIO_new(BIO_s_mem());

	if (memory && PEM_write_bio_X509(memory, certificate))
		ca->certificate = take_text(memory);
	if (memory && PEM_write_bio_ECPrivateKey(memory, EVP_PKEY_get0_EC_KEY(key), NULL, NULL, 0,
	                                         NULL, NULL))
		ca->key = take_text(memory);
	BIO_free(memory);
	return ca->certificate && ca->key ? 0 : sbx_fail_tls(err, "print the authority");
}

static int issue(const void *input, void *reply, struct sbx_error *err)
{
	const struct sbx_ca_request *request = input;
	SBX_AUTO(sbx_buffer) constraints = { 0 };

	if (constrain(&request->hosts, &constraints, err) < 0)
		return -1;

	SBX_AUTO_FREE char *name = sbx_format("sandbox %.50s CA", request->sandbox);
	const struct sbx_extension extensions[] = {
		{ NID_basic_constraints, "critical,CA:TRUE,pathlen:0" },
		{ NID_key_usage, "critical,keyCertSign,cRLSign" },
		{ NID_name_constraints, constraints.data },
		{ 0 },
	};
	EVP_PKEY *key = make_key();

	if (!key)
		return sbx_fail_tls(err, "make a key");

	X509 *certificate = sbx_certificate_make(
		&(struct sbx_certificate_request){ name, VALID_DAYS, key, NULL, key, extensions },
		err);
	int result = certificate ? print(certificate, key, reply, err) : -1;

	X509_free(certificate);
	EVP_PKEY_free(key);
	return result;
}

int main(int argc, char **argv)
{
	static const struct sbx_verb verbs[] = { { &sbx_ca_issue, issue }, { 0 } };

	OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT | OPENSSL_INIT_NO_LOAD_CONFIG |
	                            OPENSSL_INIT_NO_ADD_ALL_CIPHERS |
	                            OPENSSL_INIT_NO_ADD_ALL_DIGESTS,
	                    NULL);
	return sbx_stage_main(argc, argv, verbs);
}
