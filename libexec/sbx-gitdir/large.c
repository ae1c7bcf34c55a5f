/* The objects of Git LFS. One is lent if its pointer is, and one comes out if it fits its name. */
#include "base/digest.h"
#include "base/path.h"
#include "base/sorted.h"
#include "copy.h"
#include "intake.h"
#include "objects.h"
#include "seed.h"

#define POINTER "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %lld\n"

static int list_large_files(int at, const char *folder, struct sbx_strings *paths,
                            struct sbx_error *err)
{
	return FIND(at, folder, paths, err, HEX HEX, HEX HEX, HEX HEX HEX HEX "*");
}

/* Gives `ids` a line for each of `paths`: the id that a pointer to it has. */
static int hash_pointers(const struct repo *repo, int store, const struct sbx_strings *paths,
                         struct sbx_buffer *ids, struct sbx_error *err)
{
	SBX_AUTO_FREE char *scratch = site_scratch(repo->site, err);
	const struct sbx_git git = { .worktree = scratch, .gitdir = repo->gitdir };
	SBX_AUTO(sbx_buffer) names = { 0 };

	if (!scratch)
		return -1;
	SBX_EACH(path, paths) {
		SBX_AUTO_FREE char *name = sbx_format("pointer-%td", path - paths->items);
		struct stat status;
		long long bytes = fstatat(store, *path, &status, 0) == 0 ? status.st_size : -1;
		SBX_AUTO_FREE char *pointer = sbx_format(POINTER, sbx_path_name(*path), bytes);

		if (put_text(scratch, name, pointer, err) < 0)
			return -1;
		sbx_buffer_addf(&names, "%s\n", name);
	}
	return SBX_GIT(&git, &names, ids, err, "hash-object", "--no-filters", "--stdin-paths");
}

/* Lists, sorted, the ids of the objects that the bundle lends. */
static int list_lent(const struct repo *repo, const char *bundle, struct sbx_strings *ids,
                     struct sbx_error *err)
{
	SBX_AUTO_FD int folder = open(bundle, O_PATH | O_CLOEXEC);
	SBX_AUTO(sbx_strings) indexes = { 0 };
	SBX_AUTO(sbx_strings) loose = { 0 };

	if (FIND(folder, LENT "/pack", &indexes, err, "*.idx") < 0 ||
	    FIND(folder, LENT, &loose, err, HEX HEX, "*") < 0)
		return -1;
	SBX_EACH(path, &loose)
		sbx_strings_addf(ids, "%.2s%s", sbx_after(*path, LENT "/"), sbx_path_name(*path));
	SBX_EACH(index, &indexes) {
		SBX_AUTO_FREE char *path = sbx_path_join(bundle, *index);

		if (objects_list_pack(repo, path, ids, err) < 0)
			return -1;
	}
	sbx_strings_sort_unique(ids);
	return 0;
}

/* What cannot be linked is copied once, to the cache. */
static int lend_one(const struct repo *repo, int store, const char *path, const char *bundle,
                    struct sbx_error *err)
{
	SBX_AUTO_FREE char *place = sbx_format("%s/" LARGE "/%s", bundle, path);
	SBX_AUTO_FREE char *folder = sbx_path_parent(place);
	SBX_AUTO_FREE char *draft = sbx_path_join(bundle, "unfinished");
	SBX_AUTO_FREE char *copy = sbx_format("%s/%s.lfs", repo->site->cache, sbx_path_name(path));

	if (sbx_folder_make(folder, err) < 0)
		return -1;
	if (access(place, F_OK) == 0 || link(copy, place) == 0 ||
	    (repo_may_link(repo) && linkat(store, path, AT_FDCWD, place, 0) == 0))
		return 0;
	if (copy_file(store, path, "", draft, SIZE_MAX, err) < 0)
		return -1;
	if (rename(draft, place) < 0 || (link(place, copy) < 0 && errno != EEXIST))
		return sbx_fail_errno(err, "create %s", place);
	return 0;
}

int lend_large_files(const struct repo *repo, const char *bundle, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_path_join(repo->common, LARGE);
	SBX_AUTO_FD int store = open(folder, O_PATH | O_CLOEXEC);
	SBX_AUTO(sbx_strings) paths = { 0 };
	SBX_AUTO(sbx_strings) lent = { 0 };
	SBX_AUTO(sbx_buffer) pointers = { 0 };
	size_t cursor = 0;

	if (store >= 0 && list_large_files(store, "", &paths, err) < 0)
		return -1;
	if (paths.count && (hash_pointers(repo, store, &paths, &pointers, err) < 0 ||
	                    list_lent(repo, bundle, &lent, err) < 0))
		return -1;
	SBX_EACH(path, &paths)
		if (sbx_sorted_has(&lent, sbx_git_next(&pointers, &cursor, '\n') ?: "") &&
		    lend_one(repo, store, *path, bundle, err) < 0)
			return -1;
	return 0;
}

static int carry_large_file(const struct repo *repo, int private, const char *path,
                            struct sbx_error *err)
{
	const char *name = sbx_path_name(path);
	SBX_AUTO_FREE char *place =
		sbx_format("%s/lfs/objects/%.2s/%.2s/%s", repo->common, name, name + 2, name);
	SBX_AUTO_FREE char *folder = sbx_path_parent(place);
	SBX_AUTO_FREE char *draft = sbx_path_join(repo->common, "lfs/tmp/sandbox");
	SBX_AUTO(mapping) content = { 0 };

	if (access(place, F_OK) == 0)
		return 0;
	if (site_check_in_place(repo->site, err) < 0 ||
	    copy_file(private, path, "", draft, OBJECT_MAX_BYTES, err) < 0 ||
	    mapping_open(&content, draft, err) < 0)
		return -1;

	SBX_AUTO_FREE char *digest = sbx_digest_hex(content.bytes.data, content.bytes.length);

	if (!sbx_equal(digest, name)) {
		unlink(draft);
		return sbx_fail(err, "damaged", "%s does not hold what its name says", path);
	}
	if (site_check_in_place(repo->site, err) < 0 || sbx_folder_make(folder, err) < 0)
		return -1;
	return rename(draft, place) < 0 ? sbx_fail_errno(err, "create %s", place) : 0;
}

int intake_carry_large_files(const struct intake *intake, const struct repo *repo,
                             struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) paths = { 0 };

	if (list_large_files(intake->private, LARGE, &paths, err) < 0)
		return -1;
	SBX_EACH(path, &paths)
		if (carry_large_file(repo, intake->private, *path, err) < 0)
			return -1;
	return 0;
}
