#include "timeline/log.h"

#include "base/text.h"

int sbx_timeline_load(const char *path, struct sbx_steps *lines, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) text = { 0 };

	if (sbx_file_read(AT_FDCWD, path, SBX_TIMELINE_MAX_BYTES, &text, err) < 0)
		return err->number == ENOENT ? 0 : -1;
	if (sbx_timeline_check_head(path, text.data, text.length, err) < 0)
		return -1;
	/* What follows the last newline is still being written. */
	for (const char *start = text.length ? strchr(text.data, '\n') : NULL, *end;
	     start && (end = strchr(++start, '\n')); start = end)
		if (sbx_shape_parse(&sbx_step_shape, start, end - start, SBX_PUSH(lines), err) <
		    0) {
			sbx_hint(err,
			         "remove that line, or the file; a whole undo does without it");
			return sbx_prefix(err, "%s is damaged in line %zu", path, lines->count + 1);
		}
	return 0;
}

const struct sbx_step *sbx_timeline_standing_undo(const struct sbx_steps *lines)
{
	size_t redone = 0;

	for (size_t i = lines->count; i-- > 0;) {
		redone += lines->items[i].kind == SBX_STEP_REDO;
		if (lines->items[i].kind == SBX_STEP_UNDO && !redone--)
			return &lines->items[i];
	}
	return NULL;
}

const struct sbx_step *sbx_timeline_find(const struct sbx_steps *lines, const char *number,
                                         struct sbx_error *err)
{
	int64_t wanted, last = 0;

	if (!sbx_text_to_int(number, 0, INT64_MAX, &wanted))
		wanted = -1;
	SBX_EACH(line, lines) {
		if (line->kind != SBX_STEP_CALL && line->kind != SBX_STEP_START)
			continue;
		if (line->number == wanted)
			return line;
		last = SBX_MAX(last, line->number);
	}
	if (lines->count)
		sbx_fail(err, "usage", "there is no step '%s': they go from 0, the start, to %lld",
		         number, (long long)last);
	else
		sbx_fail(err, "no_timeline",
		         "there are no steps, as no agent has made a tool call, "
		         "or the timeline was lost to a full or damaged disk");
	return NULL;
}
