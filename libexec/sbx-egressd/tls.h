/* Whom we trust upstream, and who we are to the sandbox. */
#pragma once

#include "secrets.h"

#include <curl/curl.h>
#include <openssl/ssl.h>

/* Opens the host's trust file while that is still allowed. Reading it can wait. */
void tls_open_trust(void);
/* Makes libcurl verify servers against that file alone. */
void tls_use_trust(CURL *curl);

/* A server for all the hosts that have a credential. The caller frees it. */
SBX_MUST_CHECK SSL_CTX *tls_make_server(const struct sbx_ca *ca, const struct secrets *secrets,
                                        struct sbx_error *err);
/* The same for one host. */
SBX_MUST_CHECK SSL_CTX *tls_make_server_for(const struct sbx_ca *ca,
                                            const struct sbx_destination *host,
                                            struct sbx_error *err);
