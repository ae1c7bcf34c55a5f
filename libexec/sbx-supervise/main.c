/*
 * sbx-supervise - own one running sandbox: its sockets, daemons, log and shutdown
 * Input:  one launch request; descriptor 3 is the first session's control connection.
 * Output: the sandbox's record, once it has stopped and its work is gathered.
 * Trust:  it holds the real credentials. It reads nothing from the sandbox but sbx-init's short
 *         answers, and never opens a file that the sandbox could write.
 */
#include "supervisor.h"

#include "init/client.h"

#include <sys/prctl.h>

#define FIRST_CONNECTION 3

/* A command that was started with a pipe for its stderr must not be kept waiting on ours. */
static void let_go_of_stderr(void)
{
	SBX_AUTO_FD int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);

	dup2(nowhere, STDERR_FILENO);
}

static int stop_sandbox(struct supervisor *self, struct sbx_error *err)
{
	SBX_AUTO(workspace_stages) stages = { 0 };

	unlinkat(self->folder, SBX_CONTROL_SOCKET, 0);
	sbx_close(&self->door);
	if (sbx_init_stop(self->init, self->init_pidfd, err) < 0)
		return -1;
	egress_stop(self);
	if (workspace_stages_start(&stages, &sbx_gitdir_finish, err) < 0)
		return -1;
	return gather_work(self->record, &stages, err);
}

static int run(SBX_UNUSED const void *request, void *record, struct sbx_error *err)
{
	/* Static, because the connections must close only when the reply is out and we are gone. */
	static struct supervisor self = {
		.folder = -1, .door = -1, .init = -1, .init_pidfd = -1, .egress.memory = -1, .log.fd = -1,
	};
	struct sbx_error trouble;

	if (fcntl(FIRST_CONNECTION, F_SETFD, FD_CLOEXEC) < 0)
		return sbx_fail(err, "usage", "descriptor 3 must be a control connection");
	setsid();
	if (prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 || chdir("/") < 0)
		return sbx_fail_errno(err, "become a supervisor");
	self.record = record;
	SBX_PUSH(&self.clients)->connection = FIRST_CONNECTION;
	if (start_sandbox(&self, err) < 0)
		return -1;
	let_go_of_stderr();
	if (serve_sandbox(&self, &trouble) < 0)
		log_notice(&self, "the sandbox was stopped: %s", trouble.message);
	if (stop_sandbox(&self, err) < 0)
		return -1;
	/* sbx-init is exiting. Nobody need wait the 10 ms that the kernel takes over its namespaces. */
	sbx_close(&self.folder);
	return 0;
}

static int settle(const void *request, void *reply, struct sbx_error *err)
{
	const char *name = ((const struct sbx_sandbox_name *)request)->name;
	SBX_AUTO_FD int lock = sbx_record_lock(name, SBX_LOCK_TRY, err);
	SBX_AUTO(workspace_stages) stages = { 0 };
	struct sbx_record *record = reply;

	if (lock < 0 || sbx_record_load(name, record, err) < 0)
		return -1;
	if (!record->live)
		return 0;
	sbx_program_distrust(record->request.project);
	if (workspace_stages_start(&stages, &sbx_gitdir_finish, err) < 0)
		return -1;
	return gather_work(record, &stages, err);
}

int main(int argc, char **argv)
{
	static const struct sbx_verb verbs[] = {
		{ &sbx_supervise_run, run, .reads_request = true },
		{ &sbx_supervise_settle, settle },
		{ 0 },
	};

	return sbx_stage_main(argc, argv, verbs);
}
