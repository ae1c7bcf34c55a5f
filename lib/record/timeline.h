/* The timeline of a sandbox, found by its record. */
#pragma once

#include "record/events.h"
#include "record/record.h"
#include "timeline/log.h"

/* In the sandbox's folder. A copy's steps go when the copy does. */
#define SBX_TIMELINE_LOG "timeline.jsonl"
#define SBX_COPY_TIMELINE_LOG "copy-timeline.jsonl"
#define SBX_COPY_GIT_NOTES "copy-git-notes"

/* The caller frees it. */
SBX_NEVER_NULL char *sbx_timeline_path(const struct sbx_record *record);

/* The private git directory among `gitdir->gitdirs`, or NULL. */
char *sbx_timeline_gitdir(const char *sandbox, const struct sbx_gitdir *gitdir);

/* For showing: oldest first, each call with its effects and its hosts. It needs no lock. */
SBX_MUST_CHECK int sbx_timeline_read(const struct sbx_record *record, struct sbx_steps *steps,
                                     struct sbx_error *err);
/* The same, and `visit` sees each event of the sandbox on the way. */
SBX_MUST_CHECK int sbx_timeline_read_visiting(const struct sbx_record *record,
                                              struct sbx_steps *steps, sbx_event_visitor *visit,
                                              void *context, struct sbx_error *err);
/* The lines as they were written. A sandbox in which no hook has fired has none. */
SBX_MUST_CHECK int sbx_timeline_read_lines(const struct sbx_record *record, struct sbx_steps *lines,
                                           struct sbx_error *err);

/*
 * For commands: adds what happened up to `before`, and then `step`, which led to `after`. `step`
 * may be NULL. It does nothing if the sandbox has no timeline.
 */
SBX_MUST_CHECK int sbx_timeline_note(const struct sbx_record *record, struct sbx_moment before,
                                     const struct sbx_step *step, struct sbx_moment after,
                                     struct sbx_error *err);
