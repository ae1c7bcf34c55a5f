/* What is committed is no secret. A sandbox sees the committed content of one, or nothing. */
#include "base/path.h"
#include "copy.h"
#include "index.h"
#include "objects.h"
#include "sow.h"

/* With more secrets than this, listing the whole commit beats naming each. */
#define NAMED_MAX_COUNT 256
#define SHOWN_MAX_BYTES (64 * SBX_MIB)

/* Paths here are relative to the working tree. */
struct masking {
	struct sowing *sowing;
	struct state committed; /* as index entries */
	struct state secrets;   /* the value is "masked", or "open" if the file is as committed */
	struct sbx_strings tracked;
	size_t shown; /* how many of those are dealt with */
	struct sbx_strings untracked;
	struct state originals; /* the open ones by their last name, with the path as the value */
};

static void masking_release(struct masking *masking)
{
	state_release(&masking->committed);
	state_release(&masking->secrets);
	sbx_strings_release(&masking->tracked);
	sbx_strings_release(&masking->untracked);
	state_release(&masking->originals);
}

static int read_committed(struct masking *masking, const struct sbx_strings *paths,
                          struct sbx_error *err)
{
	const char *commit = state_head_commit(&masking->sowing->base);
	SBX_AUTO(sbx_strings) arguments = { 0 };
	SBX_AUTO(sbx_buffer) lines = { 0 };

	if (!commit || paths->count == 0)
		return 0;
	sbx_strings_split(&arguments, "ls-tree -r -z --full-tree", ' ');
	sbx_strings_add(&arguments, commit);
	sbx_strings_add(&arguments, "--");
	if (paths->count <= NAMED_MAX_COUNT)
		sbx_strings_add_all(&arguments, paths);
	if (sbx_git_run(&masking->sowing->repo->git, (const char *const *)arguments.items, NULL,
	                &lines, err) < 0)
		return -1;
	SBX_GIT_EACH(line, &lines, '\0') {
		const char *mode = strsep(&line, " ");
		const char *id = strsep(&line, " ") ? strsep(&line, "\t") : NULL;
		SBX_AUTO_FREE char *value = line ? sbx_format("H %s %s 0", mode, id) : NULL;

		if (value)
			state_add(&masking->committed, PART_INDEX, line, value);
	}
	state_sort(&masking->committed);
	return 0;
}

void masks_exclude(struct sbx_buffer *excludes, const char *path)
{
	sbx_buffer_add_text(excludes, "/");
	for (; *path; path++) {
		if (strchr("\\*?[ ", *path))
			sbx_buffer_add_text(excludes, "\\");
		sbx_buffer_add(excludes, strchr("\r\n", *path) ? "?" : path, 1);
	}
	sbx_buffer_add_text(excludes, "\n");
}

/* Covers `path` with the bundle's file `shown`, or with nothing if that is NULL. */
static void mask(struct masking *masking, const char *path, const char *shown)
{
	struct sowing *sowing = masking->sowing;
	SBX_AUTO_FREE char *target = sbx_path_join(sowing->repo->top, path);
	struct sbx_mount *mount = sbx_mounts_add(
		&sowing->seed->mounts, shown ? SBX_MOUNT_READ_ONLY : SBX_MOUNT_HIDE, target, shown);

	mount->owned = shown != NULL;
	mount->optional = !shown;
	landmarks_add(&sowing->seed->masked, sowing->repo->site->project, target);
	state_add(&masking->secrets, PART_INDEX, path, "masked");
	masks_exclude(&sowing->excludes, path);
}

/* A folder with committed files in it is taken apart; any other is one mask. */
static int sort_out(struct masking *masking, const char *path, struct sbx_error *err)
{
	SBX_AUTO_FREE char *absolute = sbx_path_join(masking->sowing->repo->top, path);
	const char *entry = state_get(&masking->committed, PART_INDEX, path);
	const struct site *site = masking->sowing->repo->site;
	bool denied =
		sbx_strings_has(&site->request->denied, sbx_path_within(absolute, site->project));
	SBX_AUTO(sbx_strings) names = { 0 };
	struct stat status;

	sbx_strings_add(&masking->sowing->seed->sources.paths, absolute);
	if (lstat(absolute, &status) < 0)
		return errno == ENOENT ? 0 : sbx_fail_errno(err, "examine %s", absolute);
	if (S_ISLNK(status.st_mode))
		return 0;
	if (!denied && S_ISREG(status.st_mode) && (!entry || sbx_after(entry, "H 100"))) {
		sbx_strings_add(entry ? &masking->tracked : &masking->untracked, path);
		return 0;
	}
	if (denied || !S_ISDIR(status.st_mode) ||
	    !state_has_below(&masking->committed, PART_INDEX, path)) {
		mask(masking, path, NULL);
		return 0;
	}
	if (sbx_folder_list(AT_FDCWD, absolute, &names, err) < 0)
		return -1;
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *child = sbx_path_join(path, *name);

		if (sort_out(masking, child, err) < 0)
			return -1;
	}
	return 0;
}

