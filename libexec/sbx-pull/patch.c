/* Git writes the patch itself, in a repository of our own, so that `git apply` takes all of it. */
#include "pull.h"

#include "store/content.h"
#include "workspace/git.h"

/* How much content one run of git gets, beyond its last file. */
#define BATCH_BYTES (32 * SBX_MIB)
/* The branch "0" has the changed files as they were, and "1" as they are. */
#define COMMIT "commit refs/heads/%d\ncommitter <> 0 +0000\ndata 0\n"

/* The input of git-fast-import(1), which takes files byte for byte and with no working tree. */
struct import {
	const struct sbx_store *store;
	struct sbx_git git;
	struct sbx_buffer sides[2];
};

static void import_release(struct import *import)
{
	sbx_buffer_release(&import->sides[0]);
	sbx_buffer_release(&import->sides[1]);
}

static int flush(struct import *import, struct sbx_error *err)
{
	sbx_buffer_add(&import->sides[0], import->sides[1].data, import->sides[1].length);
	if (SBX_GIT(&import->git, &import->sides[0], NULL, err, "-c", "core.protectNTFS=false",
	            "-c", "core.compression=0", "-c", "fastimport.unpackLimit=0", "fast-import",
	            "--quiet", "--depth=0") < 0)
		return -1;
	import_release(import);
	for (int side = 0; side < 2; side++)
		sbx_buffer_addf(&import->sides[side], COMMIT "from refs/heads/%d^0\n", side, side);
	return 0;
}

static int add_file(const struct sbx_store *store, const char *path, const struct sbx_entry *entry,
                    struct sbx_buffer *side, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) ids = { 0 };
	SBX_AUTO(sbx_buffer) piece = { 0 };
	SBX_AUTO(sbx_buffer) content = { 0 };

	if (!sbx_entry_is_blob(entry))
		return 0;
	if (sbx_content_pieces(store, entry, &ids, err) < 0)
		return -1;
	for (size_t at = 0; at + SBX_ID_BYTES <= ids.length; at += SBX_ID_BYTES) {
		if (sbx_store_read(store, (void *)(ids.data + at), SBX_OBJECT_BLOB, &piece, err) <
		    0)
			return -1;
		sbx_buffer_add(&content, piece.data, piece.length);
	}
	sbx_buffer_addf(side, "M %s inline ",
	                S_ISLNK(entry->mode)    ? "120000"
	                : entry->mode & S_IXUSR ? "755"
	                                        : "644");
	sbx_git_quote(side, path);
	sbx_buffer_addf(side, "\ndata %zu\n", content.length);
	sbx_buffer_add(side, content.data, content.length);
	return 0;
}

static int add_change(void *context, const struct sbx_difference *change, struct sbx_error *err)
{
	struct import *import = context;

	if (add_file(import->store, change->path, change->older, &import->sides[0], err) < 0 ||
	    add_file(import->store, change->path, change->newer, &import->sides[1], err) < 0)
		return -1;
	return import->sides[0].length + import->sides[1].length < BATCH_BYTES ? 0
	                                                                       : flush(import, err);
}

/* Wherever it runs in a repository, `git apply` reads paths from the top. */
static int make_patch(struct job *job, const struct sbx_offer *offer, struct sbx_buffer *patch,
                      struct sbx_error *err)
{
	const char *prefix = offer->history.prefix ?: "";
	SBX_AUTO_FREE char *old = sbx_format("--src-prefix=a/%s%s", prefix, *prefix ? "/" : "");
	SBX_AUTO_FREE char *new = sbx_format("--dst-prefix=b/%s%s", prefix, *prefix ? "/" : "");
	SBX_AUTO(import) import = { &job->store,
		                    { job->scratch, job->scratch, .is_scratch = true } };
	SBX_AUTO(sbx_span) work = { 0 };
	const struct sbx_difference whole = { "", &work.from.root, &work.to.root };

	for (int side = 0; side < 2; side++)
		sbx_buffer_addf(&import.sides[side], COMMIT, side);
	if (sbx_store_open_to_read(&job->store, job->store_path, err) < 0 ||
	    sbx_span_read(&work, &job->store, offer->base, offer->tip, err) < 0 ||
	    sbx_folder_make(job->scratch, err) < 0 ||
	    SBX_GIT(&import.git, NULL, NULL, err, "init", "--quiet", "--template=",
	            offer->history.sha256 ? "--object-format=sha256" : "--object-format=sha1") <
	            0 ||
	    sbx_compare(&job->store, &whole, add_change, &import, err) < 0 ||
	    flush(&import, err) < 0)
		return -1;
	return SBX_GIT(&import.git, NULL, patch, err, "diff-tree", "--binary", "--full-index", old,
	               new, "refs/heads/0", "refs/heads/1", "--");
}

static bool file_holds(const char *path, const struct sbx_buffer *patch)
{
	SBX_AUTO(sbx_buffer) text = { 0 };
	struct sbx_error ignored;

	return sbx_file_read(AT_FDCWD, path, patch->length, &text, &ignored) == 0 &&
	       text.length == patch->length && memcmp(text.data, patch->data, text.length) == 0;
}

static int write_patch(const struct sbx_pull_request *request, const struct sbx_buffer *patch,
                       struct sbx_error *err)
{
	const char *path = request->target;
	mode_t mask = umask(0);
	struct stat status;

	umask(mask);
	if (lstat(path, &status) == 0 && !file_holds(path, patch) &&
	    !(request->force && (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)))) {
		sbx_fail(err, "exists", "%s exists already", path);
		return sbx_hint(err, "choose another name; --force replaces a file");
	}
	return sbx_file_replace(AT_FDCWD, path, patch->data, patch->length, 0666 & ~mask,
	                        SBX_DURABLE, err);
}

int run_patch(const void *untyped, void *reply, struct sbx_error *err)
{
	const struct sbx_pull_request *request = untyped;
	const struct sbx_offer *offer = &request->offer;
	struct sbx_pulled *pulled = reply;
	SBX_AUTO(job) job = { .lock = -1 };
	SBX_AUTO(sbx_buffer) patch = { 0 };

	if (!request->target || *request->target != '/')
		return sbx_fail(err, "bad_value", "target: a patch needs an absolute path");
	if (job_open_offer(&job, offer, err) < 0 || make_patch(&job, offer, &patch, err) < 0)
		return -1;
	pulled->up_to_date = !patch.length;
	if (patch.length && write_patch(request, &patch, err) < 0)
		return -1;
	if (offer->history.side_refs.count) {
		sbx_strings_addf(&pulled->notices,
		                 "a patch has none of the commits on %s; a branch keeps them",
		                 offer->history.side_refs.items[0]);
		return 0;
	}
	if (offer->history.tags.count) {
		sbx_strings_addf(&pulled->notices,
		                 "a patch has no tags, such as %s; a branch keeps them",
		                 offer->history.tags.items[0]);
		return 0;
	}
	job_note_delivery(&job, offer, patch.length ? request->target : job.copy.destination);
	return job_save(&job, err);
}
