/* What is stored about a sandbox, and where. */
#pragma once

#include "base/file.h"
#include "base/state.h"
#include "hook/state.h"
#include "policy/resolve.h"
#include "workspace/gitdir.h"
#include "workspace/work.h"

#define SBX_NAME_MAX_BYTES 63

/* How the label starts that the copies of one `run --count` share. */
#define SBX_GROUP_LABEL "group="

/* In the sandbox's folder. */
#define SBX_RECORD_FILE "record.json"
#define SBX_EVENT_LOG "events.jsonl"
#define SBX_OUTPUT_LOG "output.log" /* what detached runs wrote; the older part has ".1" added */
#define SBX_HOME_FOLDER "home"
#define SBX_LAYERS_FOLDER "layers"

/* In the folder that a project's sandboxes share. */
#define SBX_STORE_FOLDER "snapshots"

/* What became of a piece of work. */
enum sbx_fate {
	SBX_FATE_PENDING,
	SBX_FATE_KEPT,
	SBX_FATE_UNDOING, /* an undo has begun; another finishes it */
	SBX_FATE_UNDONE,
};
extern const char *const sbx_fate_names[];

/*
 * The work of one or more runs with no edit of the user's between them. Keeping such stretches
 * apart is what lets undo take back all that the sandbox did and nothing that the user did.
 */
struct sbx_stint {
	struct sbx_work work;
	enum sbx_fate fate;
	struct sbx_work undo; /* what the last undo of it changed, for redo */
	struct sbx_carried carried;
	struct sbx_strings masked,
		visible;         /* the secrets that were hidden, and the committed ones */
	struct sbx_strings late; /* those that were hidden only as they appeared */
};
SBX_SHAPED(sbx_stint)

struct sbx_stints {
	SBX_LIST(struct sbx_stint);
};

enum sbx_aside_cause {
	SBX_ASIDE_SENSITIVE, /* opening the folder would run it, and nobody has accepted it */
	SBX_ASIDE_UNDONE,    /* by an undo of only some paths */
};

/* What `span` did to `paths`, which are sorted, is out of the project. See aside.h. */
struct sbx_aside {
	struct sbx_strings paths;
	struct sbx_interval span;
	enum sbx_aside_cause cause;
};
SBX_SHAPED(sbx_aside)

/* The last process that ran with nobody attached. */
enum sbx_job_state {
	SBX_JOB_NONE,
	SBX_JOB_RUNNING,
	SBX_JOB_FINISHED,
	SBX_JOB_INTERRUPTED
};
extern const char *const sbx_job_state_names[];

/* What the user asked for when the sandbox was made. */
struct sbx_recipe {
	struct sbx_policy_request request;
	struct sbx_strings arguments; /* the harness's options, which every session gets */
	struct sbx_strings labels;    /* KEY=VALUE */
};
SBX_SHAPED(sbx_recipe)

struct sbx_record {
	char *name;
	char *seed; /* its placeholders follow from this, so they outlast a restart */
	struct sbx_recipe recipe;
	int64_t created_ms, started_ms, stopped_ms;
	enum sbx_workspace_mode workspace;
	char *setup_command; /* once it has succeeded, or "" if there was none */

	/* As of its last start. */
	char *pack;
	char *fingerprint; /* see sbx_policy_fingerprint() */
	char *image;       /* NULL if it ran the host's programs */
	enum sbx_network_mode network;
	struct sbx_strings masks, unmask, review;
	struct sbx_strings writable;  /* folders that it was granted */
	struct sbx_strings worktrees; /* those that its runs have left in its home */
	struct sbx_strings layers;    /* of protection */
	struct sbx_strings limits;    /* on resources, each with what enforces it */
	struct sbx_hook_state hooks;

	bool live;              /* it has started, and its work has not been gathered since */
	char *project_identity; /* of the folder that it mounted; see sbx_file_identity() */
	bool astray; /* when it stopped that folder had left its place, so its work is ungathered */
	char *ending; /* why it stopped, unless its sessions simply ended */
	bool removed; /* only its undo point is left */
	enum sbx_job_state job;
	int64_t job_status;
	struct sbx_stints stints;  /* oldest first; a stored record has at least one */
	struct sbx_stints shelved; /* undone before its last start; redo takes the last first */
	bool accepts_sensitive;    /* as of its last start */
	struct {
		SBX_LIST(struct sbx_aside);
	} asides; /* oldest first */
};
SBX_SHAPED(sbx_record)

