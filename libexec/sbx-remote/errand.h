/* What this machine asks of a target. Each link serves one errand. */
#pragma once

#include "control/supervise.h"
#include "remote/remote.h"
#include "tree.h"

enum errand_verb {
	ERRAND_PROBE,   /* is answered with a `reading` */
	ERRAND_START,   /* a `reading` comes back; the trees and an `order` go; then as REJOIN */
	ERRAND_REJOIN,  /* the news and a `reading` come back; then a tunnel until FRAME_STOPPED */
	ERRAND_FETCH,   /* the trees come back */
	ERRAND_CHANGES, /* is answered with an sbx_diff */
	ERRAND_REMOVE,  /* is answered with a `reading` */
};

struct part_name {
	char *path; /* in the sandbox's folder on the target */
	bool writable;
};
SBX_SHAPED(part_name)

/* How much of a log this machine has. */
struct log_mark {
	int64_t size_bytes;
	char *tail; /* a digest of its last bytes */
};
SBX_SHAPED(log_mark)

struct log_marks {
	SBX_LIST(struct log_mark);
};

struct errand {
	enum errand_verb verb;
	char *sandbox;
	char *guest; /* its folder on the target, which no other machine's sandbox has */
	char *program, *install;
	char *admin_digest; /* of our admin file, or NULL */
	bool keeps_home, keeps_copy;
	struct {
		SBX_LIST(struct part_name);
	} parts;
	struct log_marks logs;
	struct sbx_remote_span span;
};
SBX_SHAPED(errand)

struct reading {
	int64_t sandboxes, cores, load_percent;
	bool has_copy, runs;
};
SBX_SHAPED(reading)

/* A file of rules or a harness, below the guest's folder of settings. */
struct carried_file {
	char *path, *text;
};
SBX_SHAPED(carried_file)

/* All that the sandbox is held to. It is made here, and the target only enforces it. */
struct terms {
	struct sbx_policy policy;
	char *fault; /* why there is no policy */
	char *home;  /* here; paths below it are taken below the home there */
	struct {
		SBX_LIST(struct carried_file);
	} files;
};
SBX_SHAPED(terms)

/* A mount's source is a part's name, if it is relative. */
struct order {
	struct sbx_launch launch; /* without its policy */
	struct terms terms;
	struct sbx_gitdir gitdir;
	char *seed, *setup_command;
};
SBX_SHAPED(order)

/* In the folder of settings. */
#define CARRIED_USER "sandbox"

/* A digest of this machine's admin file, or NULL if there is none. The caller frees it. */
SBX_MUST_CHECK char *admin_digest(void);

/* terms.c, here. */

void terms_make(const struct sbx_record *record, const struct sbx_policy *policy,
                struct terms *terms);
void terms_resolve(const struct sbx_record *record, struct terms *terms);
/* Changes whenever resolving again could give other terms. The caller frees it. */
SBX_NEVER_NULL char *terms_stamp(const struct sbx_record *record, const struct terms *terms);

/* logs.c */

void logs_mark(const char *sandbox, struct log_marks *marks);
/* On the target: puts what is new on the link. Returns true if there is more. */
bool logs_send(const char *sandbox, struct log_marks *marks, struct link *link);
/* Here: takes a FRAME_LOG. `unfed` holds the start of an event whose end is to come. */
SBX_MUST_CHECK int logs_take(const char *sandbox, const struct frame *frame,
                             struct sbx_buffer *unfed, struct sbx_error *err);
