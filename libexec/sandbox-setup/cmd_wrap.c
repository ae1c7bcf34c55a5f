/* sandbox wrap */
#include "commands.h"
#include "here.h"
#include "wrappers.h"

#include "audit/audit.h"
#include "base/places.h"
#include "cli/output.h"
#include "policy/setting.h"
#include "runtime/runtime.h"
#include "yaml/owner.h"

#include <signal.h>

/* These return only if they fail. `first` ends with NULL. */
static int become(const char *program, const char *const *first, const struct sbx_strings *rest,
                  struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) argv = { 0 };

	sbx_strings_add(&argv, program);
	for (; first && *first; first++)
		sbx_strings_add(&argv, *first);
	sbx_strings_add_all(&argv, rest);
	signal(SIGPIPE, SIG_DFL);
	execvp(program, argv.items);
	return sbx_fail_errno(err, "run %s", program);
}

static int run_inside(const struct sbx_harness *harness, const struct sbx_strings *arguments,
                      struct sbx_error *err)
{
	SBX_AUTO_FREE char *program = sbx_place(SBX_PLACE_LIBEXEC, "sandbox-run");

	sbx_program_restore_path();
	return become(program, (const char *[]){ harness->name, "--", NULL }, arguments, err);
}

static int run_directly(const struct sbx_harness *harness, const struct sbx_strings *arguments,
                        struct sbx_error *err)
{
	sbx_program_restore_path();
	return become(harness->command, NULL, arguments, err);
}

/* `cause` is the variable or the setting that asks for it. */
static int run_on_host(const struct sbx_harness *harness, const struct sbx_strings *arguments,
                       const char *cause, struct sbx_error *err)
{
	SBX_AUTO_FREE char *here = getcwd(NULL, 0);
	const struct sbx_audit_event event = { .event = "unsandboxed",
		                               .project = here,
		                               .harness = harness->name,
		                               .code = (char *)cause };

	return sbx_audit_ahead(&event, err) < 0 ? -1 : run_directly(harness, arguments, err);
}

/* An option counts only by itself: whatever follows it might start the agent after all. */
static bool is_management(const struct sbx_harness *harness, const struct sbx_strings *arguments)
{
	return arguments->count && sbx_strings_has(&harness->args.on_host, arguments->items[0]) &&
	       (*arguments->items[0] != '-' || arguments->count == 1);
}

/* It runs in "/", since an agent reads the settings of the current folder whatever its command. */
static int run_management(const struct sbx_harness *harness, const struct sbx_strings *arguments,
                          struct sbx_error *err)
{
	here_distrust();
	if (sbx_harness_check_installed(harness, getenv("PATH"), err) < 0)
		return sbx_prefix(err, "outside the folders that a sandbox can write");
	if (chdir("/") < 0 || setenv("PWD", "/", 1) < 0)
		return sbx_fail_errno(err, "leave the current folder");
	return become(harness->command, NULL, arguments, err);
}

/* Without an admin file no policy is read, so that a broken one leaves a way to the agent. */
static int check_may_disable(struct sbx_error *err)
{
	SBX_AUTO_FREE char *admin_file = sbx_place(SBX_PLACE_ADMIN, SBX_ADMIN_FILE);
	const struct sbx_setting *exempt = SBX_SETTING(wrappers.exempt);
	SBX_AUTO(sbx_resolution) resolution = { 0 };

	if (access(admin_file, F_OK) < 0 && errno == ENOENT)
		return 0;
	if (here_policy(NULL, &resolution, err) < 0)
		return -1;
	SBX_EACH(lock, &resolution.policy.admin.locked)
		if (sbx_setting_has_lock(exempt, *lock)) {
			sbx_fail(err, "limited", "SANDBOX_DISABLE is refused: %s locks %s",
			         admin_file, exempt->key);
			return sbx_hint(err, "unset it to run the agent in a sandbox");
		}
	return 0;
}

static int run(SBX_UNUSED const void *flags, const struct sbx_arguments *arguments,
               struct sbx_error *err)
{
	const struct sbx_strings *passed = &arguments->passed;
	SBX_AUTO(sbx_harness) harness = { 0 };
	SBX_AUTO(sbx_resolution) resolution = { 0 };

	if (sbx_harness_load(arguments->words.items[0], &harness, err) < 0)
		return -1;
	if (sbx_runtime_is_inside())
		return run_directly(&harness, passed, err);
	if (sbx_equal(getenv("SANDBOX_DISABLE"), "1"))
		return check_may_disable(err) < 0
		               ? -1
		               : run_on_host(&harness, passed, "SANDBOX_DISABLE", err);
	if (is_management(&harness, passed))
		return run_management(&harness, passed, err);
	if (here_policy(harness.name, &resolution, err) < 0)
		return -1;
	if (!wrapper_is_exempt(&harness, &resolution.policy.wrappers.exempt))
		return run_inside(&harness, passed, err);
	if (isatty(STDERR_FILENO))
		sbx_line(stderr, SBX_DIM, "sandbox: %s runs outside, as wrappers.exempt says",
		         harness.name);
	return run_on_host(&harness, passed, SBX_SETTING(wrappers.exempt)->key, err);
}

const struct sbx_command cmd_wrap = {
	.name = "wrap",
	.usage = "HARNESS [-- ARGUMENT...]",
	.summary = "Run an agent as its shell wrapper does",
	.examples = (const char *const[]){ "sandbox wrap claude -- --continue", NULL },
	.options = (const struct sbx_option[]){ { 0 } },
	.min_words = 1,
	.max_words = 1,
	.passes = true,
	.run = run,
};
