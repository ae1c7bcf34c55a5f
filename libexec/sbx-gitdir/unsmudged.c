#include "unsmudged.h"

#include "base/clock.h"
#include "base/path.h"
#include "copy.h"
#include "filtered.h"
#include "session.h"

#define FILE_MAX_BYTES (100 * SBX_MIB)

/* One that only strips, as nbstripout does, checks a file out as it is stored. */
static bool smudges(const struct repo *repo, const char *filter)
{
	SBX_AUTO_FREE char *smudge = sbx_format("filter.%s.smudge", filter);
	SBX_AUTO_FREE char *process = sbx_format("filter.%s.process", filter);

	return config_get(&repo->config, process) ||
	       !sbx_equal(config_get(&repo->config, smudge) ?: "cat", "cat");
}

/* Those that were written since the run began. */
static void list_fresh(const struct repo *repo, const struct state *index, int top,
                       struct sbx_strings *paths)
{
	SBX_AUTO_FREE char *session = sbx_path_join(repo->site->folder, SESSION_FILE);
	struct stat start, file;

	if (stat(session, &start) < 0)
		return;
	SBX_EACH(entry, &index->entries) {
		SBX_AUTO_FD int found = sbx_open_beneath(top, entry->key, O_PATH, 0);

		if (found >= 0 && !is_attributes(entry->key) && fstat(found, &file) == 0 &&
		    sbx_timespec_ms(file.st_ctim) >= sbx_timespec_ms(start.st_mtim))
			sbx_strings_add(paths, entry->key);
	}
}

/* Git gets a copy, since a FIFO in the working tree would stop it. */
static int list_as_stored(const struct repo *repo, const struct state *index, int top,
                          const struct state *filtered, struct sbx_strings *paths,
                          struct sbx_error *err)
{
	SBX_AUTO_FREE char *scratch = site_scratch(repo->site, err);
	SBX_AUTO(sbx_strings) copied = { 0 };
	SBX_AUTO(sbx_buffer) names = { 0 };
	SBX_AUTO(sbx_buffer) ids = { 0 };
	struct sbx_git git = repo->git;
	size_t cursor = 0;

	if (!(git.worktree = scratch))
		return -1;
	SBX_EACH(entry, &filtered->entries) {
		SBX_AUTO_FREE char *name = sbx_format("%zu", copied.count);

		if (!smudges(repo, entry->value) ||
		    copy_file(top, entry->key, scratch, name, FILE_MAX_BYTES, err) <= 0)
			continue;
		sbx_strings_add(&copied, entry->key);
		sbx_buffer_addf(&names, "%s\n", name);
	}
	if (SBX_GIT(&git, &names, &ids, err, "hash-object", "--no-filters", "--stdin-paths") < 0)
		return -1;
	SBX_EACH(path, &copied) {
		const char *id = sbx_git_next(&ids, &cursor, '\n');

		if (id && strstr(state_get(index, PART_INDEX, *path) ?: "", id))
			sbx_strings_add(paths, *path);
	}
	return 0;
}

static int find(const struct repo *repo, const struct intake *intake, struct sbx_strings *paths,
                struct sbx_error *err)
{
	SBX_AUTO_FD int top = open(repo->top, O_PATH | O_CLOEXEC);
	SBX_AUTO(state) index = { 0 };
	SBX_AUTO(sbx_strings) fresh = { 0 };
	SBX_AUTO(state) filtered = { 0 };

	if (state_read_index(&index, &repo->git, repo->sha256, err) < 0)
		return -1;
	state_sort(&index);
	list_fresh(repo, &index, top, &fresh);
	if (filtered_find(repo, intake, NULL, &fresh, &filtered, err) < 0)
		return -1;
	return filtered.entries.count ? list_as_stored(repo, &index, top, &filtered, paths, err)
	                              : 0;
}

void unsmudged_tell(const struct repo *repo, const struct intake *intake)
{
	SBX_AUTO(sbx_strings) paths = { 0 };
	struct sbx_error err;

	if (filtered_exist(repo) && find(repo, intake, &paths, &err) < 0)
		sbx_strings_addf(repo->site->notices,
		                 "git inside may have checked out files without your filter: %s",
		                 err.message);
	else if (paths.count)
		sbx_strings_addf(repo->site->notices,
		                 "git inside checked out %s%s without your filter; if it is "
		                 "unreadable, 'git restore' it before you commit",
		                 *paths.items, paths.count > 1 ? " and more" : "");
}
