#include "session.h"

#include "cli/output.h"

#include <poll.h>

#define PATIENCE_MS 700
#define STATUS_NOT_EXECUTABLE 126
#define STATUS_NOT_FOUND 127

/* Waits for the supervisor to say something, and tells the user why if that takes a while. */
static void await_supervisor(const struct session *session, const char *doing)
{
	struct pollfd answer = { .fd = session->launch->connection, .events = POLLIN };

	if (poll(&answer, 1, PATIENCE_MS) == 0 && isatty(STDERR_FILENO))
		sbx_line(stderr, SBX_DIM, "sandbox: %s...", doing);
}

/* Returns the channel on which the process is spawned. */
static int join(struct session *session, struct sbx_error *err)
{
	struct launch *launch = session->launch;
	SBX_AUTO(sbx_control_message) reply = { 0 };
	SBX_AUTO(sbx_record) record = { 0 };
	SBX_AUTO(sbx_fds) fds = { 0 };

	if (sbx_control_say(launch->connection, SBX_CONTROL_JOIN, err) == 0) {
		await_supervisor(session, "taking a snapshot of the project");
		if (sbx_control_receive(launch->connection, &reply, &fds, err) < 0)
			return -1;
	}
	if (reply.verb == SBX_CONTROL_JOINED && fds.count == 1) {
		sbx_shape_copy(&sbx_session_shape, &reply.session, &session->facts);
		return sbx_take_fd(&fds.items[0]);
	}
	if (sbx_stage_receive(&launch->supervisor, &record, err) < 0)
		return -1;
	return sbx_fail(err, "stage_failed", "%s stopped as soon as it had started", record.name);
}

/* Fills in the record of the sandbox, which has then stopped. */
static int leave(struct session *session, struct sbx_record *record, struct sbx_error *err)
{
	struct launch *launch = session->launch;

	/* If this fails, the supervisor has left already, and its reply says how. */
	if (sbx_control_say(launch->connection, SBX_CONTROL_LEAVE, err) == 0)
		await_supervisor(session, "looking at what changed");
	if (sbx_stage_receive(&launch->supervisor, record, err) == 0)
		return 0;
	if (!sbx_equal(err->code, "stage_failed"))
		return -1;
	sbx_warn("the sandbox's supervisor was killed, and the sandbox with it");

	SBX_AUTO_FD int lock = sbx_sandbox_acquire(launch->order.name, SBX_LOCK_WAIT, record, err);

	return lock < 0 ? -1 : 0;
}

static int report_failure(const struct sbx_error *err)
{
	int status = sbx_report_error(err);

	if (sbx_equal(err->code, "not_found"))
		return STATUS_NOT_FOUND;
	return sbx_equal(err->code, "not_executable") ? STATUS_NOT_EXECUTABLE : status;
}

int session_run(struct session *session, struct sbx_error *err)
{
	SBX_AUTO_FD int channel = join(session, err);
	SBX_AUTO(sbx_record) record = { 0 };

	if (channel < 0)
		return -1;
	print_banner(session);
	session->relay.process.environment = session->facts.environment;
	session->relay.process.directory = session->launch->order.request.project;

	int status = relay_process(channel, &session->relay, err);

	if (status < 0) {
		status = report_failure(err);
		session->remove = true;
	}
	sbx_close(&channel);
	if (leave(session, &record, err) < 0 || end_session(session, &record, err) < 0)
		return -1;
	return status;
}

void session_release(struct session *session)
{
	sbx_session_release(&session->facts);
	sbx_strings_release(&session->relay.process.argv);
}
