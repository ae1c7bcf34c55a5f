/* Opening a project and its store. Whatever a killed command left undone is finished first. */
#include "scan.h"
#include "verbs.h"

#include "store/writer.h"

int workspace_open(struct workspace *workspace, const char *project, const char *store,
                   struct sbx_error *err)
{
	workspace->project = open(project, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (workspace->project < 0)
		return sbx_fail_errno(err, "open %s", project);
	if (!store)
		return 0;
	if (sbx_store_open(&workspace->store, store, err) < 0)
		return -1;
	workspace->store.notes = workspace->notes;
	if (modes_put_back(&workspace->store, workspace->project, err) < 0)
		return -1;

	int resumed =
		sbx_writer_resume(&workspace->store, workspace->project, &workspace->left, err);

	workspace->resumed = resumed > 0;
	return resumed < 0
	               ? sbx_prefix(err, "an interrupted restore of %s is not finished", project)
	               : 0;
}

void workspace_release(struct workspace *workspace)
{
	sbx_close(&workspace->project);
	sbx_store_release(&workspace->store);
	sbx_strings_release(&workspace->left);
}
