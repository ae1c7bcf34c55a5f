/* One walk of a project, held in memory, and the passes that work on it. */
#pragma once

#include "store/compare.h"

#include <pthread.h>

/* What tells whether a file may have changed, without reading it. It has no padding. */
struct stamp {
	uint64_t device, inode, bytes;
	int64_t born_ns, modified_ns, changed_ns;
	uint32_t mode, links;
};

enum {
	/* These follow from the content, and last as long as the stamp. */
	NODE_STORED = 1 << 0,
	NODE_SEARCHED = 1 << 1,
	NODE_HAS_TOKEN = 1 << 2,
	NODE_TOO_LARGE = 1 << 3,
	NODE_CONTENT_FACTS = (1 << 4) - 1,

	NODE_SOURCE = 1 << 4, /* looks generated only since a run made it so */
	NODE_RACY = 1 << 5,   /* so fresh that another change could leave the stamp as it is */
	NODE_SEALED = 1 << 6, /* could not be looked into */
	NODE_GONE = 1 << 7,   /* vanished while we worked */
	NODE_IN_GENERATED = 1 << 8, /* below a dependency or build folder */
	NODE_SECRET = 1 << 9,
	NODE_LINKED_OUTSIDE = 1 << 10,
	NODE_TOO_DEEP = 1 << 11, /* sealed for that reason, or for its size */
};

/* What is known of a name. The cache keeps it from one walk to the next. */
struct facts {
	struct stamp stamp;
	struct sbx_id id;
	uint32_t marks; /* of its entry: SBX_UNCOVERED and so on */
	uint32_t flags;
};

struct cached {
	struct facts facts;
	uint32_t name, first, count, unused; /* an offset in the names; where its children are */
};

/* Whether the masks match a node's path, once that has been tried. */
struct naming {
	bool is_tried, as_generated, matches;
};

struct node {
	struct facts facts;
	const char *name;
	struct node *parent;   /* NULL at the top */
	SBX_LIST(struct node); /* sorted by name; made at once, not pushed */
	char *names;           /* of the children; NULL if they and their nodes are the cache's */
	const struct cached *known; /* the same path in the last walk, or NULL */
	struct known_secret *secret;
	/* These spare work when the same nodes are walked again. */
	int watch;             /* of a folder that has been read; 0 to have it read */
	uint32_t listed_marks; /* in the last snapshot */
	bool is_stale;         /* its id has to be worked out */
	/* What the last snapshot concluded below this folder holds, so the passes stay out of it.
	 */
	_Atomic bool is_settled;
	struct naming naming;
};

struct nodes {
	SBX_LIST(struct node *);
};

/* What the answer in a cache depends on, apart from the tree. */
struct premises {
	struct sbx_id rules, snapshot;
	int64_t packs_changed_ns;
	uint64_t ends_run;
};

struct cache {
	struct sbx_mapping file;
	struct premises premises;
	const struct cached *records; /* NULL if there is no cache */
	const char *names;
	struct node *nodes; /* room for one for each record */
	size_t count;
};

struct watches {
	int inotify;
	struct {
		SBX_LIST(int);
	} fired;                /* sorted */
	bool lost_track;        /* any folder may have changed */
	_Atomic bool exhausted; /* the kernel has refused one */
	_Atomic bool saw_link;  /* a file with several names has changed */
};

struct scan {
	const struct sbx_take_request *request;
	int project;
	struct sbx_store *store; /* NULL if nothing is remembered */
	struct cache cache;
	struct node root;
	int64_t began_ns;
	_Atomic bool changed;      /* the cache does not tell all that the walk found */
	_Atomic bool loosened;     /* a mode has to be put back */
	struct baseline *baseline; /* NULL without `since` */
	struct watches *watches;   /* NULL unless the nodes are kept for scan_again() */
};

static inline bool node_is(const struct node *node, mode_t type)
{
	return (node->facts.stamp.mode & S_IFMT) == type && !(node->facts.flags & NODE_GONE);
}

/* node.c */

/* Relative to the project. The caller frees it. */
SBX_NEVER_NULL char *node_path(const struct node *node);
/* NULL if the folder has no such name. */
struct node *node_child(const struct node *folder, const char *name);
struct node *node_at(struct node *folder, const char *path);
/* The next node, folders before what is in them, unless they are settled; NULL after the last. */
struct node *node_next(struct node *node);
/* Makes the passes visit it, and its children. */
void node_unsettle(struct node *node);
struct sbx_entry node_entry(const struct node *node);
void node_release(struct node *node);

/* crew.c */

/* Work that threads share. The first failure is kept, and tells the others to stop. */
struct crew {
	pthread_mutex_t lock;
	_Atomic bool failed;
	struct sbx_error *err;
};

/*
 * Runs `work` on this thread, one more for each further processor, and `spare` more, which keep the
 * processors busy while others wait for the disk. What a thread opens, only that thread can use.
 */
void crew_run(void *(*work)(void *), void *context, size_t spare);
void crew_fail(struct crew *crew, const struct sbx_error *err);

