#include "confine/landlock.h"

#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* What is newer than the oldest headers that we build with. */
#define ACCESS_TRUNCATE (1ULL << 14)
#define ACCESS_IOCTL_DEV (1ULL << 15)
#define ACCESS_OUTSIDE_SOCKET (1ULL << 16)
#define SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS 3
#define FIRST_ABI_WITH_SCOPES 6

struct ruleset_attributes {
	uint64_t files, network, scopes;
};

#define ACCESS_READ (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define ACCESS_OF_FILES                                                                            \
	(LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_WRITE_FILE |                              \
	 LANDLOCK_ACCESS_FS_READ_FILE | ACCESS_TRUNCATE | ACCESS_IOCTL_DEV)

static uint64_t access_known_to(long abi)
{
	uint64_t newest = abi >= 9   ? ACCESS_OUTSIDE_SOCKET
	                  : abi >= 5 ? ACCESS_IOCTL_DEV
	                  : abi >= 3 ? ACCESS_TRUNCATE
	                  : abi == 2 ? LANDLOCK_ACCESS_FS_REFER
	                             : LANDLOCK_ACCESS_FS_MAKE_SYM;

	return newest | (newest - 1);
}

int sbx_landlock_open(struct sbx_landlock *landlock, int min_abi, struct sbx_error *err)
{
	long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
	struct ruleset_attributes attributes = {
		.files = access_known_to(abi),
		.scopes = abi >= FIRST_ABI_WITH_SCOPES ? SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS : 0,
	};

	*landlock = (struct sbx_landlock){ .ruleset = -1, .handled = attributes.files };
	if (abi < 0 && errno != ENOSYS && errno != EOPNOTSUPP)
		return sbx_fail_errno(err, "ask for Landlock's version");
	if (abi < min_abi)
		return 0;
	landlock->ruleset =
		syscall(SYS_landlock_create_ruleset, &attributes, sizeof(attributes), 0);
	return landlock->ruleset < 0 ? sbx_fail_errno(err, "create a Landlock ruleset") : 0;
}

static uint64_t access_for(enum sbx_landlock_grant grant, mode_t mode)
{
	static const uint64_t granted[] = {
		[SBX_LANDLOCK_READ] = ACCESS_READ,
		[SBX_LANDLOCK_RUN] = ACCESS_READ | LANDLOCK_ACCESS_FS_EXECUTE,
		[SBX_LANDLOCK_WRITE] = ~0ULL,
	};

	if (S_ISDIR(mode))
		return granted[grant] & ~ACCESS_OUTSIDE_SOCKET;
	return granted[grant] & (ACCESS_OF_FILES | ACCESS_OUTSIDE_SOCKET);
}

int sbx_landlock_grant(const struct sbx_landlock *landlock, int fd, enum sbx_landlock_grant grant,
                       struct sbx_error *err)
{
	struct landlock_path_beneath_attr rule = { .parent_fd = fd };
	struct stat status;

	if (landlock->ruleset < 0)
		return 0;
	if (fstat(fd, &status) < 0)
		return sbx_fail_errno(err, "add a Landlock rule");
	rule.allowed_access = access_for(grant, status.st_mode) & landlock->handled;
	if (syscall(SYS_landlock_add_rule, landlock->ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0))
		return sbx_fail_errno(err, "add a Landlock rule");
	return 0;
}

int sbx_landlock_enforce(int ruleset, struct sbx_error *err)
{
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
	    syscall(SYS_landlock_restrict_self, ruleset, 0) < 0)
		return sbx_fail_errno(err, "enforce the Landlock rules");
	return 0;
}

void sbx_landlock_release(struct sbx_landlock *landlock)
{
	sbx_close(&landlock->ruleset);
}
