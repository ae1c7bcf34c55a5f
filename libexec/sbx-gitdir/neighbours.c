/* Until its run is finished, a repository that another sandbox made lies in the open. */
#include "base/path.h"
#include "session.h"

static int note_planted(const struct sbx_neighbour *neighbour, const struct sbx_strings *entries,
                        struct sbx_strings *planted, struct sbx_error *err)
{
	SBX_AUTO(session) session = { 0 };

	if (session_load(&session, neighbour->folder, err) < 0)
		return err->number == ENOENT ? 0 : -1;
	SBX_EACH(entry, entries) {
		SBX_AUTO_FREE char *identity = sbx_file_identity(AT_FDCWD, *entry);

		if (sbx_path_within(*entry, neighbour->project) &&
		    !sbx_strings_has(&session.known, identity))
			sbx_strings_add(planted, *entry);
	}
	return 0;
}

int list_planted(const struct sbx_gitdir_request *request, const char *top,
                 struct sbx_strings *planted, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) entries = { 0 };

	if (top)
		*SBX_PUSH(&entries) = sbx_path_join(top, ".git");
	SBX_EACH(path, &request->repositories)
		*SBX_PUSH(&entries) = sbx_path_join(request->project, *path);
	SBX_EACH(neighbour, &request->neighbours)
		if (note_planted(neighbour, &entries, planted, err) < 0)
			return -1;
	return 0;
}
