/* Files and folders. `at` is a folder's descriptor or AT_FDCWD; all that is opened is CLOEXEC. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

#include <fcntl.h>
#include <sys/stat.h>

/*
 * Opens `path` ("" for `root` itself) without following a link or leaving `root`, and without
 * waiting on a FIFO. This is the way to open a name that a sandbox could have chosen. It sets
 * errno like open(2); `mode` counts only with O_CREAT.
 */
SBX_MUST_CHECK int sbx_open_beneath(int root, const char *path, int flags, mode_t mode);

/* Writes all of it. Sets errno like write(2). */
SBX_MUST_CHECK int sbx_write_all(int fd, const void *bytes, size_t length);

/* Appends a whole regular file. If it is missing, err->number is ENOENT. */
SBX_MUST_CHECK int sbx_file_read(int at, const char *path, size_t max_bytes, struct sbx_buffer *out,
                                 struct sbx_error *err);

/* What stays with a file when it is renamed, and what a link says. NULL if there is none. */
SBX_MUST_CHECK char *sbx_file_identity(int at, const char *path);

/* Fails with "astray" if `path` no longer leads to the folder that was opened there. */
SBX_MUST_CHECK int sbx_folder_check_in_place(int folder, const char *path, struct sbx_error *err);

enum sbx_durability {
	SBX_DURABLE,     /* on the disk before the call returns */
	SBX_ATOMIC_ONLY, /* old or new whenever a process is killed, but not flushed */
	SBX_FLEETING,    /* the same, for a file that is about to go: a crash may leave it empty */
};

SBX_MUST_CHECK int sbx_file_replace(int at, const char *path, const void *bytes, size_t length,
                                    mode_t mode, enum sbx_durability durability,
                                    struct sbx_error *err);

/* Makes a folder, and any that are missing above it, for the user alone. */
SBX_MUST_CHECK int sbx_folder_make(const char *path, struct sbx_error *err);

/* Adds the names in a folder, sorted. A missing folder has none. */
SBX_MUST_CHECK int sbx_folder_list(int at, const char *path, struct sbx_strings *names,
                                   struct sbx_error *err);

/* Removes a file or a whole tree, whatever its modes and depth. It follows no link. */
SBX_MUST_CHECK int sbx_tree_remove(int at, const char *path, struct sbx_error *err);

enum sbx_lock_wait {
	SBX_LOCK_TRY,
	SBX_LOCK_BRIEFLY, /* for two seconds: enough for a holder that is only passing through */
	SBX_LOCK_WAIT,
};

/* Returns a descriptor that holds an exclusive lock on a file or folder, or fails with "busy". */
SBX_MUST_CHECK int sbx_lock(int at, const char *path, enum sbx_lock_wait wait,
                            struct sbx_error *err);
