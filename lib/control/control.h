/* The connection between a command and a sandbox's supervisor. No sandbox can reach it. */
#pragma once

#include "base/socket.h"
#include "json/shape.h"

#define SBX_CONTROL_SOCKET "control"

enum sbx_control_verb {
	SBX_CONTROL_JOIN,   /* begins a session; answered with JOINED */
	SBX_CONTROL_LEAVE,  /* ends it; answered with LEFT, or by stopping if it was the last */
	SBX_CONTROL_STOP,   /* the connection closes once the sandbox has stopped */
	SBX_CONTROL_JOINED, /* carries an sbx_session, and a channel to sbx-init */
	SBX_CONTROL_LEFT,
};

struct sbx_session {
	struct sbx_strings environment;
	struct sbx_strings masked;
	struct sbx_strings uncovered;
	struct sbx_strings notices;
	int64_t log_offset_bytes; /* where this session's events begin */
};
SBX_SHAPED(sbx_session)

struct sbx_control_message {
	enum sbx_control_verb verb;
	struct sbx_session session;
};
SBX_SHAPED(sbx_control_message)

/* Fails with "not_running". */
SBX_MUST_CHECK int sbx_control_connect(const char *sandbox, struct sbx_error *err);

/* Borrows `fds`, which may be NULL. It never blocks, however long the message is. */
SBX_MUST_CHECK int sbx_control_send(int connection, const struct sbx_control_message *message,
                                    const struct sbx_fds *fds, struct sbx_error *err);
/* Sends a message that is only a verb. */
SBX_MUST_CHECK int sbx_control_say(int connection, enum sbx_control_verb verb,
                                   struct sbx_error *err);
/* Returns 1, 0 once the other side has gone, or -1. */
SBX_MUST_CHECK int sbx_control_receive(int connection, struct sbx_control_message *message,
                                       struct sbx_fds *fds, struct sbx_error *err);

/* Returns 1 once a running sandbox has stopped, 0 if it was not running, or -1. */
SBX_MUST_CHECK int sbx_control_stop(const char *sandbox, struct sbx_error *err);