/* A checkout may have turned LF into CRLF. */
static bool is_as_committed(const char *path, const char *content, size_t length)
{
	SBX_AUTO(sbx_buffer) file = { 0 };
	struct sbx_error ignored;
	size_t matched = 0;

	if (sbx_file_read(AT_FDCWD, path, SBX_MIN(2 * length, SHOWN_MAX_BYTES), &file, &ignored) <
	    0)
		return false;
	for (size_t i = 0; i < file.length; i++) {
		if (matched < length && file.data[i] == content[matched])
			matched++;
		else if (file.data[i] != '\r' || file.data[i + 1] != '\n')
			return false;
	}
	return matched == length;
}

static int show(void *context, SBX_UNUSED const char *id, const char *content, size_t length,
                struct sbx_error *err)
{
	struct masking *masking = context;
	const struct sowing *sowing = masking->sowing;
	const char *path = masking->tracked.items[masking->shown++];
	SBX_AUTO_FREE char *absolute = sbx_path_join(sowing->repo->top, path);
	SBX_AUTO_FREE char *shown = sbx_format("shown/%zu", sowing->seed->masked.count);

	if (content && is_as_committed(absolute, content, length)) {
		state_add(&masking->secrets, PART_INDEX, path, "open");
		state_add(&masking->originals, PART_INDEX, sbx_path_name(path), absolute);
		return 0;
	}
	mask(masking, path, content ? shown : NULL);
	return content ? put_file(sowing->bundle, shown, content, length, err) : 0;
}

static int show_tracked(struct masking *masking, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) ids = { 0 };

	SBX_EACH(path, &masking->tracked)
		value_list_objects(PART_INDEX, state_get(&masking->committed, PART_INDEX, *path),
		                   true, &ids);
	return objects_read_blobs(masking->sowing->repo, &ids, SIZE_MAX / 2, show, masking, err);
}

/* A build copies committed keys into its own folder, and fails if it cannot do so again. */
static bool is_copy_of_committed(const struct masking *masking, const char *path)
{
	const char *original = state_get(&masking->originals, PART_INDEX, sbx_path_name(path));
	SBX_AUTO_FREE char *absolute = sbx_path_join(masking->sowing->repo->top, path);
	SBX_AUTO(sbx_buffer) content = { 0 };
	struct sbx_error ignored;

	return original &&
	       sbx_file_read(AT_FDCWD, original, SHOWN_MAX_BYTES, &content, &ignored) == 0 &&
	       content.length && is_as_committed(absolute, content.data, content.length);
}

static void mask_untracked(struct masking *masking)
{
	state_sort(&masking->originals);
	SBX_EACH(path, &masking->untracked)
		if (!is_copy_of_committed(masking, *path))
			mask(masking, *path, NULL);
}

/* The file of a staged secret may be gone or harmless; it needs no mask then. */
static void add_staged(struct masking *masking)
{
	SBX_AUTO(sbx_strings) unlisted = { 0 };

	state_sort(&masking->secrets);
	SBX_EACH(path, &masking->sowing->staged_secrets)
		if (!state_get_above(&masking->secrets, PART_INDEX, *path))
			sbx_strings_add(&unlisted, *path);
	SBX_EACH(path, &unlisted)
		state_add(&masking->secrets, PART_INDEX, *path, "open");
	state_sort(&masking->secrets);
}

static bool is_committed_at(const struct masking *masking, const char *path)
{
	return state_get(&masking->committed, PART_INDEX, path) ||
	       state_has_below(&masking->committed, PART_INDEX, path);
}

/* A read-only file stays when a checkout drops it, and must not then look new. */
static void leave_out_covered(struct masking *masking, const struct sbx_strings *read_only)
{
	SBX_EACH(path, read_only) {
		if (!is_committed_at(masking, *path))
			continue;
		sbx_strings_add(&masking->sowing->seed->read_only, *path);
		sparse_leave_out(masking->sowing, *path);
		masks_exclude(&masking->sowing->excludes, *path);
	}
	SBX_EACH(secret, &masking->secrets.entries)
		if (sbx_equal(secret->value, "masked") && is_committed_at(masking, secret->key))
			sparse_leave_out(masking->sowing, secret->key);
}

