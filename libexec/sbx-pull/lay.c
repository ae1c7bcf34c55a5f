#include "pull.h"

#include "base/path.h"
#include "base/sorted.h"
#include "store/content.h"

struct laying {
	const struct sbx_store *store;
	struct sbx_export_request *request;
	struct sbx_strings files, folders; /* sorted */
	struct sbx_strings unseen;
};

static void laying_release(struct laying *laying)
{
	sbx_strings_release(&laying->files);
	sbx_strings_release(&laying->folders);
	sbx_strings_release(&laying->unseen);
}

/* It is made only once a file needs it. */
struct place {
	struct place *above;
	const char *name;
	int fd;
};

static void place_release(struct place *place)
{
	sbx_close(&place->fd);
}

/* Sets errno like open(2). */
static int place_open(struct place *place)
{
	int at = place->above ? place_open(place->above) : AT_FDCWD;

	if (place->fd < 0 && at != -1 && mkdirat(at, place->name, 0755) == 0)
		place->fd = openat(at, place->name, O_PATH | O_CLOEXEC);
	return place->fd;
}

static int lay_file(const struct sbx_store *store, struct place *place,
                    const struct sbx_entry *entry, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) target = { 0 };
	int folder = place_open(place);

	if (folder < 0)
		return sbx_fail_errno(err, "create the folder of %s", entry->name);
	if (S_ISLNK(entry->mode)) {
		if (sbx_content_read(store, entry, &target, err) < 0)
			return -1;
		return symlinkat(target.data, folder, entry->name) < 0
		               ? sbx_fail_errno(err, "write %s", entry->name)
		               : 0;
	}

	SBX_AUTO_FD int file = sbx_open_beneath(folder, entry->name, O_WRONLY | O_CREAT | O_EXCL,
	                                        entry->mode & S_IXUSR ? 0755 : 0644);

	if (file < 0)
		return sbx_fail_errno(err, "write %s", entry->name);
	return sbx_content_write(store, entry, file, err);
}

static bool is_rule(const struct sbx_entry *entry)
{
	return S_ISREG(entry->mode) &&
	       (sbx_equal(entry->name, ".gitignore") || sbx_equal(entry->name, ".gitattributes"));
}

static int lay_folder(struct laying *laying, struct place *place, const char *path,
                      const struct sbx_entry *folder, struct sbx_error *err)
{
	SBX_AUTO(sbx_tree) tree = { 0 };

	if (sbx_tree_read(laying->store, folder, &tree, err) < 0)
		return -1;
	SBX_EACH(entry, &tree) {
		SBX_AUTO_FREE char *child = sbx_path_join(path, entry->name);
		SBX_AUTO(place) below = { place, entry->name, -1 };
		int result = 0;

		if (entry->mode & SBX_UNCOVERED)
			sbx_strings_add(&laying->unseen, child);
		else if (S_ISDIR(entry->mode) && sbx_sorted_has(&laying->folders, child))
			result = lay_folder(laying, &below, child, entry, err);
		else if (sbx_entry_is_blob(entry) &&
		         (is_rule(entry) || sbx_sorted_has(&laying->files, child)))
			result = lay_file(laying->store, place, entry, err);
		if (result < 0)
			return -1;
		if (is_rule(entry) && !sbx_sorted_has(&laying->files, child))
			sbx_strings_add(&laying->request->rules, child);
	}
	return 0;
}

int lay_out(const struct job *job, const struct sbx_entry *root, bool content,
            struct sbx_export_request *request, struct sbx_error *err)
{
	SBX_AUTO(laying) laying = { &job->store, request };
	SBX_AUTO(place) top = { NULL, request->files, -1 };

	SBX_EACH(path, &request->paths)
		for (const char *slash = *path; (slash = strchr(slash, '/')); slash++)
			*SBX_PUSH(&laying.folders) = sbx_strndup(*path, slash - *path);
	if (content)
		sbx_strings_add_all(&laying.files, &request->paths);
	sbx_strings_sort_unique(&laying.folders);
	sbx_strings_sort_unique(&laying.files);

	/* When root pulls, git runs as the project's owner, who must be able to read these. */
	mode_t mask = umask(022);
	int result = place_open(&top) < 0 ? sbx_fail_errno(err, "create %s", top.name)
	                                  : lay_folder(&laying, &top, "", root, err);

	umask(mask);
	sbx_strings_sort_unique(&laying.unseen);
	if (content)
		sbx_strings_release(&request->paths);
	SBX_EACH(path, &laying.files)
		if (!sbx_sorted_covers(&laying.unseen, *path))
			sbx_strings_add(&request->paths, *path);
	return result;
}
