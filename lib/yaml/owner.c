#include "yaml/owner.h"

#include "base/file.h"
#include "base/path.h"
#include "yaml/yaml.h"

static int check_one(const char *path, enum sbx_owner owner, struct sbx_error *err)
{
	bool users = owner == SBX_OWNER_USER;
	struct stat status;

	if (stat(path, &status) < 0)
		return sbx_fail_errno(err, "read %s", path);
	/* In a shared folder such as /tmp, nobody can replace another's file. */
	bool sticky = S_ISDIR(status.st_mode) && (status.st_mode & S_ISVTX);

	if (status.st_uid != 0 && !(users && (sticky || status.st_uid == geteuid())))
		return sbx_fail(err, "bad_owner", "%s must belong to %sroot", path,
		                users ? "you or " : "");
	/* Many systems give each user a group, and let it write all that the user makes. */
	mode_t others = users && status.st_gid == getegid() ? S_IWOTH : S_IWGRP | S_IWOTH;

	if (sticky || !(status.st_mode & others))
		return 0;
	sbx_fail(err, "bad_owner", "%s can be written by other users", path);
	return sbx_hint(err, "chmod go-w %s", path);
}

/* A path and each folder above it but "/", whose owner a user namespace does not show. */
static int check_roots_way(const char *path, struct sbx_error *err)
{
	SBX_AUTO_FREE char *parent = sbx_path_parent(path);

	if (check_one(path, SBX_OWNER_ROOT, err) < 0)
		return -1;
	return strlen(parent) > 1 ? check_roots_way(parent, err) : 0;
}

int sbx_owner_check(const char *path, enum sbx_owner owner, struct sbx_error *err)
{
	SBX_AUTO_FREE char *parent = sbx_path_parent(path);

	if (owner == SBX_OWNER_ANY)
		return 0;
	if (owner == SBX_OWNER_USER)
		return check_one(path, owner, err) < 0 ? -1 : check_one(parent, owner, err);

	SBX_AUTO_FREE char *resolved = realpath(path, NULL);

	if (!resolved)
		return sbx_fail_errno(err, "read %s", path);
	if (check_roots_way(path, err) < 0)
		return -1;
	return sbx_equal(path, resolved) ? 0 : check_roots_way(resolved, err);
}

int sbx_owned_file_read(const char *path, enum sbx_owner owner, struct sbx_buffer *text,
                        struct sbx_error *err)
{
	struct stat status;

	if (lstat(path, &status) < 0 && errno == ENOENT)
		return 0;
	if (sbx_owner_check(path, owner, err) < 0 ||
	    sbx_file_read(AT_FDCWD, path, SBX_YAML_MAX_BYTES, text, err) < 0)
		return -1;
	return 1;
}
