/* The commands that are connected to the supervisor, and what they may ask of it. */
#include "supervisor.h"

#include "base/clock.h"
#include "init/client.h"

#include <sys/socket.h>

struct request {
	struct client *client;
	struct sbx_control_message message;
	struct sbx_fds fds;
};

static int64_t count_sessions(const struct supervisor *self)
{
	int64_t count = 0;

	SBX_EACH(client, &self->clients)
		count += client->joined;
	return count;
}

void stop_if_unused(struct supervisor *self)
{
	SBX_EACH(client, &self->clients)
		if (client->is_awaited)
			return;
	if (count_sessions(self) || self->jobs.count)
		return;
	self->session.idle_since_ms = sbx_clock_ms(CLOCK_REALTIME);
	/* A sandbox whose setup failed is not one to leave running. */
	if (!self->launch.stay || !self->record.setup_command)
		loop_stop(self, NULL);
}

/* The result borrows all that it holds. */
static struct sbx_session describe(const struct supervisor *self)
{
	const struct sbx_policy *policy = &self->launch.policy;
	const struct sbx_recipe *recipe = &self->record.recipe;
	struct sbx_session session = self->session;

	session.project = recipe->request.project;
	session.harness = recipe->request.harness;
	session.program = recipe->request.program;
	session.arguments = recipe->arguments;
	session.layers = self->record.layers;
	session.limits = self->record.limits;
	session.hooks = self->record.hooks;
	session.pack = policy->pack;
	session.network = policy->network.mode;
	session.workspace = self->record.workspace;
	session.on_exit = policy->workspace.on_exit;
	session.agent_only = !policy->admin.allow_commands;
	session.yolo = policy->harness.yolo;
	session.snapshot = sbx_record_stint(&self->record)->work.tree.before;
	session.keep_headless = policy->keep_headless;
	session.detach_on_hangup = policy->detach_on_hangup;
	session.model_key = self->launch.model_key;
	session.model_origin = self->launch.model_origin;
	session.log_offset_bytes = self->log.size_bytes;
	session.attached = count_sessions(self);
	session.detached = (int64_t)self->jobs.count;
	return session;
}

static int on_join(struct supervisor *self, struct request *request, struct sbx_error *err)
{
	bool is_first = request->client->is_starter && !request->client->joined;
	struct sbx_control_message reply = { SBX_CONTROL_JOINED, describe(self) };
	SBX_AUTO_FREE char *off_switch = hooks_find_off_switch(self);
	SBX_AUTO(sbx_fds) fds = { 0 };

	if (!request->client->is_starter && !request->client->joined &&
	    !audit(self, &(struct sbx_audit_event){ .event = "joined" }))
		return sbx_fail(err, "audit", "the audit log cannot be written");
	reply.session.hooks_off_switch = off_switch;
	request->client->joined = true;
	request->client->is_awaited = false;
	request->client->attends = request->message.attends;
	if (request->fds.count == 1) {
		sbx_close(&request->client->notices);
		request->client->notices = sbx_take_fd(&request->fds.items[0]);
	}
	if (is_first && !self->record.setup_command)
		reply.session.setup_command = self->launch.policy.setup_command;
	if (request->message.verb != SBX_CONTROL_ATTACH || !hand_job_over(self, &reply, &fds))
		fds.items[fds.count++] = sbx_init_open_channel(self->init, err);

	SBX_AUTO_FREE SBX_UNUSED char *modes = reply.modes;

	return fds.items[0] < 0 ? -1
	                        : sbx_control_send(request->client->connection, &reply, &fds, err);
}

static int on_set_up(struct supervisor *self, SBX_UNUSED struct request *request,
                     SBX_UNUSED struct sbx_error *err)
{
	const char *command = self->launch.policy.setup_command;

	sbx_replace(&self->record.setup_command, sbx_strdup(command ? command : ""));
	save_record(self);
	return 0;
}

