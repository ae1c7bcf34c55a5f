#include "record/live.h"

#include "base/file.h"
#include "base/path.h"
#include "base/places.h"

#include <limits.h>

/*
 * Each entry is a link, named after its sandbox, whose text is a lineage: "<DEVICE:INODE>" for the
 * project and then for each folder above it. Identities survive a rename; paths would not.
 */
#define REGISTER "live"

static int trace_lineage(const char *project, struct sbx_buffer *lineage, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_strdup(project);
	struct stat status;

	do {
		if (stat(path, &status) < 0)
			return sbx_fail_errno(err, "open %s", path);
		sbx_buffer_addf(lineage, "<%jx:%jx>", (uintmax_t)status.st_dev,
		                (uintmax_t)status.st_ino);
		sbx_replace(&path, sbx_path_parent(path));
	} while (strlen(path) > 1);
	return 0;
}

static bool is_at_or_above(const char *lineage, const char *other)
{
	return memmem(other, strlen(other), lineage, strcspn(lineage, ">") + 1);
}

static const char *relation(const char *theirs, const char *ours)
{
	if (!is_at_or_above(theirs, ours))
		return "a folder below this one";
	return is_at_or_above(ours, theirs) ? "this folder" : "a folder above this one";
}

int sbx_live_lock(struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_STATE, REGISTER);

	return sbx_folder_make(path, err) < 0 ? -1 : sbx_lock(AT_FDCWD, path, SBX_LOCK_WAIT, err);
}

int sbx_live_claim(const char *sandbox, const char *project, char **other, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) ours = { 0 };
	SBX_AUTO(sbx_strings) names = { 0 };

	if (trace_lineage(project, &ours, err) < 0)
		return -1;

	SBX_AUTO_FD int folder = sbx_live_lock(err);

	if (folder < 0 || sbx_folder_list(folder, ".", &names, err) < 0)
		return -1;
	SBX_EACH(name, &names) {
		char theirs[PATH_MAX] = "";

		if (strcmp(*name, sandbox) == 0)
			unlinkat(folder, sandbox, 0);
		else if (readlinkat(folder, *name, theirs, sizeof(theirs) - 1) > 0 &&
		         (is_at_or_above(theirs, ours.data) || is_at_or_above(ours.data, theirs))) {
			sbx_replace(other, sbx_strdup(*name));
			return sbx_fail(err, "folder_in_use", "the sandbox %s is running in %s",
			                *name, relation(theirs, ours.data));
		}
	}
	if (symlinkat(ours.data, folder, sandbox) < 0)
		return sbx_fail_errno(err, "note that %s has %s", sandbox, project);
	return 0;
}

int sbx_live_list(struct sbx_strings *names, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_STATE, REGISTER);

	return sbx_folder_list(AT_FDCWD, path, names, err);
}

void sbx_live_release(const char *sandbox)
{
	SBX_AUTO_FREE char *name = sbx_path_join(REGISTER, sandbox);
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_STATE, name);

	unlink(path);
}
