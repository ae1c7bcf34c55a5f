#include "pull.h"

#include "base/path.h"
#include "workspace/git.h"

/* Git merges as text for a driver that no setting defines. */
static bool is_defined(const struct sbx_git *git, const char *name)
{
	SBX_AUTO_FREE char *key = sbx_format("merge.%s.driver", name);
	struct sbx_error ignored;

	return SBX_GIT(git, NULL, NULL, &ignored, "config", "--get", key) != 1;
}

/* A driver of the user's is never run: it would get what the sandbox wrote. */
enum driver driver_for(const struct merge *merge, const char *path)
{
	const struct sbx_git git = { .worktree = merge->top };
	SBX_AUTO_FREE char *file = merge->top ? sbx_path_join(merge->project, path) : NULL;
	SBX_AUTO(sbx_buffer) fields = { 0 };
	const char *value = "unspecified";
	struct sbx_error err = { 0 };

	if (file &&
	    SBX_GIT(&git, NULL, &fields, &err, "check-attr", "-z", "merge", "--", file) == 0)
		SBX_GIT_EACH(field, &fields, '\0')
			value = field;
	/* Without a repository there are no attributes, but a git that was killed has not said so.
	 */
	if (sbx_equal(err.code, "system"))
		return DRIVER_NONE;
	if (strcmp(value, "unspecified") == 0)
		return DRIVER_TEXT;
	if (strcmp(value, "unset") == 0 || strcmp(value, "binary") == 0 || is_defined(&git, value))
		return DRIVER_NONE;
	return strcmp(value, "union") == 0 ? DRIVER_UNION : DRIVER_TEXT;
}
