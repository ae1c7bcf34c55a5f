/* Hosts that have request rules and no credential. Each gets a certificate when it is first met. */
#pragma once

#include "stream.h"
#include "tls.h"

/* A TLS server for `to`, or NULL. The caller frees it with SSL_CTX_free(). */
SBX_MUST_CHECK SSL_CTX *ruled_server(const struct sbx_ca *ca, const struct sbx_destination *to,
                                     struct sbx_error *err);

/* If `to` has rules, fails with "uninspectable" unless the client soon speaks TLS or HTTP. */
SBX_MUST_CHECK int ruled_await_greeting(struct stream *client, const struct sbx_destination *to,
                                        struct sbx_error *err);
