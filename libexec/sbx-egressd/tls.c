#include "tls.h"

#include "egress/certificate.h"

#include <openssl/err.h>
#include <pthread.h>

/* The longest that every verifier accepts. */
#define VALID_DAYS 397

static FILE *trust_file;
static X509_STORE *trust;

void tls_open_trust(void)
{
	SBX_AUTO_FREE char *path = sbx_host_trust_file();

	trust_file = path ? fopen(path, "re") : NULL;
}

/* This takes tens of milliseconds, which libcurl would spend again on every connection. */
static void read_trust(void)
{
	STACK_OF(X509_INFO) *all =
		trust_file ? PEM_X509_INFO_read(trust_file, NULL, NULL, NULL) : NULL;

	for (int i = 0; i < sk_X509_INFO_num(all); i++) {
		/* An entry may hold only a key or a revocation list. */
		X509 *certificate = sk_X509_INFO_value(all, i)->x509;

		if (certificate && (trust || (trust = X509_STORE_new())))
			X509_STORE_add_cert(trust, certificate);
	}
	sk_X509_INFO_pop_free(all, X509_INFO_free);
	ERR_clear_error();
}

static CURLcode set_up_client(SBX_UNUSED CURL *curl, void *context, SBX_UNUSED void *data)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_trust);
	/* As libcurl does: a company may hand out its intermediate and not its root. */
	X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
	/* Many servers just hang up. Most clients accept that, but new libcurl does not. */
	SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
	return trust && SSL_CTX_set1_verify_cert_store(context, trust) ? CURLE_OK
	                                                               : CURLE_SSL_CACERT_BADFILE;
}

void tls_use_trust(CURL *curl)
{
	curl_easy_setopt(curl, CURLOPT_CAINFO, NULL);
	curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
	curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, NULL);
	curl_easy_setopt(curl, CURLOPT_PROXY_CAPATH, NULL);
	curl_easy_setopt(curl, CURLOPT_SSL_CTX_FUNCTION, set_up_client);
}

struct identity {
	X509 *certificate;
	EVP_PKEY *key;
};

static void identity_release(struct identity *identity)
{
	X509_free(identity->certificate);
	EVP_PKEY_free(identity->key);
}

static int read_authority(const struct sbx_ca *ca, struct identity *authority,
                          struct sbx_error *err)
{
	BIO *certificate = BIO_new_mem_buf(ca->certificate ?: "", -1);
	BIO *key = BIO_new_mem_buf(ca->key ?: "", -1);

	authority->certificate = PEM_read_bio_X509(certificate, NULL, NULL, NULL);
	authority->key = PEM_read_bio_PrivateKey(key, NULL, NULL, NULL);
	BIO_free(certificate);
	BIO_free(key);
	return authority->certificate && authority->key
	               ? 0
	               : sbx_fail_tls(err, "read the sandbox's certificate authority");
}

static char *certified_name(const struct sbx_destination *host)
{
	return sbx_format("%s:%s", host->is_address ? "IP" : "DNS", host->host);
}

static char *list_hosts(const struct secrets *secrets)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	SBX_EACH(binding, &secrets->bindings)
		*SBX_PUSH(&names) = certified_name(&binding->destination);
	sbx_strings_sort_unique(&names);
	return sbx_strings_join(&names, ",");
}

static int make_identity(const struct identity *authority, const char *hosts,
                         struct identity *server, struct sbx_error *err)
{
	const struct sbx_extension extensions[] = {
		{ NID_basic_constraints, "critical,CA:FALSE" },
		{ NID_key_usage, "critical,digitalSignature" },
		{ NID_ext_key_usage, "serverAuth" },
		{ NID_subject_alt_name, hosts },
		{ 0 },
	};

	server->key = EVP_EC_gen("P-256");
	if (!server->key)
		return sbx_fail_tls(err, "make a key");
	server->certificate = sbx_certificate_make(
		&(struct sbx_certificate_request){ "sandbox egress", VALID_DAYS, server->key,
	                                           authority->certificate, authority->key,
	                                           extensions },
		err);
	return server->certificate ? 0 : -1;
}

static int choose_protocol(SBX_UNUSED SSL *tls, const unsigned char **chosen, unsigned char *length,
                           const unsigned char *offered, unsigned offered_length,
                           SBX_UNUSED void *data)
{
	static const unsigned char spoken[] = "\x08http/1.1\x08http/1.0";
	int result = SSL_select_next_proto((unsigned char **)chosen, length, spoken,
	                                   sizeof(spoken) - 1, offered, offered_length);

	return result == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_ALERT_FATAL;
}

static SSL_CTX *make_context(const struct identity *server, struct sbx_error *err)
{
	SSL_CTX *context = SSL_CTX_new(TLS_server_method());

	if (!context || !SSL_CTX_use_certificate(context, server->certificate) ||
	    !SSL_CTX_use_PrivateKey(context, server->key)) {
		sbx_error_set_tls(err, "set up a TLS server");
		SSL_CTX_free(context);
		return NULL;
	}
	SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
	SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
	SSL_CTX_set_num_tickets(context, 0);
	SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
	SSL_CTX_set_mode(context, SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
	SSL_CTX_set_alpn_select_cb(context, choose_protocol, NULL);
	return context;
}

static SSL_CTX *make_server(const struct sbx_ca *ca, const char *hosts, struct sbx_error *err)
{
	SBX_AUTO(identity) authority = { 0 };
	SBX_AUTO(identity) server = { 0 };

	if (read_authority(ca, &authority, err) < 0 ||
	    make_identity(&authority, hosts, &server, err) < 0)
		return NULL;
	return make_context(&server, err);
}

SSL_CTX *tls_make_server(const struct sbx_ca *ca, const struct secrets *secrets,
                         struct sbx_error *err)
{
	SBX_AUTO_FREE char *hosts = list_hosts(secrets);

	return make_server(ca, hosts, err);
}

SSL_CTX *tls_make_server_for(const struct sbx_ca *ca, const struct sbx_destination *host,
                             struct sbx_error *err)
{
	SBX_AUTO_FREE char *name = certified_name(host);

	return make_server(ca, name, err);
}
