/*
 * Lets go of the snapshots that a sandbox no longer names. Its files are searched as text, so that
 * no member of theirs can be overlooked.
 */
#include "record/copy.h"

#include "store/id.h"

/* Other commands may be at work with snapshots that they have yet to name: the newest stay. */
#define SPARED_COUNT 8
/* Trimming flushes a file, so it waits until it is worth that. */
#define WORTH_COUNT 8
#define LINE_BYTES sizeof(struct sbx_id_text)
#define FILE_MAX_BYTES (512 * SBX_MIB)

static int read_names(const char *sandbox, struct sbx_buffer *text, struct sbx_error *err)
{
	SBX_AUTO_FREE char *record = sbx_sandbox_path(sandbox, SBX_RECORD_FILE);
	SBX_AUTO_FREE char *copy = sbx_sandbox_path(sandbox, SBX_COPY_STATE);

	if (sbx_file_read(AT_FDCWD, copy, FILE_MAX_BYTES, text, err) < 0 && err->number != ENOENT)
		return -1;
	return sbx_file_read(AT_FDCWD, record, FILE_MAX_BYTES, text, err);
}

static int rewrite(const char *sandbox, const char *holder, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) names = { 0 };
	SBX_AUTO(sbx_buffer) text = { 0 };
	SBX_AUTO(sbx_strings) held = { 0 };
	SBX_AUTO(sbx_strings) kept = { 0 }; /* the newest first */

	if (read_names(sandbox, &names, err) < 0 || !names.length ||
	    sbx_file_read(AT_FDCWD, holder, FILE_MAX_BYTES, &text, err) < 0)
		return -1;
	sbx_strings_split(&held, text.data, '\n');
	for (size_t i = held.count; i-- > 0;)
		if (!sbx_strings_has(&kept, held.items[i]) &&
		    (kept.count < SPARED_COUNT || strstr(names.data, held.items[i])))
			sbx_strings_add(&kept, held.items[i]);
	if (held.count < kept.count + WORTH_COUNT)
		return 0;
	text.length = 0;
	for (size_t i = kept.count; i-- > 0;)
		sbx_buffer_addf(&text, "\n%s", kept.items[i]);
	return sbx_file_replace(AT_FDCWD, holder, text.data, text.length, 0600, SBX_DURABLE, err);
}

void sbx_record_trim_snapshots(const struct sbx_record *record)
{
	SBX_AUTO_FREE char *store = sbx_project_path(sbx_record_project(record), "snapshots");
	struct sbx_error ignored;
	SBX_AUTO_FREE char *holder = sbx_snapshot_holder_path(store, record->name, &ignored);
	struct stat status;

	if (!holder || stat(holder, &status) < 0 ||
	    (size_t)status.st_size < (SPARED_COUNT + WORTH_COUNT) * LINE_BYTES)
		return;

	/* Whoever adds a line holds this lock. */
	SBX_AUTO_FD int lock = sbx_lock(AT_FDCWD, store, SBX_LOCK_TRY, &ignored);

	if (lock >= 0)
		rewrite(record->name, holder, &ignored);
}
