#include "record/home.h"

#include "base/file.h"
#include "base/path.h"
#include "base/places.h"
#include "workspace/pull.h"

/* Whether the sandbox's home, which may be on another machine, can hold that path from inside. */
static bool may_hold(const struct sbx_record *record, const char *folder)
{
	SBX_AUTO_FREE char *inside = sbx_place(SBX_PLACE_HOME, "");
	SBX_AUTO_FREE char *path = sbx_sandbox_path(record->name, SBX_HOME_FOLDER);
	SBX_AUTO_FD int home = open(path, O_PATH | O_CLOEXEC);
	const char *below = sbx_path_within(folder, inside);

	if (home < 0 || sbx_record_target(record))
		return home >= 0 || errno != ENOENT;
	if (!below)
		return false;

	SBX_AUTO_FD int found = sbx_open_beneath(home, below, O_PATH, 0);

	return found >= 0 || errno != ENOENT;
}

void sbx_home_sift_worktrees(const struct sbx_record *record, struct sbx_strings *folders)
{
	SBX_AUTO(sbx_strings) all = *folders;

	*folders = (struct sbx_strings){ 0 };
	sbx_strings_sort_unique(&all);
	SBX_EACH(folder, &all)
		if (may_hold(record, *folder))
			sbx_strings_add(folders, *folder);
}

void sbx_home_name_worktrees(const struct sbx_strings *folders, struct sbx_strings *losses)
{
	SBX_EACH(folder, folders)
		sbx_strings_addf(losses, "uncommitted work in the worktree %s", *folder);
}

void sbx_home_losses(const struct sbx_record *record, struct sbx_strings *losses)
{
	const struct sbx_survey_request request = { record->name };
	SBX_AUTO(sbx_offer) offer = { 0 };
	struct sbx_error err;

	sbx_home_name_worktrees(&record->worktrees, losses);
	if (!record->name || record->removed || !sbx_record_has_copy(record))
		return;
	if (sbx_stage_call(&sbx_pull_survey, &request, &offer, &err) < 0)
		sbx_strings_addf(losses, "a home whose work cannot be told, because %s",
		                 err.message);
	sbx_home_name_worktrees(&offer.history.worktrees, losses);
}
