#include "session.h"

#include "base/path.h"
#include "nursery.h"
#include "quarantine.h"
#include "worktrees.h"

SBX_SHAPE(checkout, SBX_BYTES(checkout, top, .required = true), SBX_BYTES(checkout, identity));
SBX_SHAPE(session, SBX_INT(session, state), SBX_TEXT(session, project),
          SBX_STRUCT_LIST(session, checkouts, checkout),
          SBX_STRUCT_LIST(session, guarded, landmark, .sparse = true),
          SBX_BYTES_LIST(session, known));

const struct sbx_stored stored_session = { &session_shape, 1 };

char *session_identify(const struct site *site)
{
	SBX_AUTO_FREE char *path = sbx_format("/proc/self/fd/%d/", site->root);

	return sbx_file_identity(AT_FDCWD, path);
}

int session_load(struct session *session, const char *folder, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_path_join(folder, SESSION_FILE);

	return sbx_stored_load(&stored_session, path, session, err);
}

int session_join(struct session *session, const struct site *site, struct sbx_error *err)
{
	SBX_AUTO_FREE char *project = session_identify(site);

	if (session_load(session, site->folder, err) < 0)
		return sbx_prefix(err, "no run is under way");
	if (session->project && !sbx_equal(session->project, project))
		return sbx_fail(err, "astray", "%s was moved or deleted", site->project);
	return 0;
}

bool is_new(const struct site *site, const struct session *session, const char *path)
{
	SBX_AUTO_FREE char *identity = identify_in_project(site, path);

	return identity ? !sbx_strings_has(&session->known, identity)
	                : site->root >= 0 && errno != ENOENT;
}

void list_repositories(const struct sbx_gitdir_request *request, struct sbx_strings *paths)
{
	sbx_strings_add_all(paths, &request->repositories);
	sbx_strings_add(paths, ".git");
	sbx_strings_sort_unique(paths);
}

/* One failure must not spare the others, so *err keeps it and the work goes on. */
int quarantine_new(const struct site *site, const struct session *session,
                   const struct sbx_strings *repositories, struct sbx_error *err)
{
	int result = 0;

	for (size_t i = repositories->count; i-- > 0;) {
		const char *path = repositories->items[i];

		if (!is_new(site, session, path))
			continue;
		nursery_return(site, path);
		result |= quarantine_repository(site, path, err);
	}
	if (is_bare_layout(site->root) && quarantine_repository(site, "", err) < 0)
		result = -1;
	return result;
}

static bool is_private_gitdir(const struct session *session, const char *gitdir)
{
	SBX_EACH(checkout, &session->checkouts) {
		SBX_AUTO_FREE char *worktrees = sbx_path_join(checkout->top, ".git/worktrees");

		if (sbx_path_within(gitdir, worktrees))
			return true;
	}
	return sbx_path_within(gitdir, INSIDE);
}

bool is_own_worktree(const struct session *session, int project, const char *path)
{
	SBX_AUTO_FREE char *gitdir = pointer_read(project, path);

	return gitdir && (!*gitdir || (is_private_gitdir(session, gitdir) &&
	                               access(gitdir, F_OK) < 0 && errno == ENOENT));
}
