#include "worktrees.h"

#include "base/path.h"
#include "base/places.h"
#include "copy.h"
#include "seed.h"

#include <limits.h>

#define OUTSIDE_MAX_COUNT ((size_t)256)

SBX_SHAPE(worktree, SBX_BYTES(worktree, pointer, .required = true),
          SBX_BYTES(worktree, gitdir, .required = true));

/* The only line of a small file that has one name. An empty file gives "". */
static char *read_line(int root, const char *path)
{
	SBX_AUTO_FD int file = sbx_open_beneath(root, path, O_RDONLY, 0);
	SBX_AUTO(sbx_buffer) text = { 0 };
	struct sbx_error ignored;
	struct stat status;

	if (file < 0 || fstat(file, &status) < 0 || !S_ISREG(status.st_mode) ||
	    status.st_nlink != 1 || sbx_buffer_read_all(&text, file, PATH_MAX, &ignored) < 0)
		return NULL;
	if (!text.length)
		return sbx_strdup("");
	if (strcspn(text.data, "\r\n") != text.length - 1)
		return NULL;
	return sbx_strndup(text.data, text.length - 1);
}

char *pointer_read(int project, const char *path)
{
	SBX_AUTO_FREE char *line = read_line(project, path);

	if (!line || !*line)
		return SBX_TAKE(line);

	const char *gitdir = sbx_after(line, "gitdir: ");

	return gitdir && *gitdir == '/' && sbx_path_is_plain(gitdir + 1) ? sbx_strdup(gitdir)
	                                                                 : NULL;
}

static char *place_in_private(const char *gitdir, const char *file)
{
	SBX_AUTO_FREE char *folder = sbx_path_join("worktrees", sbx_path_name(gitdir));

	return sbx_path_join(folder, file);
}

void worktrees_find(const struct site *site, int private, const struct sbx_strings *pointers,
                    struct worktrees *found)
{
	SBX_EACH(pointer, pointers) {
		SBX_AUTO_FREE char *gitdir = pointer_read(site->root, *pointer);
		SBX_AUTO_FREE char *file = place_in_private(gitdir ?: "", "gitdir");
		SBX_AUTO_FREE char *way_back = read_line(private, file);
		SBX_AUTO_FREE char *absolute = sbx_path_join(site->project, *pointer);

		if (gitdir && *gitdir && sbx_equal(way_back, absolute))
			*SBX_PUSH(found) =
				(struct worktree){ sbx_strdup(*pointer), SBX_TAKE(gitdir) };
	}
}

static void list_outside(const struct site *site, int private, struct sbx_strings *folders)
{
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error ignored;

	if (list_beneath(private, "worktrees", &names, &ignored) < 0)
		return;
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *file = place_in_private(*name, "gitdir");
		SBX_AUTO_FREE char *pointer = read_line(private, file);

		if (!pointer || *pointer != '/' || sbx_path_within(pointer, site->project))
			continue;
		/* The home itself stands for those past the limit. */
		if (folders->count >= OUTSIDE_MAX_COUNT) {
			*SBX_PUSH(folders) = sbx_place(SBX_PLACE_HOME, "");
			return;
		}
		*SBX_PUSH(folders) = sbx_path_parent(pointer);
	}
}

void worktrees_list_outside(const struct site *site, const struct session *session,
                            struct sbx_strings *folders)
{
	SBX_EACH(checkout, &session->checkouts) {
		SBX_AUTO_FREE char *bundle = bundle_path(site, checkout->top);
		SBX_AUTO_FREE char *path = sbx_path_join(bundle, "git");
		SBX_AUTO_FD int private = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);

		list_outside(site, private, folders);
	}
}

/* What takes the files of a folder inside away without a question, or NULL. */
static const char *end_of(const char *folder)
{
	static char *in_memory[] = { "/tmp", "/var/tmp", "/run", "/dev/shm" };
	SBX_AUTO_FREE char *home = sbx_place(SBX_PLACE_HOME, "");
	const char *in_home = sbx_path_within(folder, home);

	if (in_home)
		return sbx_path_within(in_home, ".cache") ? "the project's caches are pruned"
		                                          : NULL;
	return sbx_path_holder(&(struct sbx_strings){ in_memory, SBX_COUNT(in_memory) }, folder)
	               ? "the sandbox stops"
	               : NULL;
}

