/*
 * sbx-diff - list what differs between two snapshots; `sbx-snapshot diff` runs it
 * Input:  one sbx_diff_request.  Output: one sbx_diff.
 * Trust:  a sandbox chose every name and byte that is compared. It can read only the store.
 */
#include "confine/daemon.h"
#include "store/compare.h"
#include "store/content.h"
#include "workspace/git.h"

#include <git2.h>

#define PATCHES_MAX_BYTES (64 * SBX_MIB)

static const struct sbx_entry absent;

struct differ {
	const struct sbx_store *store;
	bool patch;
	size_t patch_bytes;
};

/* One side of one file. */
struct side {
	char letter;
	const struct sbx_entry *entry;
	struct sbx_buffer text;
};

static void side_release(struct side *side)
{
	sbx_buffer_release(&side->text);
}

static unsigned git_mode(const struct sbx_entry *entry)
{
	return S_ISLNK(entry->mode) ? 0120000 : entry->mode & S_IXUSR ? 0100755 : 0100644;
}

static void add_name(struct sbx_buffer *out, char letter, const char *path)
{
	SBX_AUTO_FREE char *name = sbx_format("%c/%s", letter, path);

	sbx_git_quote(out, name);
}

static void add_side(struct sbx_buffer *out, const char *lead, const struct side *side,
                     const char *path)
{
	sbx_buffer_add_text(out, lead);
	if (side->entry->mode)
		add_name(out, side->letter, path);
	else
		sbx_buffer_add_text(out, "/dev/null");
}

static void add_head(struct sbx_buffer *out, const struct sbx_difference *file)
{
	sbx_buffer_add_text(out, "diff --git ");
	add_name(out, 'a', file->path);
	sbx_buffer_add_text(out, " ");
	add_name(out, 'b', file->path);
	sbx_buffer_add_text(out, "\n");
	if (!file->older->mode)
		sbx_buffer_addf(out, "new file mode %o\n", git_mode(file->newer));
	else if (!file->newer->mode)
		sbx_buffer_addf(out, "deleted file mode %o\n", git_mode(file->older));
	else if (git_mode(file->older) != git_mode(file->newer))
		sbx_buffer_addf(out, "old mode %o\nnew mode %o\n", git_mode(file->older),
		                git_mode(file->newer));
}

struct hunks {
	struct sbx_change *change;
	struct sbx_buffer text;
};

static int add_hunk(SBX_UNUSED const git_diff_delta *delta, const git_diff_hunk *hunk,
                    void *context)
{
	struct hunks *hunks = context;

	sbx_buffer_add(&hunks->text, hunk->header, hunk->header_len);
	return 0;
}

static int add_line(SBX_UNUSED const git_diff_delta *delta, SBX_UNUSED const git_diff_hunk *hunk,
                    const git_diff_line *line, void *context)
{
	struct hunks *hunks = context;

	hunks->change->added_lines += line->origin == GIT_DIFF_LINE_ADDITION;
	hunks->change->deleted_lines += line->origin == GIT_DIFF_LINE_DELETION;
	if (strchr("+- ", line->origin))
		sbx_buffer_add(&hunks->text, &line->origin, 1);
	sbx_buffer_add(&hunks->text, line->content, line->content_len);
	return 0;
}

static int compare_lines(const struct side *older, const struct side *newer, struct hunks *hunks,
                         struct sbx_error *err)
{
	git_diff_options options = GIT_DIFF_OPTIONS_INIT;
	static bool started;

	started = started || git_libgit2_init() > 0;
	options.flags = GIT_DIFF_FORCE_TEXT;
	if (started && git_diff_buffers(older->text.data, older->text.length, "old",
	                                newer->text.data, newer->text.length, "new", &options, NULL,
	                                NULL, add_hunk, add_line, hunks) == 0)
		return 0;
	return sbx_fail(err, "diff", "cannot compare the versions of %s", hunks->change->path);
}

static bool is_binary(const struct side *side)
{
	return (side->entry->mode & SBX_IN_PIECES) ||
	       memchr(side->text.data, '\0', side->text.length);
}

