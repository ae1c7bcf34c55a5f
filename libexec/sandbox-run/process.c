/* What a session runs: the setup command, and then a command, a shell or the agent. */
#include "session.h"

#include "base/clock.h"
#include "cli/output.h"

#include <signal.h>

#define STATUS_NOT_EXECUTABLE 126
#define STATUS_NOT_FOUND 127

void session_conceal(const struct session *session, struct sbx_strings *argv)
{
	SBX_EACH(binding, &session->facts.credentials) {
		SBX_AUTO_FREE char *value = sbx_credential_clean(getenv(binding->name));
		struct sbx_credential ours = { .value = value,
			                       .placeholder = (char *)sbx_variables_get(
						       &session->facts.environment,
						       binding->name) };

		if (ours.placeholder)
			sbx_credential_conceal(&ours, argv);
	}
}

static struct relay_request describe_process(const struct session *session,
                                             const struct sbx_strings *argv)
{
	return (struct relay_request){
		.process.argv = *argv,
		.process.environment = session->facts.environment,
		.process.directory = session->facts.project,
		.sandbox = session_name(session),
	};
}

int session_set_up(struct session *session, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) argv = { 0 };

	if (!session->facts.setup_command)
		return 0;
	sbx_strings_split(&argv, "/bin/sh -c", ' ');
	sbx_strings_addf(&argv, "exec </dev/null >&2; %s", session->facts.setup_command);

	struct relay_request request = describe_process(session, &argv);

	request.no_input = true;

	int status = relay_process(&session->handle, &request, err);

	if (status == 128 + SIGINT || status == 128 + SIGTERM || status == 128 + SIGHUP)
		return sbx_fail(err, "interrupted", "interrupted during setup_command");
	if (status > 0) {
		sbx_fail(err, "setup_failed", "setup_command ended with status %d", status);
		return sbx_hint(err, "mend it; it runs again when %s next starts",
		                session_name(session));
	}
	if (status < 0 || sbx_control_say(session->launch.connection, SBX_CONTROL_SET_UP, err) < 0)
		return -1;
	return session_join(session, SBX_CONTROL_JOIN, err);
}

bool session_timed_out(const struct session *session, int status)
{
	int64_t deadline_ms = session->facts.deadline_ms;

	return status >= 0 && status != RELAY_DETACHED && deadline_ms &&
	       sbx_clock_ms(CLOCK_MONOTONIC) >= deadline_ms;
}

int report_spawn_failure(const struct sbx_error *err)
{
	int status = sbx_report_error(err);

	if (sbx_equal(err->code, "not_found"))
		return STATUS_NOT_FOUND;
	return sbx_equal(err->code, "not_executable") ? STATUS_NOT_EXECUTABLE : status;
}

int session_check_command(const struct session *session, struct sbx_error *err)
{
	if (!session->facts.agent_only)
		return 0;
	return sbx_fail(err, "admin_limit", "admin.allow_commands allows no command and no shell");
}

static int choose_command(const struct session *session, struct sbx_strings *argv,
                          struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) arguments = { 0 };

	if ((session->shell || !session->facts.harness) && session_check_command(session, err) < 0)
		return -1;
	if (session->command.count) {
		sbx_strings_add_all(argv, &session->command);
	} else if (session->shell) {
		/* Not a login shell, whose profile would replace the PATH that holds the
		 * toolchains. */
		sbx_strings_split(argv, "/bin/sh -c", ' ');
		sbx_strings_add(
			argv,
			"command -v \"$SHELL\" >/dev/null || SHELL=$(command -v bash || echo sh); exec \"$SHELL\"");
	} else if (session->facts.hooks_off_switch) {
		sbx_fail(err, "hooks_off",
		         "%s is not started, as its hooks could be turned off by %s",
		         session->harness.title, session->facts.hooks_off_switch);
		return sbx_hint(err, "take that out of the project");
	} else {
		agent_merge_options(&session->harness, &session->facts.arguments,
		                    &session->arguments, &arguments);
		return agent_command(&session->harness, session->facts.yolo, session->prompt,
		                     &arguments, argv, err);
	}
	return 0;
}

int session_run_process(struct session *session, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) argv = { 0 };

	if (choose_command(session, &argv, err) < 0 || session_set_up(session, err) < 0)
		return -1;
	session_conceal(session, &argv);

	struct relay_request request = describe_process(session, &argv);

	request.process.terminal = request.detachable = session->terminal;
	request.detach_on_hangup = session->facts.detach_on_hangup;
	request.paste_into = session->facts.paste_images ? session_name(session) : NULL;
	/* An agent reads a pipe to its end before it starts, and a terminal has no end. */
	request.no_input = !session->command.count && isatty(STDIN_FILENO);
	if (session->detach)
		return relay_spawn(&session->handle, &request, err) < 0 ? -1 : RELAY_DETACHED;

	int status = relay_process(&session->handle, &request, err);

	session->saw_exit = status >= 0 && status != 128 + SIGKILL; /* as a cut link looks */
	if (session_timed_out(session, status))
		return SBX_STATUS_TIMED_OUT;
	return session->shell && status > 0 && status != RELAY_DETACHED ? SBX_EXIT_OK : status;
}