struct sbx_records {
	SBX_LIST(struct sbx_record);
};
void sbx_records_release(struct sbx_records *records);

static inline const char *sbx_record_project(const struct sbx_record *record)
{
	return record->recipe.request.project;
}

static inline const char *sbx_record_runtime(const struct sbx_record *record)
{
	return sbx_policy_request_fixed(&record->recipe.request, "runtime");
}

/* The machine that it runs on, or NULL for this one. See remote/remote.h. */
static inline const char *sbx_record_target(const struct sbx_record *record)
{
	return sbx_policy_request_fixed(&record->recipe.request, "remote.target");
}

/* Only then does a run change the project, and its stints have any work. */
static inline bool sbx_record_is_live_mount(const struct sbx_record *record)
{
	return record->workspace == SBX_WORKSPACE_MOUNT;
}

/* An empty workspace is a copy of nothing. See record/copy.h. */
static inline bool sbx_record_has_copy(const struct sbx_record *record)
{
	return record->workspace <= SBX_WORKSPACE_COPY;
}

/* The host's folder that the sandbox sees at the project's path. The caller frees it. */
SBX_NEVER_NULL char *sbx_record_workspace(const struct sbx_record *record);
/* The store of its project's snapshots. The caller frees it. */
SBX_NEVER_NULL char *sbx_record_store(const struct sbx_record *record);

static inline struct sbx_stint *sbx_record_stint(const struct sbx_record *record)
{
	return &record->stints.items[record->stints.count - 1];
}

/* True if it has changed the project in ways that nobody has accepted or undone. */
bool sbx_record_has_pending(const struct sbx_record *record);

/* True if `folder` is the very one that it last mounted, and no other that has taken its name. */
bool sbx_record_worked_in(const struct sbx_record *record, const char *folder);
/* True if its work has yet to be gathered, and can be. */
bool sbx_record_is_unsettled(const struct sbx_record *record);
/* Fails with "astray", and says how to mend that, if the record is so. */
SBX_MUST_CHECK int sbx_record_check_astray(const struct sbx_record *record, struct sbx_error *err);

/* Adds a phrase for each piece of work that deleting it would lose. */
void sbx_record_losses(const struct sbx_record *record, struct sbx_strings *losses);

/* Calls sbx_program_distrust() on every folder that it could write. */
void sbx_record_distrust(const struct sbx_record *record);

SBX_MUST_CHECK int sbx_name_check(const char *name, struct sbx_error *err);

/* Fails with "no_sandbox" if there is none of that name. */
SBX_MUST_CHECK int sbx_record_load(const char *name, struct sbx_record *record,
                                   struct sbx_error *err);

/* Adds the records of the sandboxes on `project`, by name. A damaged one is passed over. */
SBX_MUST_CHECK int sbx_record_find(const char *project, struct sbx_records *records,
                                   struct sbx_error *err);
/* The first of `words`, or else the one sandbox of the current folder. The caller frees it. */
SBX_MUST_CHECK char *sbx_record_choose(const struct sbx_strings *words, struct sbx_error *err);
/*
 * The same for commands that destroy nothing: they also look in the folders above, and if some
 * sandboxes are more than an undo point, or running, only those count.
 */
SBX_MUST_CHECK char *sbx_record_choose_usable(const struct sbx_strings *words,
                                              struct sbx_error *err);
SBX_MUST_CHECK char *sbx_record_choose_running(const struct sbx_strings *words,
                                               struct sbx_error *err);

/*
 * Sends a started sbx_snapshot_take its request. Without `store` it only walks. `stint` is the one
 * that the snapshot ends, or NULL.
 */
void sbx_record_ask_snapshot(struct sbx_stage *stage, const struct sbx_record *record, bool store,
                             const struct sbx_stint *stint);
/* Takes a snapshot that ends `stint` now, and gives its id to *snapshot. */
SBX_MUST_CHECK int sbx_record_take_snapshot(const struct sbx_record *record,
                                            const struct sbx_stint *stint, char **snapshot,
                                            struct sbx_error *err);

/*
 * Lets go of its snapshots, but for the newest few and those whose id is in its stored record, its
 * timeline or the state of its copy. It needs no lock. A failure only costs space, so it is not
 * reported.
 */
void sbx_record_trim_snapshots(const struct sbx_record *record);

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
