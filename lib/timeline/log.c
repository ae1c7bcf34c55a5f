#include "timeline/log.h"

#include "base/clock.h"
#include "store/compare.h"

/* The sandbox's own lines stop here, which leaves room for the user's undos. */
#define CALLS_MAX_BYTES (SBX_TIMELINE_MAX_BYTES / 2)

static void learn_from(struct sbx_timeline_log *log, const char *line, size_t length)
{
	SBX_AUTO(sbx_step) step = { 0 };
	struct sbx_error ignored;

	if (sbx_shape_parse(&sbx_step_shape, line, length, &step, &ignored) < 0)
		return;
	if (step.kind == SBX_STEP_CALL && !log->calls)
		log->calls = step.number;
	if (step.work.tree.after && !log->tree) {
		log->tree = SBX_TAKE(step.work.tree.after);
		log->git = SBX_TAKE(step.work.git.after);
	}
}

/* From the end, so that the cost does not grow with the log. */
static void read_tail(struct sbx_timeline_log *log, const char *text, size_t length)
{
	for (const char *newline;
	     !(log->calls && log->tree) && (newline = memrchr(text, '\n', length));
	     length = newline - text)
		learn_from(log, newline + 1, text + length - (newline + 1));
}

int sbx_timeline_log_open(struct sbx_timeline_log *log, const char *path, struct sbx_error *err)
{
	SBX_AUTO(sbx_mapping) old = { 0 };
	int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);

	if (file < 0)
		return sbx_fail_errno(err, "open %s", path);
	*log = (struct sbx_timeline_log){ sbx_strdup(path), file };
	if (lseek(file, 0, SEEK_END) == 0)
		return 0;
	if (sbx_mapping_open(&old, AT_FDCWD, path) < 0)
		return sbx_fail_errno(err, "read %s", path);

	const char *text = (const char *)old.bytes, *last = memrchr(text, '\n', old.length);

	if (sbx_timeline_check_head(path, text, old.length, err) < 0)
		return -1;
	log->size_bytes = last ? last + 1 - text : 0;
	read_tail(log, text, log->size_bytes);
	/* Half a line, from a crash or a full disk, would spoil the next. */
	if (log->size_bytes < old.length && ftruncate(file, (off_t)log->size_bytes) < 0)
		return sbx_fail_errno(err, "write %s", path);
	return 0;
}

void sbx_timeline_log_release(struct sbx_timeline_log *log)
{
	if (log->path)
		sbx_close(&log->file);
	free(log->path);
	free(log->tree);
	free(log->git);
	*log = (struct sbx_timeline_log){ 0 };
}

int sbx_timeline_append(struct sbx_timeline_log *log, struct sbx_step *step, struct sbx_error *err)
{
	size_t max_bytes = step->kind < SBX_STEP_BETWEEN ? CALLS_MAX_BYTES : SBX_TIMELINE_MAX_BYTES;
	SBX_AUTO(sbx_buffer) line = { 0 };

	step->time_ms = sbx_clock_ms(CLOCK_REALTIME);
	if (step->kind == SBX_STEP_CALL)
		step->number = ++log->calls;
	if (step->kind != SBX_STEP_CALL && step->kind != SBX_STEP_PROMPT)
		step->verdict = SBX_STEP_ALLOWED;
	if (!log->size_bytes)
		sbx_buffer_add_text(&line, SBX_TIMELINE_HEAD);
	sbx_shape_print(&sbx_step_shape, step, &line);
	if (log->size_bytes + line.length > max_bytes)
		return sbx_fail(err, "too_large", "%s has reached its limit of %zu MiB", log->path,
		                max_bytes / SBX_MIB);
	if (sbx_write_all(log->file, line.data, line.length) < 0)
		return sbx_fail_errno(err, "write %s", log->path);
	log->size_bytes += line.length;
	return 0;
}

static int list_files(const struct sbx_store *store, struct sbx_step *step, struct sbx_error *err)
{
	const struct sbx_interval *tree = &step->work.tree;
	SBX_AUTO(sbx_span) span = { 0 };
	SBX_AUTO(sbx_diff) diff = { 0 };

	if (!sbx_interval_differs(tree))
		return 0;
	if (sbx_span_read(&span, store, tree->before, tree->after, err) < 0 ||
	    sbx_span_list(&span, &diff.changes, NULL, NULL, err) < 0)
		return -1;
	SBX_EACH(change, &diff.changes)
		if (step->file_count++ < SBX_STEP_MAX_FILES)
			*SBX_PUSH(&step->files) =
				(struct sbx_step_file){ SBX_TAKE(change->path), change->kind };
	return 0;
}

int sbx_timeline_advance(struct sbx_timeline_log *log, const struct sbx_store *store,
                         const struct sbx_step *step, struct sbx_moment now, struct sbx_error *err)
{
	SBX_AUTO(sbx_step) line = { 0 };

	sbx_shape_copy(&sbx_step_shape, step, &line);
	line.work = (struct sbx_work){ { sbx_strdup(log->tree), sbx_strdup(now.tree ?: log->tree) },
		                       { sbx_strdup(log->git), sbx_strdup(now.git ?: log->git) } };
	if (list_files(store, &line, err) < 0)
		return -1;

	bool is_change = line.file_count || sbx_interval_differs(&line.work.git);

	if (!is_change && step->kind == SBX_STEP_BETWEEN)
		return 0;
	if (!is_change && step->kind == SBX_STEP_EFFECT) {
		sbx_work_release(&line.work);
		return sbx_timeline_append(log, &line, err);
	}
	if (sbx_timeline_append(log, &line, err) < 0)
		return -1;
	sbx_replace(&log->tree, SBX_TAKE(line.work.tree.after));
	sbx_replace(&log->git, SBX_TAKE(line.work.git.after));
	return 0;
}
