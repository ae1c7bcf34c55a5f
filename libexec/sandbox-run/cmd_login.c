/*
 * sandbox login
 * The agent logs in as it always does, but in a sandbox of its own on an empty folder. sbx-tokend
 * keeps the tokens that it earns, and what it writes down are placeholders for other sandboxes.
 */
#include "browser.h"
#include "commands.h"
#include "recipe.h"
#include "source.h"

#include "base/places.h"
#include "base/random.h"
#include "cli/output.h"
#include "runtime/runtime.h"

#define NEW_LOGIN "login.json"
#define FILE_MAX_BYTES SBX_MIB

static int read_file(int home, const char *path, struct sbx_login *login, struct sbx_error *err)
{
	SBX_AUTO_FD int file = sbx_open_beneath(home, path, O_RDONLY, 0);
	SBX_AUTO(sbx_buffer) text = { 0 };

	if (file < 0)
		return sbx_fail_errno(err, "read the agent's ~/%s", path);
	if (sbx_buffer_read_all(&text, file, FILE_MAX_BYTES, err) < 0)
		return sbx_prefix(err, "the agent's ~/%s", path);
	*SBX_PUSH(&login->files) =
		(struct sbx_login_file){ sbx_strdup(path), sbx_buffer_take(&text) };
	return 0;
}

static int store(const struct session *session, struct sbx_error *err)
{
	const struct sbx_harness *harness = &session->harness;
	SBX_AUTO_FREE char *folder = sbx_sandbox_path(session_name(session), SBX_HOME_FOLDER);
	SBX_AUTO_FREE char *path = sbx_login_path(harness->name);
	SBX_AUTO_FD int home = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	SBX_AUTO(sbx_login) login = { 0 };

	if (sbx_stored_load(&sbx_stored_login, session->launch.new_login, &login, err) < 0)
		return err->number != ENOENT
		               ? -1
		               : sbx_fail(err, "no_login", "%s ended without logging in to a %s",
		                          harness->title, harness->login.title);
	SBX_EACH(file, &harness->login.files)
		if (read_file(home, *file, &login, err) < 0)
			return -1;

	SBX_AUTO_FD int lock = sbx_logins_lock(err);

	return lock < 0 ? -1 : sbx_stored_save(&sbx_stored_login, path, &login, SBX_DURABLE, err);
}

/* Returns the agent's exit status, or -1. */
static int run_agent(struct session *session, struct sbx_error *err)
{
	SBX_AUTO_FREE char *opener = sbx_place(SBX_PLACE_HOME, BROWSER_OPENER);
	SBX_AUTO(browser) browser = { 0 };

	if (browser_start(&browser, session_name(session), &session->harness.login.pages, err) < 0)
		return -1;
	/* In place of the usual one, which asks first and knows nothing of callbacks. */
	sbx_variables_set(&session->facts.environment, "BROWSER", opener);

	struct relay_request request = {
		.process.argv = session->command,
		.process.environment = session->facts.environment,
		.process.directory = session->facts.project,
		.process.terminal = relay_has_terminal(),
	};

	return relay_process(&session->handle, &request, err);
}

static int visit(struct session *session, struct sbx_error *err)
{
	if (recipe_create(session, err) < 0 || session_join(session, SBX_CONTROL_JOIN, err) < 0)
		return -1;

	int status = run_agent(session, err);

	if (status < 0 || session_leave(session, err) < 0)
		return -1;
	if (status == 0)
		return store(session, err);
	if (print_traffic(session, err) < 0)
		return -1;
	return sbx_fail(err, status == SBX_EXIT_INTERRUPTED ? "interrupted" : "no_login",
	                "%s ended with status %d, and nothing was stored", session->harness.title,
	                status);
}

