/*
 * The kernel tells no ordinary user who wrote a file, and anything inside can send a hook. So a
 * hook's word that it writes a file counts only for content: a file whose every line the sandbox
 * has spelled out, or could read in a file that is no secret, has nothing to keep from it.
 */
#include "supervisor.h"

#include "base/path.h"
#include "base/sorted.h"
#include "workspace/tokens.h"

#define MAX_CLAIMS 1024
#define MAX_LINES 8192 /* of one claim */
#define ALL_MAX_BYTES (8 * SBX_MIB)
#define LINE_OVERHEAD_BYTES 32

static struct claim *find(const struct watcher *watcher, const char *path)
{
	SBX_EACH(claim, &watcher->claims)
		if (sbx_equal(claim->path, path))
			return claim;
	return NULL;
}

static void drop(struct watcher *watcher, struct claim *claim)
{
	watcher->claimed_bytes -= claim->bytes;
	free(claim->path);
	sbx_strings_release(&claim->lines);
	memmove(claim, claim + 1,
	        (watcher->claims.items + --watcher->claims.count - claim) * sizeof(*claim));
}

/* The oldest, sparing those that have kept a file in sight. */
static struct claim *least_needed(const struct watcher *watcher)
{
	SBX_EACH(claim, &watcher->claims)
		if (!claim->has_served)
			return claim;
	return watcher->claims.items;
}

static void renew(struct watcher *watcher, const char *path, const struct sbx_strings *lines)
{
	struct claim *old = find(watcher, path);
	struct claim fresh = { sbx_strdup(path), .has_served = old && old->has_served };

	if (old)
		drop(watcher, old);
	sbx_strings_add_all(&fresh.lines, lines);
	SBX_EACH(line, lines)
		fresh.bytes += strlen(*line) + LINE_OVERHEAD_BYTES;
	watcher->claimed_bytes += fresh.bytes;
	*SBX_PUSH(&watcher->claims) = fresh;
	while (watcher->claims.count > MAX_CLAIMS || watcher->claimed_bytes > ALL_MAX_BYTES)
		drop(watcher, least_needed(watcher));
}

/* False for all but a regular file of text. `path` is absolute, and `root` says where from. */
static bool read_text(const char *root, const char *path, struct sbx_buffer *text)
{
	SBX_AUTO_FD int top = open(root, O_PATH | O_CLOEXEC);
	SBX_AUTO_FD int file = sbx_open_beneath(top, path + strlen("/"), O_RDONLY, 0);
	struct sbx_error ignored;
	struct stat status;

	return fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
	       sbx_buffer_read_all(text, file, SBX_TOKEN_FILE_MAX_BYTES, &ignored) == 0 &&
	       text->length && strlen(text->data) == text->length;
}

/* As the sandbox sees it. A secret that was just saved may be in sight, and does not count. */
static void add_plain_file(const struct supervisor *self, const char *path,
                           struct sbx_strings *lines)
{
	const struct sbx_record *record = &self->record;
	const char *relative = sbx_path_within(path, sbx_record_project(record));
	SBX_AUTO_FREE char *inside = sbx_format("/proc/%d/root", (int)self->watcher.init);
	SBX_AUTO(sbx_buffer) text = { 0 };

	if (relative && read_text(inside, path, &text) &&
	    (findings_match(&record->unmask, relative, true) ||
	     (!findings_match(&record->masks, relative, true) &&
	      !sbx_text_has_token(text.data, text.length))))
		sbx_strings_split(lines, text.data, '\n');
}

void claims_note(struct supervisor *self, const struct sbx_strings *paths, const char *spelled)
{
	SBX_AUTO(sbx_strings) lines = { 0 };

	if (!sbx_record_is_live_mount(&self->record))
		return;
	sbx_strings_split(&lines, spelled, '\n');
	SBX_EACH(path, paths) {
		const struct claim *earlier = find(&self->watcher, *path);

		if (earlier)
			sbx_strings_add_all(&lines, &earlier->lines);
		add_plain_file(self, *path, &lines);
		sbx_strings_sort_unique(&lines);
		if (lines.count > MAX_LINES)
			return;
	}
	SBX_EACH(path, paths)
		renew(&self->watcher, *path, &lines);
}

/* A tool may write NAME.tmp.SOMETHING, and then rename that. */
static struct claim *find_for_draft(const struct watcher *watcher, const char *path)
{
	const char *suffix = strstr(sbx_path_name(path), ".tmp.");
	SBX_AUTO_FREE char *final = suffix ? sbx_strndup(path, suffix - path) : NULL;

	return final ? find(watcher, final) : NULL;
}

bool claims_vouch(struct supervisor *self, const char *path)
{
	struct claim *claim = find(&self->watcher, path) ?: find_for_draft(&self->watcher, path);
	SBX_AUTO(sbx_buffer) text = { 0 };
	SBX_AUTO(sbx_strings) lines = { 0 };

	if (!claim || !read_text("/", path, &text))
		return false;
	sbx_strings_split(&lines, text.data, '\n');
	SBX_EACH(line, &lines)
		if (!sbx_sorted_has(&claim->lines, *line))
			return false;
	return claim->has_served = true;
}
