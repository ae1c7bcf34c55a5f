#include "supervisor.h"

#include "base/clock.h"
#include "errand/errand.h"
#include "wire/errand.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>

#define STOP_WAIT_MS (SBX_ERRAND_GRACE_MS + 2000)

#define EACH_ERRAND(errand, self)                                                                  \
	for (struct errand * (errand) = (self)->errands.slots;                                     \
	     (errand) < (self)->errands.slots + MAX_ERRANDS; (errand)++)

static void brief(const struct supervisor *self, struct sbx_errand_order *order)
{
	order->sandbox = sbx_strdup(self->record.name);
	order->init = self->watcher.init;
	/* A policy that does not resolve allows nothing. */
	if (!self->watch.broken)
		sbx_shape_copy(&sbx_policy_shape, &self->launch.policy, &order->policy);
	SBX_EACH(credential, &self->launch.credentials)
		sbx_strings_split(&order->secrets, credential->value, '\n');
	sbx_strings_add_all(&order->masked, &self->session.masked);
	SBX_EACH(published, &self->session.published)
		*SBX_PUSH(&order->ports) = *published;
	SBX_EACH(port, &self->session.host_ports)
		*SBX_PUSH(&order->ports) = (struct sbx_publication){ *port, *port };
}

static void send_order(const struct supervisor *self, const struct errand *errand,
                       struct sbx_errand_order *order)
{
	struct sbx_error gone; /* which the end of its events then tells */

	brief(self, order);

	SBX_UNUSED int ignored =
		sbx_shape_write(&sbx_errand_order_shape, order, errand->stage.child.in, &gone);
}

static void on_answer(struct supervisor *self, int64_t ticket, enum answer answer,
                      const char *reason)
{
	SBX_AUTO(sbx_errand_order) order = { .approved = answer == ANSWER_APPROVED };

	/* An approval that the audit log could not take has stopped the sandbox. */
	if (answer == ANSWER_WITHDRAWN || self->loop.stopping)
		return;
	if (!order.approved)
		order.refusal = question_refusal(answer, reason);
	send_order(self, &self->errands.slots[ticket], &order);
}

static void take_news(struct supervisor *self, const struct errand *errand,
                      const struct sbx_event *event)
{
	struct question question = {
		.noun = sbx_equal(event->code, SBX_ERRAND_LINK) ? "link" : "command",
		.code = event->code,
		.detail = event->detail,
		.wait_ms = self->launch.policy.hooks.ask_seconds * 1000,
		.ticket = errand - self->errands.slots,
		.on_answer = on_answer,
	};

	if (event->kind != SBX_EVENT_ASKED)
		log_event(self, event);
	else if (!self->loop.stopping)
		question_ask(self, &question);
}

/* Its process group has what it could not end itself, if it was killed. */
static void end_errand(struct supervisor *self, struct errand *errand)
{
	question_withdraw(self, on_answer, errand - self->errands.slots);
	loop_unwatch(self, errand->events.fd);
	kill(-errand->stage.child.pid, SIGKILL);
	sbx_stage_release(&errand->stage);
	sbx_lines_release(&errand->events);
	*errand = (struct errand){ 0 };
}

static void read_events(struct supervisor *self, struct errand *errand)
{
	struct sbx_error ignored;
	int more = sbx_lines_fill(&errand->events, &ignored);

	for (const char *line; (line = sbx_lines_next(&errand->events));) {
		SBX_AUTO(sbx_event) event = { 0 };

		if (sbx_shape_parse(&sbx_event_shape, line, strlen(line), &event, &ignored) == 0)
			take_news(self, errand, &event);
	}
	if (more <= 0)
		end_errand(self, errand);
}

static void on_events(struct supervisor *self, int fd)
{
	EACH_ERRAND(errand, self)
		if (errand->stage.child.pid && errand->events.fd == fd)
			read_events(self, errand);
}

static struct errand *spare_slot(struct supervisor *self)
{
	EACH_ERRAND(errand, self)
		if (!errand->stage.child.pid)
			return errand;
	return NULL;
}

static void on_connection(struct supervisor *self, int listener)
{
	AUTO_SHARED int stand_in = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	SBX_AUTO(sbx_errand_order) order = { 0 };
	struct errand *errand = spare_slot(self);
	struct sbx_error ignored;

	follow_policy(self);
	if (stand_in < 0 || !errand ||
	    sbx_stage_start(&errand->stage, &sbx_errand_serve, &(struct sbx_fds){ { stand_in }, 1 },
	                    &ignored) < 0)
		return;
	errand->events.fd = errand->stage.child.out;
	loop_watch(self, errand->events.fd, on_events);
	send_order(self, errand, &order);
}

/* The session that is attached fills it; the sandbox has no way to ask for an image. */
static int share_pasted(struct supervisor *self, struct sbx_mounts *mounts, struct sbx_error *err)
{
	SBX_AUTO_FREE char *source = sbx_sandbox_path(self->record.name, SBX_PASTED_FOLDER);

	if (sbx_folder_make(source, err) < 0)
		return -1;
	if (chmod(source, 0755) < 0)
		return sbx_fail_errno(err, "open up %s", source);
	sbx_mounts_add(mounts, SBX_MOUNT_READ_ONLY, SBX_PASTED_INSIDE, source);
	self->session.paste_images = true;
	return 0;
}

int errands_plan(struct supervisor *self, struct sbx_mounts *mounts, struct sbx_error *err)
{
	const struct sbx_policy *policy = &self->launch.policy;

	if (policy->paste_images && share_pasted(self, mounts, err) < 0)
		return -1;
	if (!policy->host_commands.count && !policy->open_links)
		return 0;
	self->errands.listener = share_socket(self, sbx_socket_listen, SBX_ERRAND_SOCKET,
	                                      SBX_ERRAND_FOLDER "/" SBX_ERRAND_SOCKET, mounts, err);
	return self->errands.listener < 0 ? -1 : mount_stand_ins(self, mounts, err);
}

void errands_await(struct supervisor *self)
{
	if (self->errands.listener < 0)
		return;
	offer_stand_ins(self);
	loop_watch(self, self->errands.listener, on_connection);
}

static void await_end(struct supervisor *self, struct errand *errand, int64_t deadline_ms)
{
	while (errand->stage.child.pid) {
		int64_t left_ms = deadline_ms - sbx_clock_ms(CLOCK_MONOTONIC);

		if (poll(&(struct pollfd){ errand->events.fd, POLLIN }, 1,
		         (int)SBX_MAX(left_ms, 0)) > 0)
			read_events(self, errand);
		else
			end_errand(self, errand);
	}
}

void errands_stop(struct supervisor *self)
{
	int64_t deadline_ms = sbx_clock_ms(CLOCK_MONOTONIC) + STOP_WAIT_MS;
	struct sbx_error err;

	EACH_ERRAND(errand, self)
		if (errand->stage.child.pid)
			sbx_close(&errand->stage.child.in);
	EACH_ERRAND(errand, self)
		await_end(self, errand, deadline_ms);
	withdraw_socket(self, &self->errands.listener, SBX_ERRAND_SOCKET);
	if (self->session.paste_images &&
	    sbx_tree_remove(self->folder, SBX_PASTED_FOLDER, &err) < 0)
		log_notice(self, "%s", err.message);
}
