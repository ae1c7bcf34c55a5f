#include "filtered.h"

#include "base/path.h"
#include "base/text.h"
#include "copy.h"
#include "index.h"
#include "stash.h"

#define FIRST_INDEX "index.first"
#define NOTICE_MAX_PATHS 5

struct query {
	const struct repo *repo;
	struct sbx_strings filters;
	struct sbx_buffer paths;
	struct state *filtered;
};

static void query_release(struct query *query)
{
	sbx_strings_release(&query->filters);
	sbx_buffer_release(&query->paths);
}

/* Git runs a filter that is not marked `required` all the same, so only a plain "false" waives it.
 */
static void list_filters(const struct config *config, struct sbx_strings *names)
{
	SBX_EACH(setting, config) {
		const char *name = sbx_after(setting->key, "filter.");
		const char *end = name ? strrchr(name, '.') : NULL;
		SBX_AUTO_FREE char *filter = end ? sbx_strndup(name, end - name) : NULL;
		SBX_AUTO_FREE char *key = end ? sbx_format("filter.%s.required", filter) : NULL;

		if (!end || sbx_equal(filter, "lfs"))
			continue;
		if (config_get(config, key)
		            ? config_is_on(config, key)
		            : sbx_equal(end, ".clean") || sbx_equal(end, ".process"))
			sbx_strings_add(names, filter);
	}
}

bool filtered_exist(const struct repo *repo)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	list_filters(&repo->config, &names);
	return names.count;
}

bool is_attributes(const char *path)
{
	return sbx_equal(sbx_path_name(path), ".gitattributes");
}

/* Git reads each .gitattributes from the working tree of `git`, or else from its index. */
static int ask(const struct query *query, const struct sbx_git *git, struct sbx_error *err)
{
	const struct repo *repo = query->repo;
	SBX_AUTO_FREE char *global = config_attributes_file(&repo->config, repo->top);
	SBX_AUTO_FREE char *setting = sbx_format("core.attributesFile=%s", global);
	const char *folding = config_is_on(&repo->config, "core.ignorecase")
	                              ? "core.ignoreCase=true"
	                              : "core.ignoreCase=false";
	SBX_AUTO(sbx_buffer) answers = { 0 };
	size_t cursor = 0;

	copy_rules(repo->common, "info/attributes", git->gitdir);
	if (SBX_GIT(git, &query->paths, &answers, err, "-c", setting, "-c", folding, "check-attr",
	            "--stdin", "-z", "filter") < 0)
		return -1;
	for (const char *path; (path = sbx_git_next(&answers, &cursor, '\0')) &&
	                       sbx_git_next(&answers, &cursor, '\0');) {
		const char *filter = sbx_git_next(&answers, &cursor, '\0') ?: "";

		if (sbx_strings_has(&query->filters, filter))
			state_add(query->filtered, PART_INDEX, path, filter);
	}
	return 0;
}

static int ask_first_index(const struct query *query, const char *bundle, struct sbx_error *err)
{
	struct sbx_git git;
	SBX_AUTO_FREE char *scratch = index_borrow(query->repo, bundle, &git, err);
	SBX_AUTO_FREE char *first = sbx_path_join(bundle, FIRST_INDEX);

	if (!scratch)
		return -1;
	/* The shared parts of a split index have been copied, and serve both. */
	if (access(first, F_OK) == 0)
		git.index = first;
	return ask(query, &git, err);
}

/* Git never reads the working tree itself, where a FIFO would stop it. */
static void copy_attributes(const struct repo *repo, const struct sbx_strings *paths,
                            const char *worktree)
{
	SBX_AUTO(sbx_strings) files = { 0 };

	SBX_EACH(path, paths) {
		SBX_AUTO_FREE char *folder = sbx_strdup(sbx_path_is_plain(*path) ? *path : "");

		while (*folder) {
			sbx_replace(&folder, sbx_path_parent(folder));
			*SBX_PUSH(&files) = sbx_path_join(folder, ".gitattributes");
		}
	}
	sbx_strings_sort_unique(&files);
	SBX_EACH(file, &files)
		copy_rules(repo->top, *file, worktree);
}

static int ask_checkout(const struct query *query, const struct sbx_strings *paths,
                        struct sbx_error *err)
{
	const struct repo *repo = query->repo;
	struct sbx_git git;
	SBX_AUTO_FREE char *scratch = index_borrow(repo, repo->gitdir, &git, err);
	SBX_AUTO_FREE char *worktree = scratch ? site_scratch(repo->site, err) : NULL;

	if (!worktree || ask(query, &git, err) < 0)
		return -1;
	copy_attributes(repo, paths, worktree);
	git.worktree = worktree;
	return ask(query, &git, err);
}

