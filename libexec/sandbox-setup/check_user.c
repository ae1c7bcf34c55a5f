/* What is the user's to get right: folders, policy, git, agents and wrappers. */
#include "checks.h"
#include "here.h"
#include "wrappers.h"

#include "base/file.h"
#include "base/path.h"
#include "base/places.h"
#include "base/random.h"
#include "harness/model.h"
#include "workspace/git.h"
#include "yaml/owner.h"

#include <sys/statvfs.h>

#define LOW_SPACE_MIB 1024

static void report_state(struct checkup *checkup, const char *state)
{
	SBX_AUTO_FREE char *shown = sbx_place_shorten(state);
	struct statvfs space;
	struct stat status;
	struct check *check;

	if (stat(state, &status) < 0 || status.st_mode & (S_IRWXG | S_IRWXO)) {
		check = found(checkup, "state", OUTCOME_WARN, "%s is open to other users", shown);
		check->hint = sbx_format("chmod 700 %s", shown);
		check->fixable = true;
		return;
	}

	size_t free_mib =
		statvfs(state, &space) < 0 ? 0 : space.f_bavail * space.f_frsize / SBX_MIB;
	bool low = free_mib < LOW_SPACE_MIB;

	check = found(checkup, "state", low ? OUTCOME_WARN : OUTCOME_OK, "%s, with %zu %s free",
	              shown, low ? free_mib : free_mib / 1024, low ? "MiB" : "GiB");
	if (low)
		check->hint = sbx_strdup("snapshots need room: free some, or move XDG_STATE_HOME");
}

char *check_state(struct checkup *checkup)
{
	SBX_AUTO_FREE char *state = sbx_place(SBX_PLACE_STATE, "");
	SBX_AUTO_FREE char *suffix = sbx_random_hex(8);
	SBX_AUTO_FREE char *scratch = sbx_format("%s/trial-%s", state, suffix);
	struct sbx_error err = { 0 };
	struct stat status;

	if (sbx_folder_make(scratch, &err) == 0) {
		report_state(checkup, state);
		return SBX_TAKE(scratch);
	}
	sbx_error_set(&err, "bad_state", "cannot write in %s: %s", state, strerror(err.number));
	sbx_error_set_hint(&err, "make it a folder of your own, or set XDG_STATE_HOME");
	found_error(checkup, "state", OUTCOME_FAIL, &err)->fixable =
		stat(state, &status) == 0 && S_ISDIR(status.st_mode) &&
		status.st_uid == geteuid() && (status.st_mode & S_IRWXU) != S_IRWXU;
	return NULL;
}

int fix_state(struct sbx_error *err)
{
	SBX_AUTO_FREE char *state = sbx_place(SBX_PLACE_STATE, "");

	return chmod(state, S_IRWXU) < 0 ? sbx_fail_errno(err, "change the mode of %s", state) : 0;
}

/* With folders of its own, so that it leaves nothing and runs no setup_command of the user's. */
static int run_in(const char *scratch, struct sbx_error *err)
{
	SBX_AUTO_FREE char *program = sbx_place(SBX_PLACE_LIBEXEC, "sandbox-run");
	SBX_AUTO_FREE char *project = sbx_path_join(scratch, "project");
	SBX_AUTO_FREE char *home = sbx_place(SBX_PLACE_HOME, "");
	SBX_AUTO(sbx_strings) environment = { 0 };
	SBX_AUTO(sbx_buffer) said = { 0 };
	SBX_AUTO(sbx_child) child = { 0 };

	sbx_strings_addf(&environment, "HOME=%s", home);
	sbx_strings_addf(&environment, "PATH=%s", getenv("PATH") ? getenv("PATH") : "");
	sbx_strings_addf(&environment, "XDG_STATE_HOME=%s/state", scratch);
	sbx_strings_addf(&environment, "XDG_CONFIG_HOME=%s/config", scratch);

	const struct sbx_spawn spawn = {
		.program = program,
		.argv = (const char *[]){ program, "--rm", "--", "/bin/sh", "-c", ">written",
		                          NULL },
		.environment = (const char *const *)environment.items,
		.directory = project,
		.errors = SBX_STREAM_PIPE,
	};

	if (sbx_folder_make(project, err) < 0 || sbx_child_start(&child, &spawn, err) < 0 ||
	    sbx_child_exchange(&child, NULL, 0, NULL, &said, SBX_MIB, err) < 0)
		return -1;

	int status = sbx_child_wait(&child);
	SBX_AUTO(sbx_strings) lines = { 0 };

	sbx_strings_split(&lines, said.data, '\n');

	SBX_AUTO_FREE char *reason = sbx_strings_join(&lines, " ");

	return status == 0
	               ? 0
	               : sbx_fail(err, status == SBX_EXIT_UNSUPPORTED ? "unsupported" : "failed",
	                          "a trial ended with status %d: %s", status, reason);
}

