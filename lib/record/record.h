/* What is stored about a sandbox, and where. */
#pragma once

#include "base/file.h"
#include "policy/resolve.h"
#include "workspace/gitdir.h"

#define SBX_NAME_MAX_BYTES 63
#define SBX_EVENT_LOG "events.jsonl" /* in the sandbox's folder */

/* Two states of something, by their ids. Undo leads from `after` back to `before`. */
struct sbx_span {
	char *before, *after;
};
SBX_SHAPED(sbx_span)

/* A change to the project, as its working tree and its repository saw it. */
struct sbx_work {
	struct sbx_span tree, git;
};
SBX_SHAPED(sbx_work)

/* What became of the sandbox's work. */
enum sbx_fate {
	SBX_FATE_PENDING,
	SBX_FATE_KEPT,
	SBX_FATE_UNDOING, /* an undo has begun; another finishes it */
	SBX_FATE_UNDONE,
};
extern const char *const sbx_fate_names[];

struct sbx_record {
	char *name;
	int64_t created_ms;
	char *seed; /* its placeholders follow from this, so they outlast a restart */
	struct sbx_policy_request request;
	struct sbx_strings masks, unmask, review; /* as they were when it last started */
	bool live;    /* it has started, and its work has not been gathered since */
	bool removed; /* only its undo point is left */
	enum sbx_fate fate;
	struct sbx_work work;
	struct sbx_work undo; /* what the last undo changed, for redo */
	struct sbx_carried carried;
};
SBX_SHAPED(sbx_record)

static inline bool sbx_span_differs(const struct sbx_span *span)
{
	return span->before && span->after && !sbx_equal(span->before, span->after);
}

static inline bool sbx_work_any(const struct sbx_work *work)
{
	return sbx_span_differs(&work->tree) || sbx_span_differs(&work->git);
}

SBX_MUST_CHECK int sbx_name_check(const char *name, struct sbx_error *err);

/* A path in the sandbox's own folder, or in the one that a project's sandboxes share. */
SBX_NEVER_NULL char *sbx_sandbox_path(const char *sandbox, const char *name);
SBX_NEVER_NULL char *sbx_project_path(const char *project, const char *name);

/* Fails with "no_sandbox" if there is none of that name. */
SBX_MUST_CHECK int sbx_record_load(const char *name, struct sbx_record *record,
                                   struct sbx_error *err);

/*
 * Sends a started sbx_snapshot_take its request. Without `store` it only walks. `since` is the
 * snapshot that the run began with, or NULL at its beginning.
 */
void sbx_record_ask_snapshot(struct sbx_stage *stage, const struct sbx_record *record, bool store,
                             const char *since);

/*
 * Returns the sandbox's folder, locked, or fails with "busy". Its supervisor holds this lock for
 * as long as it runs; so must whoever calls the functions below.
 */
SBX_MUST_CHECK int sbx_record_lock(const char *name, enum sbx_lock_wait wait,
                                   struct sbx_error *err);

SBX_MUST_CHECK int sbx_record_save(const struct sbx_record *record, enum sbx_durability durability,
                                   struct sbx_error *err);
/* Removes the sandbox's home and layers, and leaves what review and undo need. */
SBX_MUST_CHECK int sbx_record_strip(struct sbx_record *record, struct sbx_error *err);
/* Removes the sandbox and its undo point. */
SBX_MUST_CHECK int sbx_record_delete(const struct sbx_record *record, struct sbx_error *err);
