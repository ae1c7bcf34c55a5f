/* The kernel's features. The runtime itself tries them, so its advice is the same as in a run. */
#include "checks.h"
#include "here.h"

#include "base/file.h"
#include "base/path.h"
#include "base/places.h"
#include "init/client.h"
#include "runtime/runtime.h"

#include <linux/landlock.h>
#include <sys/inotify.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#define OLDEST_KERNEL "5.15"
#define FOLDER "/trial"

/* A sandbox with no supervisor and no policy. */
struct trial {
	struct sbx_plan plan;
	struct sbx_started started;
	int control, pidfd;
};

#define TRIAL_INIT                                                                                 \
	{                                                                                          \
		.control = -1, .pidfd = -1                                                         \
	}

static void trial_release(struct trial *trial)
{
	sbx_close(&trial->control);
	sbx_close(&trial->pidfd);
	sbx_plan_release(&trial->plan);
	sbx_started_release(&trial->started);
}

static int trial_build(struct trial *trial, struct sbx_error *err)
{
	SBX_AUTO(sbx_stage) runtime = { 0 };
	int ends[2];

	if (sbx_socket_pair(ends) < 0)
		return sbx_fail_errno(err, "make a socket");

	SBX_AUTO(sbx_fds) theirs = { { ends[1] }, 1 };

	trial->control = ends[0];
	trial->plan.hostname = sbx_strdup("doctor");
	trial->plan.home = sbx_strdup(FOLDER);
	if (sbx_stage_start(&runtime, &sbx_runtime_start, &theirs, err) < 0)
		return -1;
	sbx_stage_send(&runtime, &trial->plan);
	return sbx_stage_receive(&runtime, &trial->started, err);
}

static int trial_confine(struct trial *trial, struct sbx_error *err)
{
	SBX_AUTO(sbx_fds) listeners = { 0 };

	return sbx_init_await(trial->control, &listeners, &trial->pidfd, err);
}

void check_system(struct checkup *checkup)
{
	struct utsname system = { 0 };
	bool too_old = uname(&system) < 0 || strverscmp(system.release, OLDEST_KERNEL) < 0;
	struct check *check = found(checkup, "system", too_old ? OUTCOME_WARN : OUTCOME_OK,
	                            "Linux %s on %s", system.release, system.machine);

	if (too_old)
		check->hint = sbx_strdup("sandbox is made for Linux " OLDEST_KERNEL " and later");
}

void check_inotify(struct checkup *checkup)
{
	SBX_AUTO_FD int watcher = inotify_init1(IN_CLOEXEC);
	struct sbx_error err;

	if (watcher >= 0 && inotify_add_watch(watcher, "/dev/null", IN_ATTRIB) >= 0) {
		found(checkup, "inotify", OUTCOME_OK, "files can be watched");
		return;
	}
	sbx_error_set_errno(&err, "watch a file");
	sbx_error_set_hint(&err, "as root, raise the sysctl fs.inotify.max_user_%s",
	                   watcher < 0 ? "instances" : "watches");
	found_error(checkup, "inotify", OUTCOME_WARN, &err);
}

/* The runtime has a sentence, which holds `word`, for each layer that it goes without. */
static void report_missing(struct checkup *checkup, const char *name,
                           const struct sbx_started *started, const char *word, const char *hint)
{
	const char *why = "the runtime goes without it";

	SBX_EACH(warning, &started->warnings)
		if (strstr(*warning, word))
			why = *warning;
	found(checkup, name, OUTCOME_WARN, "%s", why)->hint = sbx_strdup(hint);
}

static void report_optional(struct checkup *checkup, const struct sbx_started *started)
{
	long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);

	if (sbx_strings_has(&started->layers, "landlock"))
		found(checkup, "landlock", OUTCOME_OK, "a second wall around files, at ABI %ld",
		      abi);
	else
		report_missing(
			checkup, "landlock", started, "Landlock",
			"use a newer kernel, or add landlock to the lsm= of its command line");
	if (sbx_strings_has(&started->layers, "redirect"))
		found(checkup, "nftables", OUTCOME_OK,
		      "programs that ignore the proxy variables work too");
	else
		report_missing(checkup, "nftables", started, "nftables",
		               "as root, run 'modprobe -a nf_tables nft_chain_nat nft_redir'");
}

bool check_walls(struct checkup *checkup)
{
	SBX_AUTO(trial) trial = TRIAL_INIT;
	struct sbx_error err = { 0 };

	if (trial_build(&trial, &err) < 0) {
		found_error(checkup, "namespaces", OUTCOME_FAIL, &err);
		return false;
	}
	found(checkup, "namespaces", OUTCOME_OK,
	      "user namespace, uid map, loopback, mounts and a fresh /proc");
	if (trial_confine(&trial, &err) < 0) {
		found_error(checkup, "seccomp", OUTCOME_FAIL, &err);
		return false;
	}
	found(checkup, "seccomp", OUTCOME_OK, "system calls are filtered");
	report_optional(checkup, &trial.started);
	return true;
}