/*
 * The work may be on a branch with other attributes. A tip without a tree has none, and a partial
 * clone lacks them only where nobody has checked them out.
 */
static int ask_tips(const struct query *query, const struct intake *intake, struct sbx_error *err)
{
	SBX_AUTO_FREE char *index = sbx_path_join(intake->scratch, "index.tip");
	SBX_AUTO(sbx_strings) tips = { 0 };
	struct sbx_git git = intake->git;

	git.index = index;
	SBX_EACH(change, &intake->changes)
		if (!is_fetched(change))
			list_arrivals(change->part, change->from, change->to, &tips);
	sbx_strings_sort_unique(&tips);
	SBX_EACH(tip, &tips) {
		int status = SBX_GIT(&git, NULL, NULL, err, "read-tree", *tip);
		bool has_tree = status == 0;

		if (has_tree)
			status = ask(query, &git, err);
		if (status < 0 &&
		    (sbx_equal(err->code, "system") || (has_tree && !query->repo->partial)))
			return -1;
	}
	return 0;
}

int filtered_find(const struct repo *repo, const struct intake *intake, const char *copy,
                  const struct sbx_strings *paths, struct state *filtered, struct sbx_error *err)
{
	SBX_AUTO(query) query = { repo, .filtered = filtered };
	struct sbx_git in_copy = intake->git;

	list_filters(&repo->config, &query.filters);
	if (!query.filters.count || !paths->count)
		return 0;
	SBX_EACH(path, paths) {
		sbx_buffer_add(&query.paths, *path, strlen(*path) + 1);
		if (is_attributes(*path))
			state_add(filtered, PART_INDEX, *path, "");
	}
	in_copy.worktree = copy;
	if (ask_first_index(&query, intake->bundle, err) < 0 ||
	    ask_checkout(&query, paths, err) < 0 || ask_tips(&query, intake, err) < 0 ||
	    (copy && ask(&query, &in_copy, err) < 0))
		return -1;
	state_sort(filtered);
	return 0;
}

char *filtered_explain(const char *path)
{
	return sbx_format("%s %s a git filter that only you can run, so commit it on the host",
	                  path, is_attributes(path) ? "decides which files need" : "needs");
}

/* One that is marked as required stays so: that keeps the user's own git from skipping it. */
static void offer_waiver(const struct repo *repo, const char *filter)
{
	SBX_AUTO_FREE char *key = sbx_format("filter.%s.required", filter);
	SBX_AUTO_FREE char *word = sbx_text_quote(key);

	if (*filter && !config_get(&repo->config, key))
		sbx_strings_addf(
			repo->site->notices,
			"if that filter hides nothing, let later work come out unfiltered: "
			"git config %s false",
			word);
}

void filtered_tell(const struct repo *repo, const struct state *left, const char *place,
                   const char *when)
{
	size_t count = left->entries.count;
	const char *filter = "";

	for (size_t i = 0; i < SBX_MIN(count, NOTICE_MAX_PATHS); i++) {
		SBX_AUTO_FREE char *reason = filtered_explain(left->entries.items[i].key);

		sbx_strings_addf(repo->site->notices, "left out of %s: %s%s", place, reason, when);
		filter = *filter ? filter : left->entries.items[i].value;
	}
	if (count > NOTICE_MAX_PATHS)
		sbx_strings_addf(repo->site->notices, "left out of %s: %zu more", place,
		                 count - NOTICE_MAX_PATHS);
	offer_waiver(repo, filter);
}

int filtered_keep_first_index(const struct repo *repo, const char *bundle, struct sbx_error *err)
{
	SBX_AUTO_FREE char *index = sbx_path_join(bundle, "index");
	SBX_AUTO_FREE char *first = sbx_path_join(bundle, FIRST_INDEX);

	if (filtered_exist(repo) && link(index, first) < 0 && errno != EEXIST && errno != ENOENT)
		return sbx_fail_errno(err, "create %s", first);
	return 0;
}

int list_written(const struct sbx_git *git, const struct sbx_buffer *revisions,
                 struct sbx_strings *paths, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) records = { 0 };
	size_t cursor = 0;

	if (SBX_GIT(git, revisions, &records, err, "log", "--ignore-missing", "--stdin", "--root",
	            "-c", "--name-status", "-z", "--no-renames", "--no-follow",
	            "--no-show-signature", "--ignore-submodules=none", "--format=") < 0)
		return -1;
	for (const char *status; (status = sbx_git_next(&records, &cursor, '\0'));) {
		const char *path = *status ? sbx_git_next(&records, &cursor, '\0') : NULL;

		if (path && (*status != 'D' || is_attributes(path)))
			sbx_strings_add(paths, path);
	}
	sbx_strings_sort_unique(paths);
	return 0;
}