void check_run(struct checkup *checkup, const char *scratch)
{
	SBX_AUTO(sbx_policy) limits = { 0 };
	struct sbx_error err = { 0 }, reported;

	if (sbx_policy_read_limits(&limits, &reported) > 0 && !limits.admin.allow_commands)
		found(checkup, "run", OUTCOME_SKIP, "admin.allow_commands allows no trial");
	else if (run_in(scratch, &err) < 0)
		found_error(checkup, "run", OUTCOME_FAIL, &err);
	else
		found(checkup, "run", OUTCOME_OK,
		      "a whole sandbox started, wrote a file and was deleted");
}

void check_git(struct checkup *checkup)
{
	SBX_AUTO(sbx_buffer) version = { 0 };
	struct sbx_error err = { 0 };

	if (SBX_GIT(&(struct sbx_git){ .worktree = "/" }, NULL, &version, &err, "--version") < 0)
		found_error(checkup, "git", OUTCOME_FAIL, &err);
	else
		found(checkup, "git", OUTCOME_OK, "%s",
		      version.length ? sbx_git_next(&version, &(size_t){ 0 }, '\n') : "?");
}

static void report_file(struct checkup *checkup, const char *name, const char *path)
{
	SBX_AUTO_FREE char *shown = sbx_place_shorten(path);

	found(checkup, name, OUTCOME_OK, access(path, F_OK) == 0 ? "%s" : "there is no %s", shown);
}

void check_policy(struct checkup *checkup)
{
	SBX_AUTO_FREE char *admin_folder = sbx_place(SBX_PLACE_ADMIN, "");
	SBX_AUTO_FREE char *admin = sbx_place(SBX_PLACE_ADMIN, SBX_ADMIN_FILE);
	SBX_AUTO_FREE char *config = sbx_place(SBX_PLACE_CONFIG, SBX_CONFIG_FILE);
	SBX_AUTO(sbx_resolution) resolution = { 0 };
	struct sbx_error err = { 0 }, owner;

	if (here_policy(NULL, &resolution, &err) < 0) {
		bool admins = sbx_after(err.message, admin_folder);

		found_error(checkup, admins ? "admin" : "config", OUTCOME_FAIL, &err)->fixable =
			!admins && sbx_owner_check(config, SBX_OWNER_USER, &owner) < 0 &&
			sbx_after(owner.hint, "chmod");
		return;
	}
	report_file(checkup, "admin", admin);
	report_file(checkup, "config", config);
	SBX_EACH(notice, &resolution.notices)
		found(checkup, "config", OUTCOME_WARN, "%s", *notice);
}

static int close_to_others(const char *name, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_CONFIG, name);
	struct stat status;

	if (stat(path, &status) < 0 || chmod(path, status.st_mode & ~(S_IWGRP | S_IWOTH)) < 0)
		return sbx_fail_errno(err, "change the mode of %s", path);
	return 0;
}

int fix_config(struct sbx_error *err)
{
	return close_to_others("", err) < 0 ? -1 : close_to_others(SBX_CONFIG_FILE, err);
}

