/* Adding to a timeline. The writer holds the sandbox's lock, or works for the one who does. */
#pragma once

#include "store/store.h"
#include "timeline/timeline.h"

#define SBX_TIMELINE_HEAD "{\"format\":1}\n"
#define SBX_TIMELINE_MAX_BYTES (128 * SBX_MIB)

/* The project and its repository at one moment. Either may be NULL. */
struct sbx_moment {
	const char *tree, *git;
};

/* A zeroed one is closed. */
struct sbx_timeline_log {
	char *path;
	int file;
	size_t size_bytes;
	int64_t calls;
	char *tree, *git; /* as the last line that tells of them left them */
};

SBX_MUST_CHECK int sbx_timeline_log_open(struct sbx_timeline_log *log, const char *path,
                                         struct sbx_error *err);
void sbx_timeline_log_release(struct sbx_timeline_log *log);

/* Stamps `step`, numbers it if it is a call, and appends it. */
SBX_MUST_CHECK int sbx_timeline_append(struct sbx_timeline_log *log, struct sbx_step *step,
                                       struct sbx_error *err);
/*
 * The same, for a step that leads from the log's last moment to `now`. SBX_STEP_BETWEEN is left out
 * if that is no change. `store` is read only if the trees differ.
 */
SBX_MUST_CHECK int sbx_timeline_advance(struct sbx_timeline_log *log, const struct sbx_store *store,
                                        const struct sbx_step *step, struct sbx_moment now,
                                        struct sbx_error *err);

/* Fails unless `text`, the start of a log, is of our format. */
SBX_MUST_CHECK int sbx_timeline_check_head(const char *path, const char *text, size_t length,
                                           struct sbx_error *err);
