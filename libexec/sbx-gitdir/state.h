/* All that we carry between repositories, as one sorted table, and changes to that table. */
#pragma once

#include "repo.h"
#include "json/shape.h"

/* The id of no object, long enough for any hash. */
#define NO_OBJECT "0000000000000000000000000000000000000000000000000000000000000000"

enum part {
	PART_REF,      /* a full name; an object id, or "ref: NAME" */
	PART_HEAD,     /* "HEAD"; the same */
	PART_STASH,    /* "refs/stash"; a line "ID MESSAGE" for each entry, the newest first */
	PART_TRACKING, /* branch.NAME.remote or branch.NAME.merge; its value */
	PART_INDEX,    /* a path; a line "TAG MODE ID STAGE" for each stage; the tag S skips it */
};

struct entry {
	enum part part;
	char *key, *value;
};
SBX_SHAPED(entry)

struct state {
	struct {
		SBX_LIST(struct entry);
	} entries;
	struct sbx_strings elsewhere; /* branches that another working tree has checked out */
};
SBX_SHAPED(state)

struct change {
	enum part part;
	char *key;
	char *from, *to; /* NULL for absent */
};
SBX_SHAPED(change)

struct changes {
	SBX_LIST(struct change);
};

void changes_release(struct changes *changes);
void changes_add(struct changes *changes, enum part part, const char *key, const char *from,
                 const char *to);

bool changes_touch(const struct changes *changes, enum part part);

/* Each of these three adds its parts to *state. This one: refs, HEAD and the stash. */
SBX_MUST_CHECK int state_read_refs(struct state *state, const struct sbx_git *git,
                                   struct sbx_error *err);
void state_read_tracking(struct state *state, const struct config *config);
/* An entry that only says "intent to add" counts as absent. */
SBX_MUST_CHECK int state_read_index(struct state *state, const struct sbx_git *git, bool sha256,
                                    struct sbx_error *err);
/* The refs and the index at once, and `elsewhere`. */
SBX_MUST_CHECK int state_read_from(struct state *state, const struct sbx_git *git, bool sha256,
                                   struct sbx_error *err);
/* Everything, from the user's repository; but with `about`, the index only if those touch it. */
SBX_MUST_CHECK int state_read(struct state *state, const struct repo *repo,
                              const struct changes *about, struct sbx_error *err);

/* How the user's index differs from the HEAD in `refs`. A conflict leads to NULL. */
SBX_MUST_CHECK int state_read_staged(struct changes *staged, const struct repo *repo,
                                     const struct state *refs, struct sbx_error *err);

/* How two commits differ, as index entries. NULL stands for one without files. */
SBX_MUST_CHECK int state_read_between(struct changes *changes, const struct repo *repo,
                                      const struct sbx_git *git, const char *from, const char *to,
                                      struct sbx_error *err);
/* The same from what git prints with --raw -z. */
SBX_MUST_CHECK int state_parse_diff(struct sbx_buffer *lines, struct changes *changes,
                                    struct sbx_error *err);

/* Replaces the value of a key that is there; NULL removes it. */
void state_set(struct state *state, enum part part, const char *key, const char *value);

/* Sort after adding. */
void state_add(struct state *state, enum part part, const char *key, const char *value);
void state_sort(struct state *state);

const char *state_get(const struct state *state, enum part part, const char *key);
/* The commit at HEAD, or NULL on a branch that is yet to be born. */
const char *state_head_commit(const struct state *state);
/* For keys that are paths: the value of `key` or of a folder above it; whether any lies below. */
const char *state_get_above(const struct state *state, enum part part, const char *key);
bool state_has_below(const struct state *state, enum part part, const char *key);

/* Copies all but the index and refs/sandbox/, whose commits were set aside and vouch for nothing.
 */
void state_list_accepted(const struct state *state, struct state *accepted);

void state_diff(const struct state *from, const struct state *to, struct changes *changes);

/* The ref that a value points at, or NULL if it holds an object id. */
static inline const char *symbolic_target(const char *value)
{
	return value ? sbx_after(value, "ref: ") : NULL;
}

/* Whether a fetch may have brought it, among thousands. */
static inline bool is_fetched(const struct change *change)
{
	return change->part == PART_REF &&
	       (sbx_after(change->key, "refs/remotes/") || sbx_after(change->key, "refs/tags/"));
}

/* Takes the value of an index entry. */
static inline bool is_submodule(const char *value)
{
	return value && sbx_after(value + 1, " 160000 ");
}

/* Equality, but for the tag of an index entry. */
bool value_same(enum part part, const char *a, const char *b);
/* Adds the ids of the objects that a value names; with `skipped_too`, even in skipped entries. */
void value_list_objects(enum part part, const char *value, bool skipped_too,
                        struct sbx_strings *ids);
