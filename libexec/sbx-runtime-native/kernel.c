#include "kernel.h"

#include "base/file.h"
#include "base/places.h"

#include <sched.h>
#include <signal.h>
#include <sys/mount.h>

int kernel_set(const char *path, const char *value, struct sbx_error *err)
{
	SBX_AUTO_FD int file = open(path, O_WRONLY | O_CLOEXEC);

	if (file < 0 || sbx_write_all(file, value, strlen(value)) < 0)
		return sbx_fail_errno(err, "write %s", path);
	return 0;
}

pid_t kernel_vfork(int (*run)(void *), void *argument, int clone_flags)
{
	static _Alignas(16) char stack[256 * SBX_KIB];

	return clone(run, stack + sizeof(stack), CLONE_VM | CLONE_VFORK | SIGCHLD | clone_flags,
	             argument);
}

static int configure(int context, const char *const *options)
{
	for (; options && *options; options += 2)
		if (fsconfig(context, options[1] ? FSCONFIG_SET_STRING : FSCONFIG_SET_FLAG,
		             options[0], options[1], 0) < 0)
			return -1;
	return fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0);
}

int kernel_mount(const char *type, const char *const *options, unsigned attributes,
                 struct sbx_error *err)
{
	SBX_AUTO_FD int context = fsopen(type, FSOPEN_CLOEXEC);
	int mounted;

	if (context < 0 || configure(context, options) < 0 ||
	    (mounted = fsmount(context, FSMOUNT_CLOEXEC, MOUNT_ATTR_NOSUID | attributes)) < 0)
		return sbx_fail_errno(err, "mount a new %s", type);
	return mounted;
}

static bool setting_is(const char *path, const char *value)
{
	SBX_AUTO(sbx_buffer) text = { 0 };
	struct sbx_error ignored;

	return sbx_file_read(AT_FDCWD, path, SBX_KIB, &text, &ignored) == 0 &&
	       sbx_equal(text.data, value);
}

static int advise(struct sbx_error *err)
{
	SBX_AUTO_FREE char *program = sbx_place(SBX_PLACE_LIBEXEC, "sbx-runtime-native");

	if (err->number == ENOSPC)
		return sbx_hint(err, "namespaces are switched off or used up: raise the limits "
		                     "that 'sysctl user' shows, such as user.max_user_namespaces");
	if (access("/.dockerenv", F_OK) == 0 || access("/run/.containerenv", F_OK) == 0)
		return sbx_hint(err,
		                "this container forbids what a sandbox is made of: start it with "
		                "--privileged, or run as an ordinary user with --security-opt "
		                "seccomp=unconfined, apparmor=unconfined and "
		                "systempaths=unconfined (Podman: unmask=ALL)");
	if (setting_is("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n"))
		return sbx_hint(err,
		                "AppArmor restricts user namespaces: as root, put 'abi <abi/4.0>, "
		                "profile sandbox \"%s\" flags=(unconfined) { userns, }' in "
		                "/etc/apparmor.d/sandbox and run 'apparmor_parser -r' on that file",
		                program);
	if (setting_is("/proc/sys/kernel/unprivileged_userns_clone", "0\n"))
		return sbx_hint(err, "user namespaces are switched off: as root, run "
		                     "'sysctl kernel.unprivileged_userns_clone=1'");
	return sbx_hint(err, "a sandbox needs Linux 5.15 or later with user namespaces, and cannot "
	                     "start in a chroot or in another sandbox");
}

int kernel_explain(struct sbx_error *err)
{
	static const int refusals[] = { EPERM, EACCES, EROFS, ENOSPC, ENOSYS, EINVAL, ENODEV };

	for (size_t i = 0; i < SBX_COUNT(refusals) && !*err->hint; i++)
		if (err->number == refusals[i]) {
			snprintf(err->code, sizeof(err->code), "unsupported");
			return advise(err);
		}
	return -1;
}
