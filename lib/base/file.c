#include "base/file.h"

#include "base/path.h"
#include "base/random.h"

#include <dirent.h>
#include <linux/openat2.h>
#include <sys/file.h>
#include <sys/syscall.h>

#define LOCK_TRIES 400
#define LOCK_PAUSE_US 5000

int sbx_open_beneath(int root, const char *path, int flags, mode_t mode)
{
	struct open_how how = {
		.flags = flags | O_CLOEXEC | (flags & O_PATH ? 0 : O_NONBLOCK | O_NOCTTY),
		.mode = flags & O_CREAT ? mode : 0,
		.resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS,
	};

	return (int)syscall(SYS_openat2, root, *path ? path : ".", &how, sizeof(how));
}

int sbx_write_all(int fd, const void *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t written = SBX_RETRY(write(fd, (const char *)bytes + done, length - done));

		if (written < 0)
			return -1;
		done += written;
	}
	return 0;
}

int sbx_file_read(int at, const char *path, size_t max_bytes, struct sbx_buffer *out,
                  struct sbx_error *err)
{
	SBX_AUTO_FD int file = openat(at, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct stat status;

	if (file < 0 || fstat(file, &status) < 0)
		return sbx_fail_errno(err, "read %s", path);
	if (!S_ISREG(status.st_mode))
		return sbx_fail(err, "not_a_file", "%s is not a regular file", path);
	if (sbx_buffer_read_all(out, file, max_bytes, err) < 0)
		return sbx_prefix(err, "%s", path);
	return 0;
}

static int flush_parent(int at, const char *path)
{
	SBX_AUTO_FREE char *parent = sbx_path_parent(path);
	SBX_AUTO_FD int folder = openat(at, *parent ? parent : ".", O_RDONLY | O_CLOEXEC);

	return folder < 0 ? -1 : fsync(folder);
}

/* A rename over a file makes ext4 and Btrfs start writing, and a removal then waits for that. */
static int put_in_place(int at, const char *draft, const char *path, enum sbx_durability durability)
{
	if (durability == SBX_FLEETING && renameat2(at, draft, at, path, RENAME_EXCHANGE) == 0)
		return unlinkat(at, draft, 0);
	return renameat(at, draft, at, path);
}

int sbx_file_replace(int at, const char *path, const void *bytes, size_t length, mode_t mode,
                     enum sbx_durability durability, struct sbx_error *err)
{
	SBX_AUTO_FREE char *suffix = sbx_random_hex(8);
	SBX_AUTO_FREE char *draft = sbx_format("%s.%s.tmp", path, suffix);
	SBX_AUTO_FD int file = openat(at, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	bool flush = durability == SBX_DURABLE;

	if (file < 0)
		return sbx_fail_errno(err, "write %s", path);
	if (sbx_write_all(file, bytes, length) < 0 || fchmod(file, mode) < 0 ||
	    (flush && fsync(file) < 0) || put_in_place(at, draft, path, durability) < 0 ||
	    (flush && flush_parent(at, path) < 0)) {
		sbx_fail_errno(err, "write %s", path);
		unlinkat(at, draft, 0);
		return -1;
	}
	return 0;
}

int sbx_folder_make(const char *path, struct sbx_error *err)
{
	SBX_AUTO_FREE char *parent = sbx_path_parent(path);

	if (mkdir(path, 0700) == 0 || errno == EEXIST)
		return 0;
	if (errno == ENOENT && *parent) {
		if (sbx_folder_make(parent, err) < 0)
			return -1;
		if (mkdir(path, 0700) == 0 || errno == EEXIST)
			return 0;
	}
	return sbx_fail_errno(err, "create the folder %s", path);
}

int sbx_folder_list(int at, const char *path, struct sbx_strings *names, struct sbx_error *err)
{
	SBX_AUTO_FD int folder = openat(at, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	_Alignas(struct dirent64) char entries[8 * SBX_KIB];
	ssize_t length;

	if (folder < 0)
		return errno == ENOENT ? 0 : sbx_fail_errno(err, "list %s", path);
	while ((length = getdents64(folder, entries, sizeof(entries))) > 0) {
		for (ssize_t offset = 0; offset < length;) {
			const struct dirent64 *entry = (const void *)(entries + offset);

			if (sbx_path_is_plain(entry->d_name))
				sbx_strings_add(names, entry->d_name);
			offset += entry->d_reclen;
		}
	}
	if (length < 0)
		return sbx_fail_errno(err, "list %s", path);
	sbx_strings_sort_unique(names);
	return 0;
}

int sbx_lock(int at, const char *path, enum sbx_lock_wait wait, struct sbx_error *err)
{
	SBX_AUTO_FD int lock = openat(at, path, O_RDONLY | O_CLOEXEC);
	int tries = wait == SBX_LOCK_BRIEFLY ? LOCK_TRIES : 1;

	while (lock >= 0) {
		if (SBX_RETRY(flock(lock, LOCK_EX | (wait == SBX_LOCK_WAIT ? 0 : LOCK_NB))) == 0)
			return sbx_take_fd(&lock);
		if (errno != EWOULDBLOCK || --tries == 0)
			break;
		usleep(LOCK_PAUSE_US);
	}
	if (errno == EWOULDBLOCK)
		return sbx_fail(err, "busy", "%s is in use by another command", path);
	return sbx_fail_errno(err, "lock %s", path);
}
