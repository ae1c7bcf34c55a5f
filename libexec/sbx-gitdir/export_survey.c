/* What a copy's repositories hold, and which of its changed files git makes nothing of. */
#include "base/digest.h"
#include "base/path.h"
#include "export.h"
#include "worktrees.h"

static bool is_tracked(const struct intake *intake, const char *path)
{
	return state_get(&intake->base, PART_INDEX, path) ||
	       state_get(&intake->theirs, PART_INDEX, path) ||
	       state_has_below(&intake->base, PART_INDEX, path) ||
	       state_has_below(&intake->theirs, PART_INDEX, path);
}

/* The leading "./" keeps a name that starts with a colon from being read as magic. */
static void list_untracked(const struct source *source, struct sbx_buffer *files,
                           struct sbx_strings *folders)
{
	SBX_EACH(asked, &source->request->paths) {
		bool is_folder = !*sbx_path_name(*asked);
		SBX_AUTO_FREE char *plain = sbx_strndup(*asked, strlen(*asked) - is_folder);
		SBX_AUTO_FREE char *path = source_path(source, plain);

		if (!path || is_tracked(&source->intake, path))
			continue;
		if (is_folder) {
			sbx_strings_add(folders, *asked);
		} else {
			sbx_buffer_addf(files, "./%s", path);
			sbx_buffer_add(files, "", 1);
		}
	}
}

static int find_disposable(const struct source *source, struct sbx_strings *disposable,
                           struct sbx_error *err)
{
	SBX_AUTO_FREE char *global = config_ignore_file(&source->repo.config, source->repo.top);
	SBX_AUTO_FREE char *setting = sbx_format("core.excludesFile=%s", global);
	SBX_AUTO(sbx_buffer) untracked = { 0 };
	SBX_AUTO(sbx_buffer) ignored = { 0 };
	struct sbx_git git = source->intake.git;

	list_untracked(source, &untracked, disposable);
	if (!untracked.length)
		return 0;

	SBX_AUTO_FREE char *worktree = source_furnish(source, NULL, err);

	if (!(git.worktree = worktree) ||
	    SBX_GIT(&git, &untracked, &ignored, err, "-c", setting, "--no-literal-pathspecs",
	            "check-ignore", "--no-index", "--stdin", "-z") < 0)
		return -1;
	SBX_GIT_EACH(path, &ignored, '\0')
		*SBX_PUSH(disposable) = repo_to_project(&source->repo, path + strlen("./"));
	return 0;
}

static void note_tip(struct sbx_history *history, const char *id)
{
	SBX_AUTO_FREE char *chain = sbx_format("%s%s", history->commits ?: "", id);

	sbx_replace(&history->commits, sbx_digest_hex(chain, strlen(chain)));
}

static int describe_main(const struct source *source, struct sbx_history *history,
                         struct sbx_error *err)
{
	SBX_AUTO(changes) committed = { 0 };
	SBX_AUTO(sbx_buffer) count = { 0 };

	history->repository = true;
	history->head = sbx_strdup(source->head);
	history->sha256 = source->repo.sha256;
	history->prefix = sbx_strdup(sbx_path_within(source->request->project, source->repo.top));
	if (!source->head || sbx_equal(source->head, source->start))
		return 0;
	if (state_read_between(&committed, &source->repo, &source->intake.git, source->start,
	                       source->head, err) < 0 ||
	    SBX_GIT(&source->intake.git, NULL, &count, err, "rev-list", "--count", source->head,
	            source->start ? "--not" : NULL, source->start) < 0)
		return -1;
	history->head_commits = strtoll(count.data, NULL, 10);
	note_tip(history, source->head);
	SBX_EACH(change, &committed) {
		SBX_AUTO_FREE char *path = repo_to_project(&source->repo, change->key);

		if (path && sbx_path_is_plain(path) && !is_submodule(change->from) &&
		    !is_submodule(change->to))
			sbx_strings_add(&history->committed, path);
	}
	return 0;
}

static int visit(struct source *source, void *reply, struct sbx_error *err)
{
	struct sbx_history *history = reply;
	const char *nested = sbx_path_within(source->repo.top, source->request->project);

	SBX_EACH(tip, &source->side.entries)
		sbx_strings_addf(&history->side_refs, "%s%s%s",
		                 sbx_after(tip->value, "refs/heads/") ?: tip->value,
		                 source->is_main ? "" : " in ", source->is_main ? "" : nested);
	SBX_EACH(tip, &source->side.entries)
		note_tip(history, tip->key);
	SBX_EACH(tag, &source->tags) {
		sbx_strings_add(&history->tags, sbx_after(tag->key, "refs/tags/"));
		note_tip(history, tag->key);
		note_tip(history, tag->to);
	}
	if (source->is_main && describe_main(source, history, err) < 0)
		return -1;
	return find_disposable(source, &history->disposable, err);
}

int survey(struct site *site, const struct sbx_export_request *request, struct sbx_history *reply,
           struct sbx_error *err)
{
	SBX_AUTO(session) session = { 0 };

	if (session_load(&session, site->folder, err) < 0)
		return -1;
	/* A target's home may be anywhere. */
	worktrees_list_outside(site, &session, &reply->worktrees);
	SBX_EACH(folder, &reply->worktrees)
		worktree_tell_if_fleeting(*folder, &reply->notices);
	return sources_visit(site, request, visit, reply, &reply->troubles, err);
}
