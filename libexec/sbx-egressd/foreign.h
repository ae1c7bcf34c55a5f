/* Logins that are not the user's, with which a bound host would take uploads for a stranger. */
#pragma once

#include "request.h"

/* Fails with "foreign_token" unless every token in it is a placeholder bound to `to`. */
SBX_MUST_CHECK int foreign_check(const struct request *request, const struct sbx_destination *to,
                                 struct sbx_error *err);
/* A cookie may be a login too, but servers set harmless ones, so these are only left out. */
void foreign_drop_cookies(struct request *request);
