#include "base/file.h"

#include <limits.h>
#include <linux/magic.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

/* There a file is born again when it is first written. */
static bool is_on_overlay(int at, const char *path)
{
	SBX_AUTO_FD int file = openat(at, path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct statfs disk;

	return file >= 0 && fstatfs(file, &disk) == 0 && disk.f_type == OVERLAYFS_SUPER_MAGIC;
}

char *sbx_file_identity(int at, const char *path)
{
	struct statx status;
	char target[PATH_MAX];

	/* The C library would fall back on a call that gives another identity. */
	if (syscall(SYS_statx, at, path, AT_SYMLINK_NOFOLLOW, STATX_TYPE | STATX_INO | STATX_BTIME,
	            &status) < 0)
		return NULL;
	if (S_ISLNK(status.stx_mode)) {
		ssize_t length = readlinkat(at, path, target, sizeof(target));

		return sbx_format("link %.*s", (int)SBX_MAX(length, 0), target);
	}
	if (!(status.stx_mask & STATX_BTIME) ||
	    (status.stx_dev_major == 0 && is_on_overlay(at, path)))
		return sbx_format("%llu", status.stx_ino);
	return sbx_format("%llu %lld.%u", status.stx_ino, status.stx_btime.tv_sec,
	                  status.stx_btime.tv_nsec);
}

int sbx_folder_check_in_place(int folder, const char *path, struct sbx_error *err)
{
	struct stat opened, present;

	if (fstat(folder, &opened) == 0 && stat(path, &present) == 0 &&
	    opened.st_dev == present.st_dev && opened.st_ino == present.st_ino)
		return 0;
	return sbx_fail(err, "astray", "%s was moved or deleted", path);
}
