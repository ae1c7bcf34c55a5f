#include "egress/certificate.h"

#include <openssl/err.h>

void sbx_error_set_tls(struct sbx_error *err, const char *action)
{
	const char *reason = ERR_reason_error_string(ERR_peek_error());

	sbx_error_set(err, "tls", "cannot %s: %s", action, reason ?: "the connection ended");
	ERR_clear_error();
}

static bool set_serial(X509 *certificate)
{
	uint64_t serial;

	return getentropy(&serial, sizeof(serial)) == 0 &&
	       ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial | 1);
}

/* It starts yesterday, in case the clock is set back. */
static bool set_validity(X509 *certificate, int days)
{
	return X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, NULL) &&
	       X509_time_adj_ex(X509_getm_notAfter(certificate), days, 0, NULL);
}

static bool set_names(X509 *certificate, const char *name, X509 *issuer)
{
	X509_NAME *subject = X509_get_subject_name(certificate);

	return X509_NAME_add_entry_by_NID(subject, NID_commonName, MBSTRING_UTF8,
	                                  (const unsigned char *)name, -1, -1, 0) &&
	       X509_set_issuer_name(certificate, X509_get_subject_name(issuer));
}

static bool add_extensions(X509 *certificate, X509 *issuer, const struct sbx_extension *extension)
{
	X509V3_CTX context = { 0 };
	bool added = true;

	X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
	for (; added && extension->value; extension++) {
		X509_EXTENSION *made =
			X509V3_EXT_nconf_nid(NULL, &context, extension->nid, extension->value);

		added = made && X509_add_ext(certificate, made, -1);
		X509_EXTENSION_free(made);
	}
	return added;
}

X509 *sbx_certificate_make(const struct sbx_certificate_request *request, struct sbx_error *err)
{
	/* Strict verifiers, such as Python's, insist on both. */
	static const struct sbx_extension identifiers[] = {
		{ NID_subject_key_identifier, "hash" },
		{ NID_authority_key_identifier, "keyid:always" },
		{ 0 },
	};
	X509 *certificate = X509_new(), *issuer = request->issuer ?: certificate;

	if (certificate && X509_set_version(certificate, X509_VERSION_3) &&
	    set_serial(certificate) && set_validity(certificate, request->days) &&
	    set_names(certificate, request->name, issuer) &&
	    X509_set_pubkey(certificate, request->key) &&
	    add_extensions(certificate, issuer, identifiers) &&
	    add_extensions(certificate, issuer, request->extensions) &&
	    X509_sign(certificate, request->issuer_key, EVP_sha256()))
		return certificate;
	sbx_error_set_tls(err, "make a certificate");
	X509_free(certificate);
	return NULL;
}
