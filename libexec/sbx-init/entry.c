/*
 * The entry point of a container. It makes a user namespace that the host's user owns, whoever
 * runs the engine, so that the host can build the same walls here as it does without a container.
 */
#include "init.h"

#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>

/* A process that has changed its ids is closed to itself in /proc, until it says otherwise. */
static int change_ids(struct sbx_ids ids)
{
	if (setgroups(0, NULL) < 0 || setresgid(ids.gid, ids.gid, ids.gid) < 0 ||
	    setresuid(ids.uid, ids.uid, ids.uid) < 0)
		return -1;
	return prctl(PR_SET_DUMPABLE, 1, 0, 0, 0);
}

/* The sandbox gets no PID namespace but the engine's, and ends with the first process of that. */
static int check_first(struct sbx_error *err)
{
	if (getpid() == 1)
		return 0;
	sbx_fail(err, "unsupported", "the container has no PID namespace to itself");
	return sbx_hint(err, "take pidns out of the engine's containers.conf");
}

static int take_role(const struct sbx_init_role *role, struct sbx_error *err)
{
	if (role->becomes_host && change_ids(role->host) < 0)
		return sbx_fail_errno(err, "become uid %u in the container", role->host.uid);

	struct sbx_ids outside = { geteuid(), getegid() };

	if (unshare(CLONE_NEWCGROUP | (role->by_root ? 0 : CLONE_NEWUSER | CLONE_NEWNS)) < 0)
		return sbx_fail_errno(err, "create namespaces in the container");
	return role->by_root ? 0 : sbx_init_map_self(role->inside, outside, err);
}

static int hand_image_over(int door, struct sbx_error *err)
{
	SBX_AUTO(sbx_fds) fds = {
		.items = {
			[SBX_IMAGE_FD_ROOT] = open_tree(AT_FDCWD, "/", OPEN_TREE_CLONE | AT_RECURSIVE),
			[SBX_IMAGE_FD_ENVIRONMENT] = open("/proc/self/environ", O_RDONLY),
			[SBX_IMAGE_FD_USERS] = open("/proc/self/ns/user", O_RDONLY),
		},
		.count = SBX_IMAGE_FD_COUNT,
	};

	for (size_t i = 0; i < fds.count; i++)
		if (fds.items[i] < 0)
			return sbx_fail_errno(err, "open the container's files");
	return sbx_init_send(door, SBX_INIT_IMAGE, 0, &fds) < 0
	               ? sbx_fail_errno(err, "pass the container's files out")
	               : 0;
}

static int join(int door, const struct sbx_fds *fds, const struct sbx_init_role *role,
                struct sbx_error *err)
{
	SBX_AUTO_FD int program = open("/proc/self/exe", O_PATH | O_CLOEXEC);

	for (size_t i = SBX_JOIN_FD_MOUNTS; i <= SBX_JOIN_FD_HOSTNAME; i++)
		if (setns(fds->items[i], 0) < 0)
			return sbx_fail_errno(err,
			                      "move the container into the sandbox's namespaces");

	struct sbx_init_launch launch = {
		.program = program,
		.control = fds->items[SBX_JOIN_FD_CONTROL],
		.gate = door,
		.keep = fds->items[SBX_JOIN_FD_KEPT],
		.user_namespace = role->by_root ? fds->items[SBX_JOIN_FD_USERS] : -1,
		.user = role->inside,
	};

	return sbx_init_exec(&launch, err);
}

void enter_container(void)
{
	SBX_AUTO_FD int folder = open(SBX_INIT_FOLDER, O_PATH | O_CLOEXEC);
	SBX_AUTO_FD int door = sbx_socket_connect(folder, SBX_INIT_DOOR);
	SBX_AUTO(sbx_fds) fds = { 0 };
	struct sbx_init_role role;
	struct sbx_error err;

	sbx_init_offer_to_oom_killer();
	if (sbx_socket_receive(door, &role, sizeof(role), NULL) != sizeof(role))
		return;
	if (check_first(&err) < 0 || take_role(&role, &err) < 0 || hand_image_over(door, &err) < 0)
		sbx_init_send_failure(door, &err);
	else if (sbx_init_receive(door, &fds).kind == SBX_INIT_JOIN &&
	         fds.count == SBX_JOIN_FD_COUNT && join(door, &fds, &role, &err) < 0)
		sbx_init_send_failure(fds.items[SBX_JOIN_FD_CONTROL], &err);
}
