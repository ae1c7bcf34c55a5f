/* Making certificates, for sbx-ca and sbx-egressd. Using this links OpenSSL. */
#pragma once

#include "base/error.h"

#include <openssl/x509v3.h>

/* Like sbx_fail_errno(), with OpenSSL's reason. */
#define sbx_fail_tls(err, action) (sbx_error_set_tls(err, action), sbx_failure())
void sbx_error_set_tls(struct sbx_error *err, const char *action);

struct sbx_extension {
	int nid;
	const char *value; /* as in x509v3_config(5) */
};

struct sbx_certificate_request {
	const char *name; /* for people; at most 64 bytes */
	int days;
	EVP_PKEY *key;
	X509 *issuer; /* NULL if it signs itself */
	EVP_PKEY *issuer_key;
	const struct sbx_extension *extensions; /* ends with an empty one */
};

/* The caller frees the result with X509_free(). */
SBX_MUST_CHECK X509 *sbx_certificate_make(const struct sbx_certificate_request *request,
                                          struct sbx_error *err);