/* Returns false if it is not installed. */
static bool check_agent(struct checkup *checkup, const char *name)
{
	SBX_AUTO(sbx_harness) harness = { 0 };
	SBX_AUTO(sbx_model) model = { 0 };
	struct sbx_error err = { 0 };
	bool defined = sbx_harness_load(name, &harness, &err) == 0;

	if (defined && sbx_harness_check_installed(&harness, sbx_program_user_path(), &err) < 0)
		return false;
	if (!defined || sbx_model_find(&harness, &model, &err) < 0)
		found_error(checkup, name, OUTCOME_FAIL, &err);
	else if (model.grant.kind)
		found(checkup, name, OUTCOME_OK, "installed; uses %s", model.origin);
	else if (model.key)
		found(checkup, name, OUTCOME_OK, "installed; the key in %s goes to %s",
		      model.origin, model.host);
	else if (harness.keys.count)
		found(checkup, name, OUTCOME_WARN, "installed, with no key: it must log in inside")
			->hint = sbx_strdup(harness.login_hint);
	else
		found(checkup, name, OUTCOME_OK, "installed");
	return true;
}

void check_agents(struct checkup *checkup)
{
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error err = { 0 };
	bool any = false;

	if (sbx_harness_list(&names, &err) < 0)
		found_error(checkup, "agents", OUTCOME_FAIL, &err);
	SBX_EACH(name, &names)
		any |= check_agent(checkup, *name);
	if (names.count && !any)
		found(checkup, "agents", OUTCOME_SKIP,
		      "none is installed; 'sandbox harness list' names them");
}

static void check_wrapper(struct checkup *checkup, const struct wrapper *wrapper)
{
	SBX_AUTO_FREE char *shown = sbx_place_shorten(wrapper->rc.path);
	SBX_AUTO(sbx_harness) harness = { 0 };
	struct sbx_error err = { 0 };
	struct check *check = found(
		checkup, "wrappers", wrapper->outdated ? OUTCOME_WARN : OUTCOME_OK, "%s in %s%s",
		wrapper->harness, shown, wrapper->outdated ? " is out of date" : "");

	if (!wrapper->outdated)
		return;
	check->fixable = sbx_harness_load(wrapper->harness, &harness, &err) == 0;
	check->hint = sbx_format("sandbox %s %s --rc %s", check->fixable ? "enable" : "disable",
	                         wrapper->harness, shown);
}

/* One line for each file, which may wrap every agent. Returns false if there is none. */
static bool check_system_wrappers(struct checkup *checkup)
{
	SBX_AUTO(wrappers) wrappers = { 0 };
	struct sbx_error err = { 0 };
	struct check *check = NULL;

	if (wrappers_find_system(&wrappers, &err) < 0)
		found_error(checkup, "wrappers", OUTCOME_WARN, &err);
	SBX_EACH(wrapper, &wrappers) {
		if (!check || !sbx_equal(wrapper->rc.path, wrapper[-1].rc.path))
			check = found(checkup, "wrappers", OUTCOME_OK, "for every user in %s",
			              wrapper->rc.path);
		if (!wrapper->outdated)
			continue;
		check->status = OUTCOME_WARN;
		sbx_replace(&check->hint,
		            sbx_format("%s is out of date: sudo sandbox enable --system %s",
		                       wrapper->harness, wrapper->harness));
	}
	return wrappers.count;
}

void check_wrappers(struct checkup *checkup)
{
	SBX_AUTO(wrappers) wrappers = { 0 };
	struct sbx_error err = { 0 };
	bool has_shared = check_system_wrappers(checkup);

	if (wrappers_find(&wrappers, &err) < 0)
		found_error(checkup, "wrappers", OUTCOME_WARN, &err);
	else if (!wrappers.count && !has_shared)
		found(checkup, "wrappers", OUTCOME_SKIP, "none; 'sandbox enable HARNESS' adds one");
	SBX_EACH(wrapper, &wrappers)
		check_wrapper(checkup, wrapper);
}

int fix_wrappers(struct sbx_error *err)
{
	SBX_AUTO(wrappers) wrappers = { 0 };
	int result = wrappers_find(&wrappers, err);

	SBX_EACH(wrapper, &wrappers) {
		SBX_AUTO(sbx_harness) harness = { 0 };
		struct sbx_error gone;

		if (wrapper->outdated && sbx_harness_load(wrapper->harness, &harness, &gone) == 0 &&
		    rc_wrap(&wrapper->rc, &harness, err) < 0)
			return -1;
	}
	return result;
}
