/* A connection of which we read nothing but the name in a TLS hello. */
#pragma once

#include "connection.h"

/* Carries an admitted one to its end. It fails only before the client has been told anything. */
SBX_MUST_CHECK int tunnel_serve(struct connection *connection, struct sbx_error *err);

/* Answers the CONNECT, if there was one. */
SBX_MUST_CHECK int tunnel_confirm(struct connection *connection);