static int on_leave(struct supervisor *self, struct request *request, struct sbx_error *err)
{
	request->client->joined = request->client->attends = false;
	stop_if_unused(self);
	return self->loop.stopping
	               ? 0
	               : sbx_control_say(request->client->connection, SBX_CONTROL_LEFT, err);
}

static int on_detach(struct supervisor *self, struct request *request, struct sbx_error *err)
{
	if (!adopt_job(self, &request->message, &request->fds))
		return sbx_fail(err, "bad_value", "nothing was handed over");
	return on_leave(self, request, err);
}

static int on_stop(struct supervisor *self, SBX_UNUSED struct request *request,
                   SBX_UNUSED struct sbx_error *err)
{
	loop_stop_gently(self, "another command stopped it");
	return 0;
}

static int on_ask(struct supervisor *self, struct request *request, struct sbx_error *err)
{
	struct sbx_control_message reply = { SBX_CONTROL_STATE, describe(self) };

	return sbx_control_send(request->client->connection, &reply, NULL, err);
}

static int on_watch(struct supervisor *self, struct request *request, struct sbx_error *err)
{
	request->client->attends = true;
	return on_ask(self, request, err);
}

static int on_amend(struct supervisor *self, struct request *request, struct sbx_error *err)
{
	const struct sbx_amendment *amendment = &request->message.amendment;

	if (!amendment->answer.id)
		amend_policy(self, amendment);
	else if (!question_answer(self, &amendment->answer))
		return sbx_fail(err, "no_ask", "it is no longer open");
	return on_ask(self, request, err);
}

static int on_impose(struct supervisor *self, struct request *request, struct sbx_error *err)
{
	struct sbx_control_message *message = &request->message;

	if (!is_guest(self) || (!message->fault && !message->policy.remote.carried))
		return sbx_fail(err, "bad_value", "the policy comes from this machine");
	impose_policy(self, &message->policy, message->fault);
	return on_ask(self, request, err);
}

static int answer(struct supervisor *self, struct client *client, struct sbx_error *err)
{
	static int (*const answers[])(struct supervisor *, struct request *, struct sbx_error *) = {
		[SBX_CONTROL_JOIN] = on_join,     [SBX_CONTROL_ATTACH] = on_join,
		[SBX_CONTROL_SET_UP] = on_set_up, [SBX_CONTROL_LEAVE] = on_leave,
		[SBX_CONTROL_DETACH] = on_detach, [SBX_CONTROL_STOP] = on_stop,
		[SBX_CONTROL_ASK] = on_ask,       [SBX_CONTROL_WATCH] = on_watch,
		[SBX_CONTROL_AMEND] = on_amend,   [SBX_CONTROL_IMPOSE] = on_impose,
	};
	struct request request = { client };
	int result = -1;

	if (sbx_control_receive(client->connection, &request.message, &request.fds, err) > 0 &&
	    request.message.verb < SBX_COUNT(answers))
		result = answers[request.message.verb](self, &request, err);
	sbx_control_message_release(&request.message);
	sbx_fds_release(&request.fds);
	return result;
}

static void drop_client(struct supervisor *self, struct client *client)
{
	bool was_session = client->joined || client->is_starter;

	loop_unwatch(self, client->connection);
	sbx_close(&client->connection);
	sbx_close(&client->notices);
	*client = self->clients.items[--self->clients.count];
	if (was_session)
		stop_if_unused(self);
}

static void on_client(struct supervisor *self, int connection)
{
	struct client *client = self->clients.items;
	struct sbx_error err;

	while (client->connection != connection)
		client++;
	if (answer(self, client, &err) < 0)
		drop_client(self, client);
	if (!self->loop.stopping)
		update_attendance(self);
}

void add_client(struct supervisor *self, int connection, bool is_starter)
{
	*SBX_PUSH(&self->clients) =
		(struct client){ connection, is_starter, .is_awaited = is_starter, .notices = -1 };
	loop_watch(self, connection, on_client);
}

void admit_client(struct supervisor *self, int door)
{
	int connection = accept4(door, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

	if (connection >= 0)
		add_client(self, connection, false);
}