static int clear_away(const char *name, const char *project, struct sbx_error *err)
{
	SBX_AUTO_FREE char *state = sbx_project_path(project, "");
	SBX_AUTO(sbx_record) record = { 0 };
	SBX_AUTO_FD int lock = sbx_control_stop(name, err) < 0
	                               ? -1
	                               : sbx_sandbox_acquire(name, SBX_LOCK_BRIEFLY, &record, err);

	if (lock < 0 ? !sbx_equal(err->code, "no_sandbox") : sbx_record_delete(&record, err) < 0)
		return -1;
	if (sbx_tree_remove(AT_FDCWD, state, err) < 0)
		return -1;
	return sbx_tree_remove(AT_FDCWD, project, err);
}

/* All sandboxes get what this program leaves, so it must be none that one of them could plant. */
static int choose_command(struct session *session, const struct sbx_strings *arguments,
                          struct sbx_error *err)
{
	const struct sbx_harness *harness = &session->harness;

	if (sbx_runtime_is_inside())
		return sbx_fail(err, "usage", "log in on the host: this is inside a sandbox");
	if (!harness->login.args.count) {
		sbx_fail(err, "usage", "%s has no login that can be kept for it", harness->title);
		return harness->login_hint ? sbx_hint(err, "%s", harness->login_hint) : -1;
	}
	sbx_strings_add(&session->command, harness->command);
	sbx_strings_add_all(&session->command, &harness->login.args);
	sbx_strings_add_all(&session->command, arguments);
	/* One that the host lacks may be an image's. If it is not, the start says so. */
	if (sbx_harness_check_installed(harness, sbx_program_user_path(), err) < 0)
		return 0;

	SBX_AUTO_FREE char *program = sbx_reach_find_program(&session->command, NULL, err);

	return program ? 0 : -1;
}

static int prepare(struct session *session, struct sbx_error *err)
{
	const struct sbx_harness *harness = &session->harness;
	struct sbx_launch *order = &session->launch.order;
	SBX_AUTO_FREE char *suffix = sbx_random_hex(8);
	SBX_AUTO_FREE char *folder =
		sbx_format("%s/sandbox-login-XXXXXX", getenv("TMPDIR") ?: "/tmp");

	if (!mkdtemp(folder) || !(order->recipe.request.project = realpath(folder, NULL)))
		return sbx_fail_errno(err, "make the folder %s", folder);
	order->name = sbx_format("login-%s", suffix);
	order->recipe.request.harness = sbx_strdup(harness->name);
	session->launch.new_login = sbx_sandbox_path(order->name, NEW_LOGIN);
	session->assume_yes = true;
	return 0;
}

int log_in(const char *harness, const struct sbx_strings *arguments, struct sbx_error *err)
{
	SBX_AUTO(session) session = SESSION_INIT;
	const struct sbx_launch *order = &session.launch.order;
	struct sbx_error trouble;

	if (sbx_harness_load(harness, &session.harness, err) < 0 ||
	    choose_command(&session, arguments, err) < 0 || prepare(&session, err) < 0)
		return -1;

	int result = visit(&session, err);

	sbx_close(&session.launch.connection);
	if (clear_away(order->name, order->recipe.request.project, &trouble) < 0)
		sbx_warn("%s is left over: %s", order->name, trouble.message);
	if (result == 0)
		sbx_line(stderr, SBX_GREEN,
		         "Logged in. From now on, %s in any sandbox uses your %s.",
		         session.harness.title, session.harness.login.title);
	return result;
}

static int run(SBX_UNUSED const void *flags, const struct sbx_arguments *arguments,
               struct sbx_error *err)
{
	return log_in(arguments->words.items[0], &arguments->passed, err);
}

const struct sbx_command cmd_login = {
	.name = "login",
	.usage = "HARNESS [-- ARGUMENT...]",
	.summary = "Log an agent in to your subscription, once for all sandboxes",
	.examples = (const char *const[]){ "sandbox login claude",
	                                   "sandbox login codex -- --device-auth", NULL },
	.options = (const struct sbx_option[]){ { 0 } },
	.min_words = 1,
	.max_words = 1,
	.passes = true,
	.run = run,
};
