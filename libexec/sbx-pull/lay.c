#include "pull.h"

#include "base/path.h"
#include "base/random.h"
#include "store/content.h"
#include "store/sorted.h"

struct laying {
	const struct sbx_store *store;
	struct sbx_strings files, folders; /* sorted */
	struct laid *laid;
};

static void laying_release(struct laying *laying)
{
	sbx_strings_release(&laying->files);
	sbx_strings_release(&laying->folders);
}

static int lay_file(const struct sbx_store *store, int folder, const struct sbx_entry *entry,
                    struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) target = { 0 };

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

static int lay_folder(struct laying *laying, int at, const char *name, const char *path,
                      const struct sbx_entry *folder, struct sbx_error *err)
{
	SBX_AUTO(sbx_tree) tree = { 0 };
	SBX_AUTO_FD int fd = -1;

	if (mkdirat(at, name, 0755) < 0 || (fd = openat(at, name, O_PATH | O_CLOEXEC)) < 0)
		return sbx_fail_errno(err, "create %s/%s", laying->laid->folder, path);
	if (sbx_tree_read(laying->store, folder, &tree, err) < 0)
		return -1;
	SBX_EACH(entry, &tree) {
		SBX_AUTO_FREE char *child = sbx_path_join(path, entry->name);
		int result = 0;

		if (entry->mode & SBX_UNCOVERED)
			sbx_strings_add(&laying->laid->unseen, child);
		else if (S_ISDIR(entry->mode) && sbx_sorted_has(&laying->folders, child))
			result = lay_folder(laying, fd, entry->name, child, entry, err);
		else if (sbx_entry_is_blob(entry) &&
		         (is_rule(entry) || sbx_sorted_has(&laying->files, child)))
			result = lay_file(laying->store, fd, entry, err);
		if (result < 0)
			return -1;
		if (is_rule(entry) && !sbx_sorted_has(&laying->files, child))
			sbx_strings_add(&laying->laid->rules, child);
	}
	return 0;
}

int lay_out(const struct job *job, const struct sbx_entry *root, const struct sbx_strings *paths,
            bool content, struct laid *laid, struct sbx_error *err)
{
	SBX_AUTO(laying) laying = { &job->store, .laid = laid };
	SBX_AUTO_FREE char *name = sbx_random_hex(8);

	SBX_EACH(path, paths)
		for (const char *slash = *path; (slash = strchr(slash, '/')); slash++)
			*SBX_PUSH(&laying.folders) = sbx_strndup(*path, slash - *path);
	if (content)
		sbx_strings_add_all(&laying.files, paths);
	sbx_strings_sort_unique(&laying.folders);
	sbx_strings_sort_unique(&laying.files);
	laid->folder = sbx_path_join(job->scratch, name);
	if (sbx_folder_make(job->scratch, err) < 0)
		return -1;

	/* When root pulls, git runs as the project's owner, who must be able to read these. */
	mode_t mask = umask(022);
	int result = lay_folder(&laying, AT_FDCWD, laid->folder, "", root, err);

	umask(mask);
	sbx_strings_sort_unique(&laid->unseen);
	return result;
}

void laid_release(struct laid *laid)
{
	free(laid->folder);
	sbx_strings_release(&laid->rules);
	sbx_strings_release(&laid->unseen);
}

static int note_file(void *paths, const struct sbx_difference *difference,
                     SBX_UNUSED struct sbx_error *err)
{
	if (sbx_entry_is_blob(difference->older) || sbx_entry_is_blob(difference->newer))
		sbx_strings_add(paths, difference->path);
	return 0;
}

int list_changed_files(const struct sbx_span *span, struct sbx_strings *paths,
                       struct sbx_error *err)
{
	const struct sbx_difference whole = { "", &span->from.root, &span->to.root };

	return sbx_compare(span->store, &whole, note_file, paths, err);
}
