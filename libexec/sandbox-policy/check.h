/* sandbox policy check. */
#pragma once

#include "commands.h"

/* Its strings are its own. */
struct finding {
	char *subject; /* the destination or the path, as it was understood */
	bool allowed;
	char *access; /* of a path: none, read or write */
	char *code;
	char *key, *rule, *origin;
	char *reason, *remedy;
};
SBX_SHAPED(finding)

/* What a run in `project` could do to the host's `path`, which is absolute. */
SBX_MUST_CHECK int check_path(const struct sbx_policy *policy, const char *project,
                              const char *path, bool for_writing, struct finding *finding,
                              struct sbx_error *err);