bool worktree_tell_if_fleeting(const char *folder, struct sbx_strings *notices)
{
	SBX_AUTO_FREE char *pointer = sbx_path_join(folder, ".git");
	const char *end = end_of(folder);

	/* One in a granted folder is on the host, and stays. */
	if (!end || access(pointer, F_OK) == 0)
		return false;
	sbx_strings_addf(notices,
	                 "the worktree %s lasts only until %s: its commits are kept, and "
	                 "uncommitted work there is not",
	                 folder, end);
	return true;
}

/* `path` has two parts or three, and all but the last two exist in `to`. */
static bool move_entry(int from, int to, const char *path)
{
	SBX_AUTO_FREE char *parent = sbx_path_parent(path);
	const char *name = sbx_path_name(path);

	mkdirat(to, parent, 0700);

	SBX_AUTO_FD int source = sbx_open_beneath(from, parent, O_PATH | O_DIRECTORY, 0);
	SBX_AUTO_FD int target = sbx_open_beneath(to, parent, O_PATH | O_DIRECTORY, 0);

	return renameat(source, name, target, name) == 0;
}

/* What is only staged in a worktree is among these, and in no repository of the user's. */
static void move_objects(int from, int to)
{
	SBX_AUTO(sbx_strings) paths = { 0 };
	struct sbx_error ignored;

	if (find_objects(from, &paths, &ignored) < 0)
		return;
	mkdirat(to, "objects", 0700);
	SBX_EACH(path, &paths)
		move_entry(from, to, *path);
}

static int open_folder(const struct site *site, const struct worktree *worktree)
{
	SBX_AUTO_FREE char *path = sbx_path_parent(worktree->pointer);

	return sbx_open_beneath(site->root, path, O_PATH | O_DIRECTORY, 0);
}

static void explain(const struct site *site, const struct worktree *worktree, int kept)
{
	SBX_AUTO_FREE char *folder = sbx_path_parent(worktree->pointer);
	SBX_AUTO_FREE char *file = place_in_private(worktree->gitdir, "HEAD");
	SBX_AUTO_FREE char *head = read_line(kept, file);
	const char *branch = sbx_after(head ?: "", "ref: refs/heads/");

	sbx_strings_addf(site->notices,
	                 "%s is the sandbox's worktree%s%s: your repository gets its commits, and "
	                 "uncommitted work stays in that folder, where git works only inside this "
	                 "sandbox; see 'man sandbox-git'",
	                 *folder ? folder : ".", branch ? " of the branch " : "", branch ?: "");
}

void worktrees_keep(const struct site *site, const struct worktrees *worktrees, int private,
                    int kept)
{
	SBX_EACH(worktree, worktrees) {
		SBX_AUTO_FREE char *place = place_in_private(worktree->gitdir, "");
		SBX_AUTO_FD int folder = open_folder(site, worktree);

		if (move_entry(private, kept, place) && unlinkat(folder, ".git", 0) == 0)
			explain(site, worktree, kept);
	}
	if (worktrees->count)
		move_objects(private, kept);
}

static bool write_pointer(int folder, const char *gitdir)
{
	SBX_AUTO_FREE char *line = sbx_format("gitdir: %s\n", gitdir);
	SBX_AUTO_FD int file = sbx_open_beneath(folder, ".git", O_WRONLY | O_CREAT | O_EXCL, 0644);

	return file >= 0 && sbx_write_all(file, line, strlen(line)) == 0;
}

void worktrees_return(const struct site *site, const struct worktrees *worktrees, int kept,
                      int private)
{
	bool any = false;

	SBX_EACH(worktree, worktrees) {
		SBX_AUTO_FREE char *place = place_in_private(worktree->gitdir, "");
		SBX_AUTO_FD int folder = open_folder(site, worktree);

		if (folder < 0)
			continue;
		/* The pointer would join the sandbox's files to a git directory of the user's. */
		if (access(worktree->gitdir, F_OK) == 0)
			sbx_strings_addf(site->notices,
			                 "%s is not put back: you have a worktree of that name",
			                 worktree->pointer);
		else if (write_pointer(folder, worktree->gitdir))
			any |= move_entry(kept, private, place);
	}
	if (any)
		move_objects(kept, private);
}
