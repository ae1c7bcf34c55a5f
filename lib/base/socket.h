/* Unix sockets that keep message boundaries and carry descriptors. These calls set errno. */
#pragma once

#include "base/base.h"

#define SBX_SOCKET_MAX_FDS 8

struct sbx_fds {
	int items[SBX_SOCKET_MAX_FDS];
	size_t count;
};

/* Closes those that were not taken with sbx_take_fd(). */
void sbx_fds_release(struct sbx_fds *fds);

SBX_MUST_CHECK int sbx_socket_pair(int ends[2]);
/* The socket is `name` in the open folder `at`, so the length of its path does not matter. */
SBX_MUST_CHECK int sbx_socket_listen(int at, const char *name);
SBX_MUST_CHECK int sbx_socket_connect(int at, const char *name);

/* The same for the plain streams of other programs. Neither socket ever blocks. */
SBX_MUST_CHECK int sbx_stream_listen(int at, const char *name);
SBX_MUST_CHECK int sbx_stream_connect(const char *path);

/* Sends one message, which must not be empty. Borrows `fds`, which may be NULL. */
SBX_MUST_CHECK int sbx_socket_send(int socket, const void *bytes, size_t length,
                                   const struct sbx_fds *fds);
/*
 * Returns the length of one message, or 0 once the peer has gone. A message that does not fit,
 * or that carries descriptors when `fds` is NULL, fails with EMSGSIZE.
 */
SBX_MUST_CHECK ssize_t sbx_socket_receive(int socket, void *bytes, size_t capacity,
                                          struct sbx_fds *fds);
