/* The verb `take`, and the snapshots that the other verbs take on their way. */
#include "scan.h"
#include "verbs.h"

#include "base/path.h"

/* A walk would hand out the store's own files, or without end copy what it has just written. */
static int check_places(const char *project, const char *store, struct sbx_error *err)
{
	if (*project != '/' || (store && *store != '/'))
		return sbx_fail(err, "bad_value",
		                "the project and the store must be absolute paths");
	if (store && sbx_path_within(store, project))
		return sbx_fail(err, "bad_value", "the store %s must lie outside the project",
		                store);
	return 0;
}

int take_check_request(const struct sbx_take_request *request, struct sbx_error *err)
{
	const char *home = request->holder ? getenv("HOME") : NULL;

	if (request->holder && !request->store)
		return sbx_fail(err, "bad_value", "store: a snapshot needs one");
	if (request->within.count && request->store)
		return sbx_fail(err, "bad_value", "within: a part of a walk cannot be stored");
	if (home && sbx_path_within(home, request->project))
		return sbx_fail(err, "bad_value", "%s holds the home folder, so it is no project",
		                request->project);
	return check_places(request->project, request->store, err);
}

int take_snapshot(struct workspace *workspace, const struct sbx_take_request *request,
                  struct sbx_taken *taken, struct sbx_error *err)
{
	struct scan scan = { request, workspace->project,
		             request->store ? &workspace->store : NULL };

	return scan_end(&scan, scan_project(&scan, taken, err), err);
}

int run_take(const void *untyped, void *reply, struct sbx_error *err)
{
	const struct sbx_take_request *request = untyped;
	SBX_AUTO(workspace) workspace = { .project = -1, .notes = request->notes };

	if (take_check_request(request, err) < 0 ||
	    workspace_open(&workspace, request->project, request->store, err) < 0 ||
	    take_snapshot(&workspace, request, reply, err) < 0)
		return -1;
	/* Only at the end of a run: nobody is waiting for an agent to start. */
	if (request->since && request->holder)
		collect_if_due(&workspace.store);
	return 0;
}
