/*
 * The name service. It asks no resolver: each name gets a made-up address, which tells us the name
 * when a connection to it arrives. `table` is a file that keeps the pairs. For one thread only.
 */
#pragma once

#include "host/host.h"

/* Replies to one query on the UDP socket, if there is one. */
void names_serve(int socket, int table);

/* Where a connection was going before it was redirected to us. */
SBX_MUST_CHECK int names_find_destination(int client, int table,
                                          struct sbx_destination *destination,
                                          struct sbx_error *err);
