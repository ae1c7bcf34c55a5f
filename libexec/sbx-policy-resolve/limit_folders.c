/* admin.require_copy_for: folders that no sandbox gets live, as its project or as a grant. */
#include "resolver.h"

#include "base/path.h"

#include <fnmatch.h>

/* An absolute path or glob, with the links resolved in as much of it as exists. */
static char *without_links(const char *path)
{
	char *resolved = realpath(path, NULL);

	if (resolved || strlen(path) <= 1)
		return resolved ? resolved : sbx_strdup("/");

	SBX_AUTO_FREE char *parent = sbx_path_parent(path);
	SBX_AUTO_FREE char *above = without_links(parent);

	return sbx_path_join(above, sbx_path_name(path));
}

/* True if `path` matches `glob`, lies in a match, or could hold one. */
static bool overlaps(const char *glob, const char *path)
{
	SBX_AUTO(sbx_strings) patterns = { 0 };
	SBX_AUTO(sbx_strings) names = { 0 };

	sbx_strings_split(&patterns, glob, '/');
	sbx_strings_split(&names, path, '/');
	for (size_t i = 0; i < patterns.count && i < names.count; i++) {
		if (sbx_equal(patterns.items[i], "**"))
			break;
		if (fnmatch(patterns.items[i], names.items[i], FNM_CASEFOLD) != 0)
			return false;
	}
	return true;
}

bool must_be_copied(const struct sbx_policy *limits, const char *path)
{
	SBX_EACH(glob, &limits->admin.require_copy_for) {
		SBX_AUTO_FREE char *real_glob = without_links(*glob);
		SBX_AUTO_FREE char *real_path = without_links(path);

		if (overlaps(*glob, path) || overlaps(*glob, real_path) ||
		    overlaps(real_glob, real_path))
			return true;
	}
	return false;
}

/* A user's wildcard could come to match a link to anywhere. */
static const char *judge_grant(const struct sbx_entry *entry, const void *limits)
{
	bool wild = strpbrk(entry->text, "*?[") && entry->whence.source != SBX_SOURCE_COMPANY;

	return wild || must_be_copied(limits, entry->text)
	               ? SBX_SETTING(admin.require_copy_for)->key
	               : NULL;
}

void limit_folders(const struct sbx_policy *limits, struct draft *draft)
{
	if (!limits->admin.require_copy_for.count)
		return;
	draft_filter(draft, SBX_SETTING(filesystem.allow_read), judge_grant, limits);
	draft_filter(draft, SBX_SETTING(filesystem.allow_write), judge_grant, limits);
	draft_filter(draft, SBX_SETTING(filesystem.context), judge_grant, limits);
}
