/*
 * sbx-runtime-native - build a sandbox out of the kernel's namespaces
 * Input:  start: a plan, and the control socket as descriptor 3.
 *         mount: more mounts, and sbx-init's pidfd as descriptor 3.
 * Output: start: the protections in force.  mount: the mounts that were made.
 * Trust:  the request is the host's. All that is in a writable mount may be a sandbox's work.
 */
#include "kernel.h"
#include "launch.h"
#include "network.h"

#include "base/path.h"
#include "runtime/runtime.h"

#include <fcntl.h>
#include <sched.h>

#define HANDLE_FD 3
#define NAMESPACES (CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP)

struct sandbox {
	struct identity identity;
	struct network network;
	struct tree tree;
	int gate;
};

static bool is_absolute(const char *path)
{
	return path && *path == '/' && sbx_path_is_plain(path + 1);
}

static const char *fault_in(const struct sbx_mount *mount)
{
	bool from_host = mount->kind == SBX_MOUNT_READ_ONLY || mount->kind == SBX_MOUNT_WRITABLE ||
	                 mount->kind == SBX_MOUNT_LAYER;

	if (!is_absolute(mount->target))
		return "target";
	if (from_host ? !is_absolute(mount->source) : mount->kind == SBX_MOUNT_LINK && !mount->source)
		return "source";
	return mount->kind == SBX_MOUNT_LAYER && !is_absolute(mount->layer) ? "layer" : NULL;
}

static int check_mounts(const struct sbx_mounts *mounts, struct sbx_error *err)
{
	SBX_EACH(mount, mounts)
		if (fault_in(mount))
			return sbx_fail(err, "bad_value",
			                "the mount on %s needs a %s: a path below /, with no empty, "
			                "'.' or '..' part",
			                mount->target, fault_in(mount));
	return 0;
}

static int check_handle(const char *what, struct sbx_error *err)
{
	if (fcntl(HANDLE_FD, F_GETFD) >= 0)
		return 0;
	sbx_fail(err, "usage", "descriptor %d must be %s", HANDLE_FD, what);
	return sbx_hint(err, "see 'man sbx-runtime-native'");
}

/* All that needs no plan, and so can be done while the caller makes one. */
static int prepare(struct sandbox *sandbox, struct sbx_error *err)
{
	const struct identity *identity = &sandbox->identity;
	struct tree *tree = &sandbox->tree;

	if (unshare(NAMESPACES | (identity->by_root ? 0 : CLONE_NEWUSER)) < 0)
		return sbx_fail_errno(err, "create the sandbox's namespaces");
	if ((!identity->by_root && identity_map_self(identity, err) < 0) ||
	    network_build(&sandbox->network, err) < 0 || tree_open(tree, identity, err) < 0 ||
	    tree_make_root(tree, err) < 0 ||
	    (sandbox->gate = launch_init(tree, sandbox->network.nftables, err)) < 0)
		return -1;
	return system_add_devices(tree, err);
}

static int set_hostname(const char *name, struct sbx_error *err)
{
	if (!*name || strpbrk(name, " \t\r\n#"))
		return sbx_fail(err, "bad_value", "'%s' is no host name", name);
	return sethostname(name, strlen(name)) < 0 ? sbx_fail_errno(err, "set the host name") : 0;
}

static int furnish(struct sandbox *sandbox, const struct sbx_plan *plan, const char *user,
                   struct sbx_error *err)
{
	SBX_AUTO(sbx_remount) all = { 0 };

	if (check_mounts(&plan->mounts, err) < 0 || set_hostname(plan->hostname, err) < 0)
		return -1;
	system_plan_etc(&all.mounts, &sandbox->identity, user, plan->hostname, plan->home);
	sbx_mounts_add_all(&all.mounts, &plan->mounts);

	SBX_AUTO_FREE const struct sbx_mount **ordered = tree_order(&all.mounts);

	for (size_t i = 0; ordered[i]; i++)
		if (tree_add(&sandbox->tree, ordered[i], err) < 0)
			return -1;
	return 0;
}

