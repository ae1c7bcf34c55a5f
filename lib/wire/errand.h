/*
 * Between a stand-in and sbx-errand, in packets. The first has the working folder and then the
 * argument vector, each with its NUL. Any later one from the stand-in is a signal, in one byte.
 */
#pragma once

#include "base/list.h"

#define SBX_ERRAND_FOLDER "/run/sandbox"
#define SBX_ERRAND_SOCKET "errands"
#define SBX_STAND_INS SBX_ERRAND_FOLDER "/bin"
/* The entries of host_commands, one a line. */
#define SBX_HOST_COMMANDS SBX_ERRAND_FOLDER "/host-commands"
#define SBX_LINK_OPENER "xdg-open"

#define SBX_ERRAND_PACKET_BYTES (32 * SBX_KIB)
/* As a shell has them. */
#define SBX_ERRAND_REFUSED 126
#define SBX_ERRAND_NOT_FOUND 127

/* The first byte of a packet to the stand-in. */
enum sbx_errand_reply {
	SBX_REPLY_STATUS, /* one byte follows, and no other packet */
	SBX_REPLY_OUT = STDOUT_FILENO,
	SBX_REPLY_ERRORS = STDERR_FILENO,
};

/* True if one of `patterns`, which are entries of host_commands, matches the argument vector. */
bool sbx_host_command_matches(const struct sbx_strings *patterns, char *const *argv);
