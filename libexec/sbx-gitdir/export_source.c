#include "base/path.h"
#include "copy.h"
#include "export.h"
#include "journal.h"

#include <limits.h>

static void source_release(struct source *source)
{
	free(source->rewritten);
	free(source->worktree);
	changes_release(&source->tags);
	state_release(&source->side);
	state_release(&source->filtered);
	intake_release(&source->intake);
	repo_release(&source->repo);
}

char *source_path(const struct source *source, const char *project_path)
{
	SBX_AUTO_FREE char *path = sbx_path_join(source->request->project, project_path);
	const char *top = source->repo.top;

	SBX_EACH(checkout, &source->session->checkouts)
		if (strlen(checkout->top) > strlen(top) && sbx_path_within(path, checkout->top))
			return NULL;
	return sbx_strdup(sbx_path_within(path, top));
}

static int copy_link(int files, const char *from, const char *to, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_path_parent(to);
	char target[PATH_MAX] = "";

	if (sbx_folder_make(folder, err) < 0)
		return -1;
	if (readlinkat(files, from, target, sizeof(target) - 1) < 0 || symlink(target, to) < 0)
		return sbx_fail_errno(err, "copy %s", from);
	return 0;
}

/* A path that is not among the files was deleted. */
static int furnish_one(const struct source *source, const char *worktree, const char *from,
                       struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = source_path(source, from);
	SBX_AUTO_FREE char *to = path ? sbx_path_join(worktree, path) : NULL;
	SBX_AUTO_FD int found = sbx_open_beneath(source->files, from, O_PATH | O_NOFOLLOW, 0);
	struct stat status;

	if (!path || found < 0 || fstat(found, &status) < 0 || S_ISDIR(status.st_mode))
		return 0;
	if (S_ISLNK(status.st_mode))
		return copy_link(source->files, from, to, err);
	if (copy_file(source->files, from, worktree, path, SIZE_MAX, err) < 0)
		return -1;
	return chmod(to, status.st_mode & ACCESSPERMS) < 0 ? sbx_fail_errno(err, "copy %s", from)
	                                                   : 0;
}

static void borrow_rules_above(const struct source *source, const char *worktree)
{
	const char *subfolder = sbx_path_within(source->request->project, source->repo.top);
	SBX_AUTO_FREE char *folder = sbx_strdup(subfolder ?: "");

	while (*folder) {
		sbx_replace(&folder, sbx_path_parent(folder));

		SBX_AUTO_FREE char *ignore = sbx_path_join(folder, ".gitignore");
		SBX_AUTO_FREE char *attributes = sbx_path_join(folder, ".gitattributes");

		copy_rules(source->repo.top, ignore, worktree);
		copy_rules(source->repo.top, attributes, worktree);
	}
}

char *source_furnish(const struct source *source, const struct sbx_strings *paths,
                     struct sbx_error *err)
{
	const struct site *site = source->repo.site;

	copy_rules(source->repo.common, "info/exclude", source->intake.scratch);
	copy_rules(source->repo.common, "info/attributes", source->intake.scratch);
	if (sbx_equal(source->repo.top, site->project) && !site->as_other_user)
		return sbx_strdup(source->request->files);

	SBX_AUTO_FREE char *worktree = site_scratch(source->repo.site, err);

	if (!worktree)
		return NULL;
	borrow_rules_above(source, worktree);
	SBX_EACH(path, &source->request->rules)
		if (furnish_one(source, worktree, *path, err) < 0)
			return NULL;
	for (size_t i = 0; paths && i < paths->count; i++)
		if (furnish_one(source, worktree, paths->items[i], err) < 0)
			return NULL;
	return SBX_TAKE(worktree);
}

/* With no new commit and no path to judge, a survey needs only the HEAD that it began with. */
static bool read_idle(struct source *source, const char *bundle)
{
	SBX_AUTO_FD int folder = open(bundle, O_PATH | O_CLOEXEC);
	SBX_AUTO_FREE char *base = sbx_path_join(bundle, "base.json");
	SBX_AUTO(seed) seed = { 0 };
	struct sbx_error ignored;

	return !source->request->paths.count && seed_load(&seed, bundle, &ignored) == 0 &&
	       seed_has_only_new_index(&seed, folder) &&
	       sbx_stored_load(&stored_base, base, &source->intake.base, &ignored) == 0;
}

/* A directory that cannot be read still has the user's rules for what is ignored. */
static int read_source(struct source *source, struct sbx_strings *troubles, struct sbx_error *err)
{
	struct intake *intake = &source->intake;
	SBX_AUTO_FREE char *bundle = bundle_path(source->repo.site, source->repo.top);

	if (troubles && read_idle(source, bundle)) {
		source->start = source->head = state_head_commit(&intake->base);
		return 0;
	}
	state_release(&intake->base);
	if (intake_read(intake, &source->repo, bundle, err) == 0) {
		source->start = state_head_commit(&intake->base);
		source->head = state_head_commit(&intake->theirs);
		return source_find_tips(source, err);
	}
	if (!troubles)
		return sbx_prefix(err, "the sandbox's git directory for %s", source->repo.top);
	sbx_strings_addf(troubles, "any commits in %s, where %s", source->repo.top, err->message);
	intake_release(intake);
	*intake = (struct intake){ .private = -1 };
	intake->scratch = repo_make_scratch(&source->repo, &intake->git, err);
	return intake->scratch ? state_read_index(&intake->base, &source->repo.git,
	                                          source->repo.sha256, err)
	                       : -1;
}

int sources_visit(struct site *site, const struct sbx_export_request *request,
                  source_visitor *visit, void *reply, struct sbx_strings *troubles,
                  struct sbx_error *err)
{
	SBX_AUTO(session) session = { 0 };
	SBX_AUTO_FD int files = open(request->files, O_PATH | O_CLOEXEC);
	int64_t state;

	if (session_load(&session, site->folder, err) < 0 ||
	    (session.checkouts.count && access(site->project, F_OK) == 0 &&
	     (site_become_owner(site, err) < 0 || journal_settle(site, &state, err) < 0)))
		return -1;
	SBX_EACH(checkout, &session.checkouts) {
		SBX_AUTO(source) source = { request, &session, files, .intake = { .private = -1 },
			                    .is_main =
			                            sbx_path_within(site->project, checkout->top) };

		if (repo_open(&source.repo, site, checkout->top, checkout->identity, err) < 0) {
			if (!troubles || !sbx_equal(err->code, "not_a_repository"))
				return sbx_prefix(err, "the repository in %s", checkout->top);
			sbx_strings_addf(troubles, "any commits in %s, which is no repository now",
			                 checkout->top);
			continue;
		}
		if (read_source(&source, troubles, err) < 0 || visit(&source, reply, err) < 0)
			return -1;
	}
	return 0;
}
