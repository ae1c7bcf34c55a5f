#include "timeline/log.h"

const char *const sbx_step_kind_names[] = { "start", "prompt", "call",    "effect", "between",
	                                    "undo",  "redo",   "restore", NULL };

// clang-format off
SBX_SHAPE(sbx_step_file,
	SBX_BYTES(sbx_step_file, path, .required = true),
	SBX_ENUM(sbx_step_file, kind, sbx_change_kind_names));

SBX_SHAPE(sbx_step,
	SBX_ENUM(sbx_step, kind, sbx_step_kind_names, .required = true),
	SBX_INT(sbx_step, number, .sparse = true),
	SBX_INT(sbx_step, time_ms),
	SBX_BYTES(sbx_step, tool),
	SBX_BYTES(sbx_step, text),
	SBX_ENUM(sbx_step, verdict, sbx_step_verdict_names),
	SBX_BYTES(sbx_step, rule),
	SBX_BYTES(sbx_step, reason),
	SBX_STRUCT(sbx_step, work, sbx_work, .sparse = true),
	SBX_INT(sbx_step, file_count, .sparse = true),
	SBX_STRUCT_LIST(sbx_step, files, sbx_step_file, .sparse = true),
	SBX_BYTES_LIST(sbx_step, guarded, .sparse = true),
	SBX_INT(sbx_step, ended_ms, .sparse = true),
	SBX_BOOL(sbx_step, overlapped, .sparse = true),
	SBX_BYTES_LIST(sbx_step, hosts, .sparse = true),
	SBX_BYTES_LIST(sbx_step, refused, .sparse = true));
// clang-format on

void sbx_steps_release(struct sbx_steps *steps)
{
	SBX_EACH(step, steps)
		sbx_step_release(step);
	free(steps->items);
	*steps = (struct sbx_steps){ 0 };
}

int sbx_timeline_check_head(const char *path, const char *text, size_t length,
                            struct sbx_error *err)
{
	if (!length ||
	    memcmp(text, SBX_TIMELINE_HEAD, SBX_MIN(length, strlen(SBX_TIMELINE_HEAD))) == 0)
		return 0;
	sbx_fail(err, "bad_format", "%s has a format that this release cannot read", path);
	return sbx_hint(err, "use the release that wrote it, or remove it to start afresh");
}