static int diff_file(const struct differ *differ, struct sbx_change *change,
                     const struct sbx_difference *file, struct sbx_buffer *patch,
                     struct sbx_error *err)
{
	SBX_AUTO(side) older = { 'a', file->older };
	SBX_AUTO(side) newer = { 'b', file->newer };
	const char *end = strchr(file->path, ' ') ? "\t\n" : "\n";
	bool same = sbx_id_equal(&file->older->id, &file->newer->id);
	struct hunks hunks = { change };

	if (same && git_mode(file->older) == git_mode(file->newer))
		return 0;
	add_head(patch, file);
	if (same)
		return 0;
	if (sbx_content_read(differ->store, older.entry, &older.text, err) < 0 ||
	    sbx_content_read(differ->store, newer.entry, &newer.text, err) < 0)
		return -1;
	if (is_binary(&older) || is_binary(&newer)) {
		add_side(patch, "Binary files ", &older, file->path);
		add_side(patch, " and ", &newer, file->path);
		sbx_buffer_add_text(patch, " differ\n");
		return 0;
	}

	int result = compare_lines(&older, &newer, &hunks, err);

	if (hunks.text.length) {
		add_side(patch, "--- ", &older, file->path);
		sbx_buffer_add_text(patch, end);
		add_side(patch, "+++ ", &newer, file->path);
		sbx_buffer_add_text(patch, end);
		sbx_buffer_add(patch, hunks.text.data, hunks.text.length);
	}
	sbx_buffer_release(&hunks.text);
	return result;
}

static int describe(void *context, struct sbx_change *change,
                    const struct sbx_difference *difference, struct sbx_error *err)
{
	const struct sbx_entry *older =
		sbx_entry_is_blob(difference->older) ? difference->older : &absent;
	const struct sbx_entry *newer =
		sbx_entry_is_blob(difference->newer) ? difference->newer : &absent;
	SBX_AUTO(sbx_buffer) patch = { 0 };
	struct differ *differ = context;

	if (change->secret || change->uncovered || (older == &absent && newer == &absent))
		return 0;
	/* To git, a file that becomes a link is one that goes and one that comes. */
	if (older->mode && newer->mode && S_ISLNK(older->mode) != S_ISLNK(newer->mode)) {
		if (diff_file(differ, change,
		              &(struct sbx_difference){ change->path, older, &absent }, &patch,
		              err) < 0)
			return -1;
		older = &absent;
	}
	if (diff_file(differ, change, &(struct sbx_difference){ change->path, older, newer },
	              &patch, err) < 0)
		return -1;
	if (!differ->patch || !patch.length)
		return 0;
	if (differ->patch_bytes + patch.length > PATCHES_MAX_BYTES) {
		sbx_buffer_release(&patch);
		add_head(&patch, &(struct sbx_difference){ change->path, older, newer });
		sbx_buffer_add_text(&patch, "The lines are left out: the patches are too large.\n");
	}
	differ->patch_bytes += patch.length;
	change->patch = sbx_buffer_take(&patch);
	return 0;
}

static int run(const void *untyped, void *reply, struct sbx_error *err)
{
	const struct sbx_diff_request *request = untyped;
	SBX_AUTO(sbx_store) store = { 0 };
	SBX_AUTO(sbx_span) span = { 0 };
	struct differ differ = { &store, request->patch };
	const struct sbx_daemon_rights rights = { .read = { &(char *){ request->store }, 1 } };
	struct sbx_diff *diff = reply;

	*diff = (struct sbx_diff){ sbx_strdup(request->project), sbx_strdup(request->store),
		                   sbx_strdup(request->from), sbx_strdup(request->to) };
	sbx_strings_add_all(&diff->review, &request->review);
	/* Confined, libgit2 also starts at once: it cannot read the system's certificates. */
	if (sbx_store_open_to_read(&store, request->store, err) < 0 ||
	    sbx_confine_daemon(&rights, err) < 0 ||
	    sbx_span_read(&span, &store, request->from, request->to, err) < 0)
		return -1;
	return sbx_span_list(&span, &diff->changes, describe, &differ, err);
}

int main(int argc, char **argv)
{
	static const struct sbx_call call = { "diff", NULL, &sbx_diff_request_shape,
		                              &sbx_diff_shape };
	static const struct sbx_verb verbs[] = { { &call, run }, { 0 } };

	return sbx_stage_main(argc, argv, verbs);
}
