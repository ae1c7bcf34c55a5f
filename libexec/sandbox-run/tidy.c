/* Automatic pruning. There is no daemon, so a command that has done its own work sees to it. */
#include "session.h"

#include "base/places.h"
#include "cli/output.h"
#include "cli/sibling.h"

#include <time.h>

#define INTERVAL_SECONDS 3600

void prune_if_due(const struct session *session)
{
	const struct sbx_policy *policy = &session->launch.order.policy;

	if (!policy->prune.idle && !policy->prune.max_age)
		return;

	SBX_AUTO_FREE char *stamp = sbx_place(SBX_PLACE_STATE, "pruned");
	struct sbx_error err;
	struct stat status;

	if (stat(stamp, &status) == 0 && llabs(time(NULL) - status.st_mtime) < INTERVAL_SECONDS)
		return;
	if (sbx_file_replace(AT_FDCWD, stamp, "", 0, 0600, SBX_ATOMIC_ONLY, &err) < 0 ||
	    sbx_run_sibling("prune", "--auto", NULL, &err) < 0)
		sbx_warn("%s", err.message);
}
