/*
 * sbx-gitdir - give a sandbox git directories of its own, and carry its work out of them
 *
 * Input:  one request of workspace/gitdir.h.  Output: its reply.
 * Trust:  the user's repositories and settings are trusted, except by root. The private
 *         directories and every name in the project are the sandbox's.
 */
#include "base/path.h"
#include "committed.h"
#include "export.h"

static int enter(struct site *site, const char *cache, struct sbx_error *err)
{
	site->folder = sbx_strdup(site->outside);
	site->cache = sbx_strdup(cache);
	if (*site->project != '/' || *site->folder != '/' || *cache != '/')
		return sbx_fail(err, "bad_value", "project, folder and cache must be absolute");
	site->root = open(site->project, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (sbx_folder_make(site->folder, err) < 0)
		return -1;
	site->lock = sbx_lock(AT_FDCWD, site->folder, SBX_LOCK_WAIT, err);
	return site->lock;
}

static bool are_plain(const struct sbx_strings *paths, struct sbx_error *err)
{
	SBX_EACH(path, paths)
		if (!sbx_path_is_plain(*path)) {
			sbx_fail(err, "bad_value", "'%s' is no path in the project", *path);
			return false;
		}
	return true;
}

static bool all_are_plain(const struct sbx_gitdir_request *request, struct sbx_error *err)
{
	return are_plain(&request->secrets, err) && are_plain(&request->too_deep, err) &&
	       are_plain(&request->paths, err) && are_plain(&request->repositories, err) &&
	       are_plain(&request->denied, err) && are_plain(&request->read_only, err);
}

/* Defines run_VERB(), which calls `verb` at the site that a valid request names. */
#define SERVE(verb, request_type, is_valid)                                                        \
	static int run_##verb(const void *untyped, void *reply, struct sbx_error *err)             \
	{                                                                                          \
		const struct request_type *request = untyped;                                      \
		SBX_AUTO(site) site = { request->project, request->sandbox, request->folder,       \
			                .root = -1, .lock = -1 };                                  \
                                                                                                   \
		if (!(is_valid) || enter(&site, request->cache, err) < 0)                          \
			return -1;                                                                 \
		return verb(&site, request, reply, err);                                           \
	}

SERVE(prepare, sbx_gitdir_request, all_are_plain(request, err))
SERVE(synchronise, sbx_gitdir_request, all_are_plain(request, err))
SERVE(patrol, sbx_gitdir_request, all_are_plain(request, err))
SERVE(list_committed, sbx_gitdir_request, all_are_plain(request, err))
SERVE(finish, sbx_gitdir_request, all_are_plain(request, err))
SERVE(restore, sbx_gitdir_restore_request, true)
SERVE(survey, sbx_export_request, are_plain(&request->rules, err))
SERVE(export_work, sbx_export_request, are_plain(&request->rules, err))

int main(int argc, char **argv)
{
	static const struct sbx_verb verbs[] = {
		{ &sbx_gitdir_prepare, run_prepare },
		{ &sbx_gitdir_sync, run_synchronise },
		{ &sbx_gitdir_patrol, run_patrol },
		{ &sbx_gitdir_committed, run_list_committed },
		{ &sbx_gitdir_finish, run_finish },
		{ &sbx_gitdir_restore, run_restore },
		{ &sbx_gitdir_survey, run_survey },
		{ &sbx_gitdir_export, run_export_work },
		{ 0 },
	};

	return sbx_stage_main(argc, argv, verbs);
}
