#include "record/copy.h"

#include "record/timeline.h"
#include "remote/remote.h"
#include "workspace/pull.h"
#include "json/stored.h"

#define FOLDER "pull"

// clang-format off
SBX_SHAPE(sbx_apply,
	SBX_STRUCT(sbx_apply, pulled, sbx_interval),
	SBX_STRUCT(sbx_apply, project, sbx_interval),
	SBX_BOOL(sbx_apply, undone),
	SBX_BOOL(sbx_apply, unfinished));

SBX_SHAPE(sbx_copy,
	SBX_TEXT(sbx_copy, origin),
	SBX_STRUCT(sbx_copy, gitdir, sbx_gitdir),
	SBX_TEXT(sbx_copy, base),
	SBX_TEXT(sbx_copy, delivered),
	SBX_TEXT(sbx_copy, delivered_commits),
	SBX_TEXT(sbx_copy, branch_commit),
	SBX_BYTES(sbx_copy, destination),
	SBX_STRUCT_LIST(sbx_copy, applies, sbx_apply));
// clang-format on

static const struct sbx_stored stored = { &sbx_copy_shape, .format = 1 };

int sbx_copy_peek(const char *sandbox, struct sbx_copy *copy, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_sandbox_path(sandbox, SBX_COPY_STATE);

	return sbx_stored_load(&stored, path, copy, err) < 0 && err->number != ENOENT ? -1 : 0;
}

int sbx_copy_open(const char *sandbox, struct sbx_copy *copy, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_sandbox_path(sandbox, FOLDER);

	if (mkdir(folder, 0700) < 0 && errno != EEXIST)
		return sbx_fail_errno(err, "create %s", folder);

	SBX_AUTO_FD int lock = sbx_lock(AT_FDCWD, folder, SBX_LOCK_WAIT, err);

	if (lock < 0 || sbx_copy_peek(sandbox, copy, err) < 0)
		return -1;
	return sbx_take_fd(&lock);
}

int sbx_copy_save(const char *sandbox, const struct sbx_copy *copy, enum sbx_durability durability,
                  struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_sandbox_path(sandbox, SBX_COPY_STATE);

	return sbx_stored_save(&stored, path, copy, durability, err);
}

void sbx_copy_losses(const struct sbx_record *record, struct sbx_strings *losses)
{
	const struct sbx_survey_request request = { record->name };
	SBX_AUTO(sbx_offer) offer = { 0 };
	struct sbx_error err;

	if (!record->name || !sbx_record_has_copy(record))
		return;
	if (sbx_stage_call(&sbx_pull_survey, &request, &offer, &err) < 0)
		sbx_strings_addf(losses, "a copy whose work cannot be told, because %s",
		                 err.message);
	if (offer.unpulled)
		sbx_strings_addf(losses, "work that was not brought back; see 'sandbox pull %s'",
		                 record->name);
	if (offer.unsaved.count)
		sbx_strings_addf(
			losses,
			"files that git ignores, such as %s; see 'sandbox pull %s --ignored'",
			offer.unsaved.items[0], record->name);
	if (offer.stranded.count == 1)
		sbx_strings_addf(losses, "work that no pull brings back: %s",
		                 offer.stranded.items[0]);
	if (offer.stranded.count > 1)
		sbx_strings_addf(
			losses,
			"work that no pull brings back: %s, and %zu more; see 'sandbox pull %s'",
			offer.stranded.items[0], offer.stranded.count - 1, record->name);
}

int sbx_copy_discard(const char *sandbox, struct sbx_error *err)
{
	static const char *const parts[] = {
		SBX_COPY_TREE,         SBX_COPY_NOTES,     "git",
		SBX_COPY_TIMELINE_LOG, SBX_COPY_GIT_NOTES, SBX_REMOTE_STAMPS
	};
	SBX_AUTO(sbx_copy) copy = { 0 };
	SBX_AUTO_FD int lock = sbx_copy_open(sandbox, &copy, err);
	const struct sbx_copy rest = { .applies = copy.applies };

	if (lock < 0 || (copy.origin && sbx_copy_save(sandbox, &rest, SBX_DURABLE, err) < 0))
		return -1;
	for (size_t i = 0; i < SBX_COUNT(parts); i++) {
		SBX_AUTO_FREE char *path = sbx_sandbox_path(sandbox, parts[i]);

		if (sbx_tree_remove(AT_FDCWD, path, err) < 0)
			return -1;
	}
	return 0;
}
