/* What a request to an allowed host must pass before any of it leaves. */
#pragma once

#include "request.h"
#include "settings.h"

/* Judges its head, and counts it as sent. */
SBX_MUST_CHECK int guard_request(const struct settings *settings, struct connection *connection,
                                 struct request *request, struct sbx_error *err);

/* Fails with "uninspectable" if `to` has request rules, which bytes in a tunnel would escape. */
SBX_MUST_CHECK int guard_tunnel(const struct sbx_destination *to, struct sbx_error *err);
