/* Landlock rulesets that refuse all that this kernel can refuse, apart from what is granted. */
#pragma once

#include "base/error.h"

enum sbx_landlock_grant {
	SBX_LANDLOCK_READ,
	SBX_LANDLOCK_RUN,   /* read and execute */
	SBX_LANDLOCK_WRITE, /* everything; a socket from outside only if it is granted by itself */
};

struct sbx_landlock {
	int ruleset; /* -1 where the kernel has no Landlock; granting then does nothing */
	uint64_t handled;
};

/* A kernel whose Landlock is older than `min_abi` counts as having none. */
SBX_MUST_CHECK int sbx_landlock_open(struct sbx_landlock *landlock, int min_abi,
                                     struct sbx_error *err);
/* `fd` is a file, or a folder with all that is below it. */
SBX_MUST_CHECK int sbx_landlock_grant(const struct sbx_landlock *landlock, int fd,
                                      enum sbx_landlock_grant grant, struct sbx_error *err);
/* Sets no_new_privs and confines this thread and its descendants for good. */
SBX_MUST_CHECK int sbx_landlock_enforce(int ruleset, struct sbx_error *err);
void sbx_landlock_release(struct sbx_landlock *landlock);
