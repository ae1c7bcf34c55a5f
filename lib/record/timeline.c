#include "record/timeline.h"

#include "base/path.h"
#include "record/git.h"

char *sbx_timeline_path(const struct sbx_record *record)
{
	return sbx_sandbox_path(record->name, sbx_record_has_copy(record) ? SBX_COPY_TIMELINE_LOG
	                                                                  : SBX_TIMELINE_LOG);
}

char *sbx_timeline_gitdir(const char *sandbox, const struct sbx_gitdir *gitdir)
{
	SBX_AUTO_FREE char *folder = sbx_git_folder(sandbox);

	SBX_EACH(path, &gitdir->gitdirs)
		if (sbx_path_within(*path, folder))
			return *path;
	return NULL;
}

int sbx_timeline_read_lines(const struct sbx_record *record, struct sbx_steps *lines,
                            struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_timeline_path(record);

	return sbx_timeline_load(path, lines, err);
}

int sbx_timeline_note(const struct sbx_record *record, struct sbx_moment before,
                      const struct sbx_step *step, struct sbx_moment after, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_timeline_path(record);

	if (!before.tree || access(path, F_OK) < 0)
		return 0;

	SBX_AUTO_FREE char *folder = sbx_record_store(record);
	SBX_AUTO(sbx_timeline_log) log = { 0 };
	SBX_AUTO(sbx_store) store = { 0 };

	if (sbx_timeline_log_open(&log, path, err) < 0 ||
	    sbx_store_open_to_read(&store, folder, err) < 0 ||
	    sbx_timeline_advance(&log, &store, &(struct sbx_step){ SBX_STEP_BETWEEN }, before,
	                         err) < 0 ||
	    (step && sbx_timeline_advance(&log, &store, step, after, err) < 0))
		return -1;
	return fsync(log.file) < 0 ? sbx_fail_errno(err, "write %s", path) : 0;
}