/* Work on every folder of a tree, each after the one that it is in. */
struct descent {
	/* It may give the folder its children. Returns how many names it has dealt with, or -1. */
	ssize_t (*visit)(void *context, struct node *folder, struct sbx_error *err);
	void *context;
	size_t solo_max_names; /* up to which threads cost more than they save */
	size_t spare;
};

SBX_MUST_CHECK int crew_descend(const struct descent *descent, struct node *top,
                                struct sbx_error *err);

/* scan.c */

SBX_MUST_CHECK int scan_project(struct scan *scan, struct sbx_taken *taken, struct sbx_error *err);
/* Takes a snapshot of a scan with `watches`, which keeps its nodes for the next call. */
SBX_MUST_CHECK int scan_again(struct scan *scan, struct sbx_id *snapshot, struct sbx_error *err);
/* Puts modes back and frees the scan. Returns `result`, or -1. */
SBX_MUST_CHECK int scan_end(struct scan *scan, int result, struct sbx_error *err);

/* walk.c */

/* An empty name stands for the descriptor itself. Sets errno like stat(2). */
SBX_MUST_CHECK int take_stamp(int folder, const char *name, struct stamp *stamp);
/* Sets the time that is_racy() compares with. */
void begin_walk(struct scan *scan);
bool is_racy(const struct scan *scan, const struct stamp *stamp);
SBX_MUST_CHECK int walk_project(struct scan *scan, struct sbx_error *err);

/* again.c */

/* Call it before the folder, which is open as `fd`, is listed. */
void watches_add(struct watches *watches, struct node *folder, int fd);
/* Takes in what has happened. Returns false if nothing has. */
bool watches_drain(struct watches *watches);
/* True if nothing has happened in the folder since it was read. */
bool watches_vouch_for(const struct watches *watches, const struct node *folder);
/* Once a walk has dealt with what has happened. */
void watches_forget(struct watches *watches);
/* Moves what still holds from the `old` listing of a folder to its new one. */
void again_inherit(struct watches *watches, struct node *folder, struct node *old);
/* Spreads `is_stale` to all whose ids depend on a stale node or on changed marks. */
bool again_mark_stale(struct node *node);
/* Once the ids are worked out. Returns whether the node is settled. */
bool again_settle(struct node *node);

/* within.c: without `within` in the request, the first two are always true. */

bool within_covers(const struct scan *scan, const struct node *node);
/* Also true for a folder on the way to a path that is wanted. */
bool within_reaches(const struct scan *scan, const struct node *folder);
/* False for a secret that holds nothing which a sandbox cannot read elsewhere. */
bool within_tells_secret(const struct scan *scan, const struct node *node);

/* cache.c */

/* A cache that is missing, damaged or of another format is an empty one. */
void cache_load(struct cache *cache, const struct sbx_store *store);
void cache_release(struct cache *cache);
/* It is only a help, so a failure is not reported. */
void cache_save(struct scan *scan, const struct premises *premises);

/* loosen.c */

/* Tries to let the owner use what its mode shuts them out of, until modes_put_back(). */
SBX_MUST_CHECK int mode_loosen(struct scan *scan, const struct node *node, mode_t needed,
                               struct sbx_error *err);
/* Also serves after a kill. */
SBX_MUST_CHECK int modes_put_back(const struct sbx_store *store, int project,
                                  struct sbx_error *err);

/* baseline.c: the snapshot that the run started from, read as far as it is asked about. */

SBX_MUST_CHECK int baseline_open(struct scan *scan, struct sbx_error *err);
/* A zeroed entry if it did not exist. */
const struct sbx_entry *baseline_entry(struct baseline *baseline, const char *path);
/* True if the run could not see this file, which it began with. */
bool baseline_hid(struct baseline *baseline, const char *path);
/* True if the run was given a mask over this path. */
bool baseline_masked(const struct baseline *baseline, const char *path);
/* Fills in what `snapshot` lists as visible, and reports any failure of the calls above. */
SBX_MUST_CHECK int baseline_finish(struct scan *scan, struct sbx_snapshot *snapshot,
                                   struct sbx_error *err);
void baseline_free(struct baseline *baseline);

/* cover.c */

/* Forgets what was concluded, marks repositories and generated folders, and leaves some out. */
void cover_folders(struct scan *scan);
bool is_git_entry(const struct node *node);

/* contents.c */

/* Stores and searches the files that the cache cannot speak for. */
SBX_MUST_CHECK int contents_read(struct scan *scan, bool trust_stored, struct sbx_error *err);

/* trees.c */

/* Adds them to the store, and gives every node its id. */
SBX_MUST_CHECK int trees_add(struct scan *scan, struct sbx_error *err);

/* secrets.c */

/* Sets NODE_SECRET, and SBX_SECRET on what a sandbox could not see. */
SBX_MUST_CHECK int secrets_find(struct scan *scan, struct sbx_error *err);

/* hazards.c */

/* Sets NODE_LINKED_OUTSIDE, and spreads NODE_SECRET over all names of a file. */
void links_examine(struct scan *scan);
void hazards_report(struct scan *scan, struct sbx_taken *taken);
