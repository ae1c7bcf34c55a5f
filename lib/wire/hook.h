/*
 * Between sbx-hook and sbx-hookd. The hook sends "KIND VARIANT\n" and the agent's payload, and
 * shuts its half of the stream. The daemon sends a pulse each second that it needs, and then a
 * reply. sbx-hook is static, so nothing here may need a library.
 */
#pragma once

#include "base/buffer.h"

/* Inside the sandbox. */
#define SBX_HOOK_FOLDER "/run/sandbox"
#define SBX_HOOK_PROGRAM SBX_HOOK_FOLDER "/hook"
#define SBX_HOOK_SOCKET SBX_HOOK_FOLDER "/hook.socket"
/* The milliseconds that a hook may take, a newline, and the reply for when there is no verdict. */
#define SBX_HOOK_TERMS SBX_HOOK_FOLDER "/hook.terms"

#define SBX_HOOK_PULSE "."
#define SBX_HOOK_PULSE_MS 1000
/* A daemon that has been quiet for so long has stalled. */
#define SBX_HOOK_STALL_MS 10000
#define SBX_HOOK_PAYLOAD_MAX_BYTES (64 * SBX_MIB)
#define SBX_HOOK_REPLY_MAX_BYTES (64 * SBX_KIB)

/* What the hook process leaves the agent with. */
struct sbx_hook_reply {
	char *out, *err;
	int64_t status;
};

void sbx_hook_reply_pack(const struct sbx_hook_reply *reply, struct sbx_buffer *packed);
/* False unless `text` is exactly one reply. It is then cut up, and *reply points into it. */
SBX_MUST_CHECK bool sbx_hook_reply_unpack(char *text, struct sbx_hook_reply *reply);