static void describe(const struct sandbox *sandbox, struct sbx_started *started)
{
	sbx_strings_split(&started->layers, "namespaces no_new_privs seccomp", ' ');
	if (sandbox->identity.by_root)
		sbx_strings_add(&started->layers, "unprivileged_uid");
	if (sandbox->tree.landlock.ruleset >= 0)
		sbx_strings_add(&started->layers, "landlock");
	else
		sbx_strings_add(&started->warnings, "the second wall around files is missing: it "
		                                    "needs Landlock, as of Linux 5.19");
	if (sandbox->network.nftables >= 0)
		sbx_strings_add(&started->layers, "redirect");
	else
		sbx_strings_addf(&started->warnings,
		                 "programs that ignore the proxy variables have no network: %s",
		                 sandbox->network.why_not.message);
}

static int start(SBX_UNUSED const void *unread, void *reply, struct sbx_error *err)
{
	/* It lasts until the process ends. */
	static struct sandbox sandbox;
	SBX_AUTO(sbx_plan) plan = { 0 };
	struct sbx_started *started = reply;

	if (check_handle("the control socket", err) < 0 || identity_find(&sandbox.identity, err) < 0)
		return -1;
	started->user = identity_name(&sandbox.identity);
	if (prepare(&sandbox, err) < 0)
		return kernel_explain(err);
	if (sbx_stage_read_request(&sbx_plan_shape, &plan, err) < 0 ||
	    furnish(&sandbox, &plan, started->user, err) < 0)
		return -1;
	if (tree_enter(&sandbox.tree, err) < 0)
		return kernel_explain(err);
	describe(&sandbox, started);
	return launch_open_gate(sandbox.gate, &sandbox.tree, err);
}

/*
 * Sources are cloned in a copy of the host's mount namespace, which this returns, and attached
 * in the sandbox's.
 */
static int join(struct tree *tree, const struct identity *identity, struct sbx_error *err)
{
	SBX_AUTO_FD int outside = -1;

	if ((!identity->by_root && setns(HANDLE_FD, CLONE_NEWUSER) < 0) || unshare(CLONE_NEWNS) < 0 ||
	    (outside = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC)) < 0)
		return sbx_fail_errno(err, "join the sandbox");
	if (tree_open(tree, identity, err) < 0)
		return -1;
	if (setns(HANDLE_FD, CLONE_NEWNS) < 0 || (tree->root = open("/", O_PATH | O_CLOEXEC)) < 0)
		return sbx_fail_errno(err, "join the sandbox");
	return sbx_take_fd(&outside);
}

/* Returns 0, ABSENT or -1. */
static int add_from(int outside, struct tree *tree, const struct sbx_mount *mount,
                    struct sbx_error *err)
{
	if (mount->kind == SBX_MOUNT_LINK)
		return sbx_fail(err, "bad_value", "a running sandbox takes no link, as at %s",
		                mount->target);
	if (setns(outside, CLONE_NEWNS) < 0)
		return sbx_fail_errno(err, "leave the sandbox");

	SBX_AUTO_FD int source = source_open(tree, mount, err);

	if (source < 0)
		return source;
	if (setns(HANDLE_FD, CLONE_NEWNS) < 0)
		return sbx_fail_errno(err, "join the sandbox");
	return tree_attach(tree, mount, source, err);
}

static int add_mounts(const void *request, void *reply, struct sbx_error *err)
{
	static struct identity identity;
	static struct tree tree;
	const struct sbx_mounts *wanted = &((const struct sbx_remount *)request)->mounts;
	struct sbx_mounts *made = &((struct sbx_remount *)reply)->mounts;
	SBX_AUTO_FREE const struct sbx_mount **ordered = tree_order(wanted);
	SBX_AUTO_FD int outside = -1;

	if (check_handle("sbx-init's pidfd", err) < 0 || check_mounts(wanted, err) < 0 ||
	    identity_find(&identity, err) < 0 || (outside = join(&tree, &identity, err)) < 0)
		return -1;
	for (size_t i = 0; ordered[i]; i++) {
		int result = add_from(outside, &tree, ordered[i], err);

		if (result == 0)
			sbx_shape_copy(&sbx_mount_shape, ordered[i], SBX_PUSH(made));
		else if (result != ABSENT)
			return -1;
	}
	return 0;
}

int main(int argc, char **argv)
{
	static const struct sbx_verb verbs[] = {
		{ &sbx_runtime_start, start, .reads_request = true },
		{ &sbx_runtime_mount, add_mounts },
		{ 0 },
	};

	return sbx_stage_main(argc, argv, verbs);
}
