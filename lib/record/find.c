/* Finding sandboxes by their project. */
#include "record/record.h"

#include "base/text.h"

void sbx_records_release(struct sbx_records *records)
{
	SBX_EACH(record, records)
		sbx_record_release(record);
	free(records->items);
	*records = (struct sbx_records){ 0 };
}

/* Parsing is most of the cost of a record, so first see whether its text has the path at all. */
static bool mentions(const char *name, const struct sbx_buffer *quoted_project)
{
	SBX_AUTO_FREE char *path = sbx_sandbox_path(name, SBX_RECORD_FILE);
	SBX_AUTO(sbx_buffer) text = { 0 };
	struct sbx_error ignored;

	return sbx_file_read(AT_FDCWD, path, SBX_JSON_MAX_BYTES, &text, &ignored) == 0 &&
	       memmem(text.data, text.length, quoted_project->data, quoted_project->length - 1);
}

int sbx_record_find(const char *project, struct sbx_records *records, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_sandbox_path("", "");
	SBX_AUTO_FREE char *encoded = sbx_bytes_encode(project);
	SBX_AUTO_JSON jv string = jv_string(encoded);
	SBX_AUTO(sbx_buffer) quoted = { 0 };
	SBX_AUTO(sbx_strings) names = { 0 };

	if (sbx_folder_list(AT_FDCWD, folder, &names, err) < 0)
		return -1;
	sbx_json_print(&quoted, string, SBX_JSON_COMPACT);
	SBX_EACH(name, &names) {
		struct sbx_record record = { 0 };
		struct sbx_error ignored;

		if (mentions(*name, &quoted) && sbx_record_load(*name, &record, &ignored) == 0 &&
		    sbx_equal(sbx_record_project(&record), project))
			*SBX_PUSH(records) = record;
		else
			sbx_record_release(&record);
	}
	return 0;
}

static int list_here(struct sbx_strings *names, struct sbx_error *err)
{
	SBX_AUTO_FREE char *here = getcwd(NULL, 0);
	SBX_AUTO(sbx_records) records = { 0 };

	if (!here)
		return sbx_fail_errno(err, "find the current folder");
	if (sbx_record_find(here, &records, err) < 0)
		return -1;
	SBX_EACH(record, &records)
		sbx_strings_add(names, record->name);
	return 0;
}

char *sbx_record_choose(const struct sbx_strings *words, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	if (words->count)
		return sbx_strdup(words->items[0]);
	if (list_here(&names, err) < 0)
		return NULL;
	if (names.count == 1)
		return sbx_strdup(names.items[0]);

	SBX_AUTO_FREE char *choices = sbx_strings_join(&names, ", ");

	sbx_fail(err, "usage", "this folder has %s",
	         names.count ? "several sandboxes" : "no sandbox");
	sbx_hint(err, "name one%s%s", names.count ? ": " : " of those that 'sandbox list' shows",
	         choices);
	return NULL;
}
