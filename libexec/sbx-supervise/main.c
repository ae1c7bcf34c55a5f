/*
 * sbx-supervise - own one running sandbox: its sockets, daemons, log and shutdown
 * Input:  one launch request; descriptor 3 is the first session's control connection.
 * Output: the sandbox's name, once it has stopped and its work is gathered.
 * Trust:  it holds the real credentials. Of what comes from the sandbox, it reads sbx-init's short
 *         answers, and copies the output of detached runs to a log without looking at it.
 */
#include "supervisor.h"

#include "event/feed.h"
#include "init/client.h"
#include "record/first_policy.h"

#include <sys/prctl.h>

/* A command that was started with a pipe for its stderr must not be kept waiting on ours. */
static void let_go_of_stderr(void)
{
	SBX_AUTO_FD int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);

	dup2(nowhere, STDERR_FILENO);
}

static bool is_disposable(const struct supervisor *self)
{
	return self->launch.disposable && !self->launch.policy.keep_headless;
}

static int stop_sandbox(struct supervisor *self, struct sbx_error *err)
{
	unlinkat(self->folder, SBX_CONTROL_SOCKET, 0);
	sbx_close(&self->door);
	if (sbx_init_stop(self->init, self->init_pidfd, self->loop.grace_ms, err) < 0)
		return -1;
	cgroup_leave(self);
	errands_stop(self);
	hooks_stop(self);
	watcher_stop(self);
	timeline_stop(self);
	end_jobs(self);
	ports_close(self);
	egress_stop(self);
	ssh_stop(self);
	audit(self, &(struct sbx_audit_event){ .event = "stopped", .detail = self->record.ending });
	if (!self->closing.gitdir.child.pid &&
	    workspace_stages_start(&self->closing, &sbx_gitdir_finish, err) < 0)
		return -1;
	return gather_work(&self->record, &self->closing, is_disposable(self), err);
}

static int run(SBX_UNUSED const void *request, void *reply, struct sbx_error *err)
{
	static struct supervisor self = {
		.folder = -1,
		.door = -1,
		.init = -1,
		.init_pidfd = -1,
		.limits.root = -1,
		.egress.memory = -1,
		.egress.crossings = -1,
		.ssh.listener = -1,
		.errands.listener = -1,
		.hooks.listener = -1,
		.watch.inotify = -1,
		.log.fd = -1,
		.output.fd = -1,
	};
	struct sbx_error trouble;

	if (fcntl(FIRST_CONNECTION, F_SETFD, FD_CLOEXEC) < 0)
		return sbx_fail(err, "usage", "descriptor 3 must be a control connection");
	setsid();
	if (prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 || chdir("/") < 0)
		return sbx_fail_errno(err, "become a supervisor");
	if (start_sandbox(&self, err) < 0)
		return -1;
	let_go_of_stderr();
	/* A report must know these for secrets even while the sandbox runs, or if we are killed. */
	if (self.launch.policy.env.pass.count || self.launch.policy.env.set.count)
		sbx_first_policy_note(&self.record, &self.launch.policy);
	sbx_feed_add_life(self.record.name, self.launch.create ? "created" : "started", NULL);
	if (run_loop(&self, &trouble) < 0)
		loop_stop(&self, trouble.message);
	if (stop_sandbox(&self, err) < 0)
		return leave_failure(&self, err);
	/* Nobody will ask for a report of a sandbox that is about to be deleted. */
	if (!is_fleeting(&self.record, is_disposable(&self)) &&
	    faccessat(self.folder, SBX_RECORD_FILE, F_OK, 0) == 0)
		sbx_first_policy_note(&self.record, &self.launch.policy);
	sbx_feed_add_life(self.record.name, "stopped", self.record.ending);
	/* In this order, whoever sees a connection close can have the lock at once. */
	sbx_close(&self.folder);
	SBX_EACH(client, &self.clients)
		sbx_close(&client->connection);
	workspace_stages_release(&self.closing);
	((struct sbx_sandbox_name *)reply)->name = self.record.name;
	return 0;
}

static int settle(const void *request, void *reply, struct sbx_error *err)
{
	const char *name = ((const struct sbx_sandbox_name *)request)->name;
	SBX_AUTO_FD int lock = sbx_record_lock(name, SBX_LOCK_BRIEFLY, err);
	SBX_AUTO(workspace_stages) stages = { 0 };
	SBX_AUTO(sbx_record) record = { 0 };

	if (lock < 0 || sbx_record_load(name, &record, err) < 0)
		return -1;
	((struct sbx_sandbox_name *)reply)->name = sbx_strdup(name);
	if (!sbx_record_is_unsettled(&record))
		return 0;
	if (record.live)
		close_abandoned_run(lock, &record);
	if (workspace_stages_start(&stages, &sbx_gitdir_finish, err) < 0)
		return -1;
	return gather_work(&record, &stages, false, err);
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
