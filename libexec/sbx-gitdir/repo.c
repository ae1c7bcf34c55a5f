#include "repo.h"

#include "base/path.h"
#include "copy.h"

/* Git has this rule too, but sudo and safe.directory lift it. */
static int check_owner(const char *path, struct sbx_error *err)
{
	struct stat status;

	if (geteuid() == 0 && stat(path, &status) == 0 && status.st_uid != 0)
		return sbx_fail(err, "git", "%s belongs to another user", path);
	return 0;
}

static int ask_path(const struct repo *repo, const char *option, const char *other,
                    struct sbx_buffer *lines, struct sbx_error *err)
{
	const struct sbx_git discover = { .worktree = repo->top };

	if (SBX_GIT(&discover, NULL, lines, err, "rev-parse", "--path-format=absolute", option,
	            other) < 0)
		return -1;
	return lines->length && *lines->data == '/'
	               ? 0
	               : sbx_fail(err, "git", "git is older than 2.31");
}

/* Git need not be asked again about a plain folder of ours that it has accepted once. */
static bool recognise(struct repo *repo, const char *identity)
{
	SBX_AUTO_FREE char *entry = sbx_path_join(repo->top, ".git");
	SBX_AUTO_FREE char *found = identity ? sbx_file_identity(AT_FDCWD, entry) : NULL;
	SBX_AUTO_FD int folder = found ? open(entry, O_PATH | O_NOFOLLOW | O_CLOEXEC) : -1;
	struct stat status;

	if (!sbx_equal(found, identity) || fstat(folder, &status) < 0 ||
	    status.st_uid != geteuid() || faccessat(folder, "HEAD", R_OK, 0) < 0 ||
	    faccessat(folder, "commondir", F_OK, 0) == 0)
		return false;
	repo->gitdir = sbx_strdup(entry);
	repo->common = SBX_TAKE(entry);
	return true;
}

static int locate(struct repo *repo, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) both = { 0 };
	SBX_AUTO(sbx_buffer) first = { 0 };

	if (ask_path(repo, "--git-dir", "--git-common-dir", &both, err) < 0)
		return -1;

	size_t split = strcspn(both.data, "\n") + 1;

	/* With a newline in a path, only asking again tells where the first one ends. */
	if (split + strcspn(both.data + split, "\n") + 1 != both.length) {
		if (ask_path(repo, "--git-dir", NULL, &first, err) < 0)
			return -1;
		split = first.length;
	}
	if (split >= both.length)
		return sbx_fail(err, "git", "it has moved just now");
	repo->gitdir = sbx_strndup(both.data, split - 1);
	repo->common = sbx_strndup(both.data + split, both.length - split - 1);
	if (sbx_equal(repo->gitdir, repo->top))
		return sbx_fail(err, "git", "it is not a git directory");
	return check_owner(repo->common, err);
}

int repo_find(struct repo *repo, struct site *site, const char *top, const char *identity,
              struct sbx_error *err)
{
	repo->site = site;
	repo->top = sbx_strdup(top);
	repo->empty = site_scratch(site, err);
	if (!repo->empty)
		return -1;
	if (!recognise(repo, identity) && locate(repo, err) < 0) {
		/* A git that was killed, or could not start, has said nothing of the folder. */
		if (!sbx_equal(err->code, "system") || sbx_errno_is_absence(err->number))
			snprintf(err->code, sizeof(err->code), "not_a_repository");
		return -1;
	}
	repo->git = (struct sbx_git){ .worktree = repo->empty,
		                      .gitdir = repo->gitdir,
		                      .anchor = site->root < 0 ? NULL : site->project,
		                      .anchor_fd = site->root };
	return 0;
}

int repo_read_config(struct repo *repo, struct sbx_error *err)
{
	/* An include can depend on where the working tree is. Git reads nothing in it for this. */
	const struct sbx_git git = { .worktree = repo->top, .gitdir = repo->gitdir };

	config_release(&repo->config);
	if (config_read(&repo->config, &git, NULL, err) < 0)
		return -1;
	repo->sha256 = sbx_equal(config_get(&repo->config, "extensions.objectformat"), "sha256");
	repo->sparse = config_is_on(&repo->config, "core.sparsecheckout");
	repo->partial = config_is_on(&repo->config, "remote.*.promisor") ||
	                config_get(&repo->config, "extensions.partialclone");
	return 0;
}

