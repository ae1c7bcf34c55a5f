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
#include "egress/requests.h"

#include <arpa/inet.h>
#include <openssl/pem.h>

#define VALID_DAYS 3650

static void permit_range(const struct sbx_host_pattern *range, struct sbx_buffer *out)
{
	bool is_ipv4 = IN6_IS_ADDR_V4MAPPED(&range->base.address);
	char text[INET6_ADDRSTRLEN];
	struct in6_addr mask;

	memset(&mask, UINT8_MAX, sizeof(mask));
	mask = sbx_address_prefix(&mask, range->prefix_bits);
	inet_ntop(is_ipv4 ? AF_INET : AF_INET6, &mask.s6_addr32[is_ipv4 ? 3 : 0], text,
	          sizeof(text));
	sbx_buffer_addf(out, ",permitted;IP:%s/%s", range->base.host, text);
}

/* A kind of name that no constraint mentions is unlimited, so both kinds always get one. */
static int constrain(const struct sbx_strings *hosts, struct sbx_buffer *out, struct sbx_error *err)
{
	bool has_name = false, has_address = false;

	sbx_buffer_add_text(out, "critical");
	SBX_EACH(host, hosts) {
		struct sbx_host_pattern pattern;

		if (sbx_host_pattern_parse(*host, &pattern, err) < 0)
			return -1;
		if (pattern.base.is_address)
			permit_range(&pattern, out);
		else
			sbx_buffer_addf(out, ",permitted;DNS:%s", pattern.base.host);
		has_address |= pattern.base.is_address;
		has_name |= !pattern.base.is_address;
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
	bool is_limited = !sbx_strings_has(&request->hosts, SBX_ANY);

	if (is_limited && constrain(&request->hosts, &constraints, err) < 0)
		return -1;
	sbx_strings_add_all(&((struct sbx_ca *)reply)->hosts, &request->hosts);

	SBX_AUTO_FREE char *name = sbx_format("sandbox %.50s CA", request->sandbox);
	const struct sbx_extension extensions[] = {
		{ NID_basic_constraints, "critical,CA:TRUE,pathlen:0" },
		{ NID_key_usage, "critical,keyCertSign,cRLSign" },
		{ NID_name_constraints, constraints.data } /* with no value, the list ends here */,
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
