/*
 * Lets go of the snapshots that a sandbox no longer names. Its files are searched as text, so that
 * no member of theirs can be overlooked.
 */
#include "record/copy.h"

#include "base/sorted.h"
#include "record/timeline.h"

/* Other commands may be at work with snapshots that they have yet to name: the newest stay. */
#define SPARED_COUNT 8
/* Trimming flushes a file, so it waits until it is worth that. */
#define WORTH_COUNT 8
#define LINE_BYTES sizeof(struct sbx_id_text)
#define FILE_MAX_BYTES (512 * SBX_MIB)

static void list_ids(const char *text, struct sbx_strings *ids)
{
	static const char digits[] = "0123456789abcdef";

	for (size_t length; text && *(text += strcspn(text, digits)); text += length)
		if ((length = strspn(text, digits)) == 2 * SBX_ID_BYTES)
			*SBX_PUSH(ids) = sbx_strndup(text, length);
}

static int read_names(const char *sandbox, struct sbx_strings *ids, struct sbx_error *err)
{
	static const char *const files[] = { SBX_RECORD_FILE, SBX_COPY_STATE, SBX_TIMELINE_LOG,
		                             SBX_COPY_TIMELINE_LOG };

	for (size_t i = 0; i < SBX_COUNT(files); i++) {
		SBX_AUTO_FREE char *path = sbx_sandbox_path(sandbox, files[i]);
		SBX_AUTO(sbx_buffer) text = { 0 };

		if (sbx_file_read(AT_FDCWD, path, FILE_MAX_BYTES, &text, err) < 0 &&
		    (err->number != ENOENT || sbx_equal(files[i], SBX_RECORD_FILE)))
			return -1;
		list_ids(text.data, ids);
	}
	sbx_strings_sort_unique(ids);
	return 0;
}

static int rewrite(const char *sandbox, const char *holder, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) text = { 0 };
	SBX_AUTO(sbx_strings) names = { 0 };
	SBX_AUTO(sbx_strings) held = { 0 };
	SBX_AUTO(sbx_strings) newest = { 0 };
	SBX_AUTO(sbx_strings) older = { 0 };

	if (read_names(sandbox, &names, err) < 0 ||
	    sbx_file_read(AT_FDCWD, holder, FILE_MAX_BYTES, &text, err) < 0)
		return -1;
	sbx_strings_split(&held, text.data, '\n');
	for (size_t i = held.count; i-- > 0;) {
		if (sbx_strings_has(&newest, held.items[i]))
			continue;
		if (newest.count < SPARED_COUNT)
			sbx_strings_add(&newest, held.items[i]);
		else if (sbx_sorted_has(&names, held.items[i]))
			sbx_strings_add(&older, held.items[i]);
	}
	sbx_strings_sort_unique(&older);
	if (held.count < newest.count + older.count + WORTH_COUNT)
		return 0;
	text.length = 0;
	SBX_EACH(id, &older)
		sbx_buffer_addf(&text, "\n%s", *id);
	for (size_t i = newest.count; i-- > 0;)
		sbx_buffer_addf(&text, "\n%s", newest.items[i]);
	return sbx_file_replace(AT_FDCWD, holder, text.data, text.length, 0600, SBX_DURABLE, err);
}

void sbx_record_trim_snapshots(const struct sbx_record *record)
{
	SBX_AUTO_FREE char *store = sbx_record_store(record);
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
