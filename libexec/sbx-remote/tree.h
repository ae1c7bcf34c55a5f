/*
 * Making trees on one machine like those on the other, by sending what has changed.
 *
 * Each side keeps the stamps (a digest of the path and the stat data) of the entries that the other
 * has as they are. A transfer that is cut short is made good by the next.
 */
#pragma once

#include "link.h"

#include <sys/stat.h>

/* Deeper than any snapshot looks, so a pull tells of what lies below. */
#define TREE_MAX_DEPTH 400

struct part {
	char *path;    /* absolute, on this machine */
	bool writable; /* by the sandbox; only these come back */
};

struct trees {
	SBX_LIST(struct part);
	char *stamps;  /* the file */
	bool homeward; /* from the target, and so only the writable parts */
};
void trees_release(struct trees *trees);

/* What FRAME_ENTRY starts with. */
struct entry {
	int64_t mode, modified_seconds, modified_nanoseconds;
};

/* Both return once the receiver has it all: 1 if anything crossed, 0 if not, or -1. */
SBX_MUST_CHECK int trees_send(const struct trees *trees, struct link *link, struct sbx_error *err);
SBX_MUST_CHECK int trees_receive(const struct trees *trees, struct link *link,
                                 struct sbx_error *err);
/* Notes that the other side has the trees as they are now. */
SBX_MUST_CHECK int trees_stamp(const struct trees *trees, struct sbx_error *err);
/* What their files come to. Returns that, or -1. */
SBX_MUST_CHECK int64_t trees_measure(const struct trees *trees, struct sbx_error *err);

/* A file or folder of our own, opened for reading whatever its mode, and never through a link. */
struct opened {
	int fd;
	struct stat status;
	bool is_forced; /* its mode is put back by the release */
};

/* Sets errno. */
SBX_MUST_CHECK int opened_open(struct opened *opened, int at, const char *name);
void opened_release(struct opened *opened);