int repo_open(struct repo *repo, struct site *site, const char *top, const char *identity,
              struct sbx_error *err)
{
	return repo_find(repo, site, top, identity, err) < 0 ? -1 : repo_read_config(repo, err);
}

int repo_reopen(struct repo *repo, struct site *site, const char *top, const char *identity,
                struct sbx_error *err)
{
	if (repo_open(repo, site, top, identity, err) < 0)
		return -1;

	SBX_AUTO_FREE char *found = sbx_file_identity(AT_FDCWD, repo->gitdir);

	/* No sandbox can replace the project's own, which the user may have moved to a new disk. */
	if (!sbx_path_within(site->project, top) && !sbx_equal(found, identity))
		return sbx_fail(err, "not_a_repository", "another repository has taken its place");
	return 0;
}

void repo_release(struct repo *repo)
{
	free(repo->top);
	free(repo->gitdir);
	free(repo->common);
	free(repo->empty);
	config_release(&repo->config);
}

bool repo_shows(const struct repo *repo, const char *path)
{
	const char *subfolder = sbx_path_within(repo->site->project, repo->top);

	return !subfolder || sbx_path_within(path, subfolder);
}

char *repo_to_project(const struct repo *repo, const char *path)
{
	SBX_AUTO_FREE char *absolute = sbx_path_join(repo->top, path);

	return sbx_strdup(sbx_path_within(absolute, repo->site->project));
}

bool repo_may_link(const struct repo *repo)
{
	SBX_AUTO_FREE char *own = sbx_path_join(repo->site->project, ".git");

	return sbx_path_within(repo->common, own) ||
	       !sbx_path_within(repo->common, repo->site->project);
}

int repo_borrow(const struct repo *repo, const char *gitdir, const char *alternates,
                struct sbx_error *err)
{
	SBX_AUTO_FD int common = open(repo->common, O_PATH | O_CLOEXEC);
	SBX_AUTO_FREE char *refs = sbx_path_join(gitdir, "refs");

	if (sbx_folder_make(refs, err) < 0 ||
	    copy_file(common, "shallow", gitdir, "shallow", SHALLOW_MAX_BYTES, err) < 0)
		return -1;
	return put_text(gitdir, "objects/info/alternates", alternates, err);
}

static void add_alternate(struct sbx_buffer *lines, const char *folder, const char *name)
{
	SBX_AUTO_FREE char *path = sbx_path_join(folder, name);

	sbx_git_quote(lines, path);
	sbx_buffer_add_text(lines, "\n");
}

int repo_borrow_too(const struct repo *repo, const char *scratch, const char *folder,
                    const char *name, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) alternates = { 0 };

	add_alternate(&alternates, repo->common, "objects");
	add_alternate(&alternates, folder, name);
	return put_text(scratch, "objects/info/alternates", alternates.data, err);
}

char *repo_make_scratch(const struct repo *repo, struct sbx_git *git, struct sbx_error *err)
{
	SBX_AUTO_FREE char *gitdir = site_scratch(repo->site, err);
	SBX_AUTO(sbx_buffer) alternates = { 0 };
	SBX_AUTO_FREE char *config = sbx_format(
		"[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = %s\n%s",
		repo->sha256 ? "sha256" : "sha1", repo->partial ? "partialclone = nowhere\n" : "");

	add_alternate(&alternates, repo->common, "objects");
	if (!gitdir || repo_borrow(repo, gitdir, alternates.data, err) < 0 ||
	    put_text(gitdir, "config", config, err) < 0 ||
	    put_text(gitdir, "HEAD", "ref: refs/heads/main\n", err) < 0)
		return NULL;
	*git = (struct sbx_git){ .worktree = repo->empty, .gitdir = gitdir, .is_scratch = true };
	return SBX_TAKE(gitdir);
}