static bool is_skipped(const struct masking *masking, const char *path)
{
	return !repo_shows(masking->sowing->repo, path) ||
	       sbx_path_holder(&masking->sowing->seed->read_only, path);
}

static void want_entry(struct changes *edits, const struct state *index, const char *path,
                       const char *value, bool skipped)
{
	const char *present = state_get(index, PART_INDEX, path);
	SBX_AUTO_FREE char *wanted = sbx_strdup(value);

	if (wanted && skipped)
		*wanted = 'S';
	if (!sbx_equal(present, wanted))
		changes_add(edits, PART_INDEX, path, present, wanted);
}

/* Secrets are staged as they are committed, and git skips the files that it cannot write. */
static void list_edits(const struct masking *masking, const struct state *index,
                       struct changes *edits)
{
	struct sowing *sowing = masking->sowing;

	SBX_EACH(entry, &index->entries) {
		if (state_get_above(&masking->secrets, PART_INDEX, entry->key)) {
			if (!state_get(&masking->committed, PART_INDEX, entry->key))
				want_entry(edits, index, entry->key, NULL, false);
		} else if (*entry->value == 'H' && is_skipped(masking, entry->key)) {
			want_entry(edits, index, entry->key, entry->value, true);
		} else if (*entry->value == 'S' && sowing->left_out.length &&
		           !sowing->repo->sparse) {
			/* Patterns override the marks that the user has set by hand. */
			sparse_leave_out(sowing, entry->key);
		}
	}
	SBX_EACH(entry, &masking->committed.entries) {
		const char *secret = state_get_above(&masking->secrets, PART_INDEX, entry->key);

		if (secret)
			want_entry(edits, index, entry->key, entry->value,
			           sbx_equal(secret, "masked") || is_skipped(masking, entry->key));
	}
}

static int edit_index(const struct masking *masking, struct sbx_error *err)
{
	const struct repo *repo = masking->sowing->repo;
	struct sbx_git git;
	SBX_AUTO_FREE char *scratch = index_borrow(repo, repo->gitdir, &git, err);
	SBX_AUTO(changes) edits = { 0 };
	SBX_AUTO(state) index = { 0 };

	if (!scratch || state_read_index(&index, &git, repo->sha256, err) < 0)
		return -1;
	list_edits(masking, &index, &edits);
	if (index_edit(repo, &git, &edits, err) < 0)
		return -1;

	SBX_AUTO_FD int edited = open(scratch, O_PATH | O_CLOEXEC);

	return copy_index(edited, masking->sowing->bundle, err);
}

/* Each entry of the index is either as in HEAD or staged, so this need not read it. */
static bool index_needs_edits(const struct masking *masking)
{
	SBX_EACH(change, &masking->sowing->staged)
		if (state_get_above(&masking->secrets, PART_INDEX, change->key))
			return true;
	return masking->sowing->left_out.length || !repo_shows(masking->sowing->repo, "");
}

static int write_index(const struct masking *masking, struct sbx_error *err)
{
	const struct sowing *sowing = masking->sowing;
	SBX_AUTO_FD int user = open(sowing->repo->gitdir, O_PATH | O_CLOEXEC);

	if (sbx_folder_make(sowing->private, err) < 0 ||
	    (index_needs_edits(masking) ? edit_index(masking, err)
	                                : copy_index(user, sowing->bundle, err)) < 0)
		return -1;

	SBX_AUTO_FD int bundle = open(sowing->bundle, O_PATH | O_CLOEXEC);

	return copy_index(bundle, sowing->private, err) < 0 ? -1 : 0;
}

int sow_masks(struct sowing *sowing, struct sbx_error *err)
{
	const struct sbx_strings *secrets = sowing->secrets;
	SBX_AUTO(masking) masking = { sowing };
	SBX_AUTO(sbx_strings) paths = { 0 };
	SBX_AUTO(sbx_strings) read_only = { 0 };

	SBX_EACH(secret, secrets) {
		SBX_AUTO_FREE char *absolute = sbx_path_join(sowing->repo->site->project, *secret);

		sbx_strings_add(&paths, sbx_path_within(absolute, sowing->repo->top));
	}
	sbx_strings_add_all(&paths, &sowing->staged_secrets);
	sparse_list_read_only(sowing, &read_only);
	sbx_strings_add_all(&paths, &read_only);
	if (read_committed(&masking, &paths, err) < 0)
		return -1;
	for (size_t i = 0; i < secrets->count; i++)
		if (sort_out(&masking, paths.items[i], err) < 0)
			return -1;
	if (show_tracked(&masking, err) < 0)
		return -1;
	mask_untracked(&masking);
	add_staged(&masking);
	leave_out_covered(&masking, &read_only);
	return write_index(&masking, err);
}