void check_layers(struct checkup *checkup, const char *scratch)
{
	SBX_AUTO(trial) trial = TRIAL_INIT;
	SBX_AUTO_FREE char *lower = sbx_path_join(scratch, "lower");
	struct sbx_mount *mount =
		sbx_mounts_add(&trial.plan.mounts, SBX_MOUNT_LAYER, FOLDER, lower);
	struct sbx_error err = { 0 };

	mount->layer = sbx_path_join(scratch, "layer");
	mount->owned = true;
	if (sbx_folder_make(lower, &err) == 0 && trial_build(&trial, &err) == 0) {
		found(checkup, "overlay", OUTCOME_OK,
		      "hard-linked dependency folders can get a private layer");
		return;
	}
	if (!*err.hint)
		sbx_error_set_hint(
			&err, "projects that pnpm or uv links need this: run 'modprobe overlay' as "
			      "root, or set XDG_STATE_HOME to a folder on ext4, XFS or Btrfs");
	found_error(checkup, "overlay", OUTCOME_WARN, &err);
}

static void plan_shell(struct sbx_plan *plan)
{
	static const char *const folders[] = { "/bin", "/lib", "/lib64", "/usr", "/nix/store" };

	for (size_t i = 0; i < SBX_COUNT(folders); i++) {
		SBX_AUTO_FREE char *source = realpath(folders[i], NULL);

		if (source)
			sbx_mounts_add(&plan->mounts, SBX_MOUNT_READ_ONLY, folders[i], source);
	}
}

/* A mount can succeed, and Landlock still refuse what is in it. */
static int try_reading(struct trial *trial, struct sbx_error *err)
{
	SBX_AUTO_FD int channel = sbx_init_open_channel(trial->control, err);
	SBX_AUTO(sbx_strings) argv = { 0 };
	struct sbx_streams streams;

	sbx_strings_split(&argv, "/bin/sh|-c|exec 2>&- <" FOLDER, '|');
	if (channel < 0 ||
	    sbx_init_spawn(channel, &(struct sbx_process){ .argv = argv }, &streams, err) < 0)
		return -1;

	SBX_AUTO(sbx_fds) unused = { { streams.in, streams.out, streams.errors }, 3 };

	return sbx_init_progress(channel).status == 0
	               ? 0
	               : sbx_fail(err, "no_access", "a sandbox cannot read it");
}

static int try_project(const char *project, bool *idmapped, struct sbx_error *err)
{
	SBX_AUTO(trial) trial = TRIAL_INIT;

	plan_shell(&trial.plan);
	sbx_mounts_add(&trial.plan.mounts, SBX_MOUNT_WRITABLE, FOLDER, project)->owned = true;
	if (trial_build(&trial, err) < 0 || trial_confine(&trial, err) < 0)
		return -1;
	*idmapped = sbx_strings_has(&trial.started.layers, "unprivileged_uid");
	return try_reading(&trial, err);
}

/* The type of the file system that `path` is on, as mount(8) calls it. The caller frees it. */
static char *file_system_of(const char *path)
{
	SBX_AUTO(sbx_buffer) table = { 0 };
	struct sbx_error ignored;
	struct statx status;

	if (statx(AT_FDCWD, path, 0, STATX_MNT_ID, &status) < 0)
		return sbx_strdup("?");
	sbx_buffer_add_text(&table, "\n");
	if (sbx_file_read(AT_FDCWD, "/proc/self/mountinfo", 64 * SBX_MIB, &table, &ignored) < 0)
		return sbx_strdup("?");

	SBX_AUTO_FREE char *start = sbx_format("\n%llu ", status.stx_mnt_id);
	const char *row = strstr(table.data, start), *type = row ? strstr(row, " - ") : NULL;

	return type ? sbx_strndup(type + 3, strcspn(type + 3, " ")) : sbx_strdup("?");
}

void check_project(struct checkup *checkup)
{
	static const char *const move = "on WSL, keep projects in the Linux home, not below /mnt";
	SBX_AUTO_FREE char *project = here_project();

	if (!project) {
		found(checkup, "project", OUTCOME_SKIP, "this folder cannot be one");
		return;
	}

	SBX_AUTO_FREE char *shown = sbx_place_shorten(project);
	SBX_AUTO_FREE char *type = file_system_of(project);
	bool on_windows = sbx_equal(type, "9p") || sbx_equal(type, "drvfs"), idmapped;
	struct sbx_error err = { 0 };

	if (try_project(project, &idmapped, &err) < 0) {
		sbx_error_add_prefix(&err, "%s, on %s", shown, type);
		if (!*err.hint)
			sbx_error_set_hint(
				&err, "%s",
				on_windows ? move
					   : "check its mode, or move it to a local file system");
		found_error(checkup, "project", OUTCOME_FAIL, &err);
	} else if (on_windows) {
		found(checkup, "project", OUTCOME_WARN,
		      "%s is on %s, which is slow and reports no changes", shown, type)
			->hint = sbx_strdup(move);
	} else {
		found(checkup, "project", OUTCOME_OK, "%s, on %s%s", shown, type,
		      idmapped ? ", through an idmapped mount" : "");
	}
}
