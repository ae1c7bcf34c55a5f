/* Messages of the SSH agent protocol. Nothing here does I/O. */
#pragma once

#include "base/base.h"

#define MESSAGE_LENGTH_BYTES 4
/* As in OpenSSH's agent. */
#define MESSAGE_MAX_BYTES (256 * SBX_KIB)

/* The size of the message at `bytes`, with its length; 0 until that is there, -1 if it is invalid.
 */
ssize_t message_size(const void *bytes, size_t length);

/* True if the whole message is a well-formed request to list the keys or to sign, and no more. */
bool message_may_pass(const void *bytes, size_t size);
