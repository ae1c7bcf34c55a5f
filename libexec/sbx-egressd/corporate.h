/* The proxy that this machine itself must go through, as its environment names it. */
#pragma once

#include "host/host.h"

/* Its URL, which may hold a password; NULL to go straight. */
const char *corporate_proxy(const struct sbx_destination *to, bool plain_http);
