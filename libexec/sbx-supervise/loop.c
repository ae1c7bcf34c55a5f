/* The life of a running sandbox. It sleeps unless something happens. */
#include "supervisor.h"

#include "base/clock.h"
#include "init/client.h"

#include <signal.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>

/* A sandbox that is older than this is taken to be here for a while. */
#define SHORT_RUN_MS 200

void loop_stop(struct supervisor *self, const char *reason)
{
	if (!self->loop.stopping && reason)
		sbx_replace(&self->record.ending, sbx_strdup(reason));
	self->loop.stopping = true;
}

void loop_stop_gently(struct supervisor *self, const char *reason)
{
	self->loop.grace_ms = SBX_GRACE_MS;
	loop_stop(self, reason);
}

void loop_stop_for_lost_init(struct supervisor *self)
{
	loop_stop(self, self->container ? "its container was stopped or removed"
	                                : "its first process was killed");
}

void loop_watch(struct supervisor *self, int fd, handler *on_readable)
{
	struct loop *loop = &self->loop;
	struct epoll_event wish = { .events = EPOLLIN, .data.fd = fd };

	if (epoll_ctl(loop->epoll, EPOLL_CTL_ADD, fd, &wish) < 0) {
		loop_stop(self, "its supervisor ran out of resources");
		return;
	}
	while (loop->handlers.count <= (size_t)fd)
		*SBX_PUSH(&loop->handlers) = NULL;
	loop->handlers.items[fd] = on_readable;
}

void loop_unwatch(struct supervisor *self, int fd)
{
	epoll_ctl(self->loop.epoll, EPOLL_CTL_DEL, fd, NULL);
}

static void on_signal(struct supervisor *self, SBX_UNUSED int fd)
{
	loop_stop_gently(self, "its supervisor was told to end");
}

static void on_init_exit(struct supervisor *self, SBX_UNUSED int fd)
{
	loop_stop_for_lost_init(self);
}

static int catch_signals(void)
{
	sigset_t ending;

	sigemptyset(&ending);
	sigaddset(&ending, SIGTERM);
	sigaddset(&ending, SIGINT);
	sigaddset(&ending, SIGHUP);
	sigprocmask(SIG_BLOCK, &ending, NULL);
	return signalfd(-1, &ending, SFD_CLOEXEC);
}

void loop_after(struct supervisor *self, enum timer timer, int64_t delay_ms, action *act)
{
	self->loop.timers[timer].due_ms = sbx_clock_ms(CLOCK_MONOTONIC) + delay_ms;
	self->loop.timers[timer].act = act;
}

/* Runs a timer that is due. Returns how long epoll may wait. */
static int run_timers(struct supervisor *self)
{
	int64_t now_ms = sbx_clock_ms(CLOCK_MONOTONIC), wait_ms = INT64_MAX;

	for (size_t i = 0; i < TIMER_COUNT; i++) {
		struct alarm *timer = &self->loop.timers[i];

		if (timer->act && timer->due_ms <= now_ms) {
			SBX_TAKE(timer->act)(self);
			return 0;
		}
		if (timer->act)
			wait_ms = SBX_MIN(wait_ms, timer->due_ms - now_ms);
	}
	return wait_ms == INT64_MAX ? -1 : (int)SBX_MIN(wait_ms, INT32_MAX);
}

/* Flushing the record only now keeps the disk out of the start. */
static void settle_in(struct supervisor *self)
{
	workspace_stages_release(&self->closing);
	save_record(self);
}

int run_loop(struct supervisor *self, struct sbx_error *err)
{
	SBX_AUTO_FD int signals = catch_signals();

	if (signals < 0 || (self->loop.epoll = epoll_create1(EPOLL_CLOEXEC)) < 0)
		return sbx_fail_errno(err, "wait for events");
	loop_watch(self, signals, on_signal);
	loop_watch(self, self->init_pidfd, on_init_exit);
	loop_watch(self, self->door, admit_client);
	add_client(self, FIRST_CONNECTION, true);
	egress_await(self);
	watcher_await(self);
	ssh_await(self);
	errands_await(self);
	hooks_await(self);
	limits_follow(self);
	ports_update(self);
	loop_after(self, TIMER_FLUSH, SHORT_RUN_MS, settle_in);
	while (!self->loop.stopping) {
		/* One at a time, because a handler may close what the next event is about. */
		struct epoll_event event;
		int count = epoll_wait(self->loop.epoll, &event, 1, run_timers(self));

		if (count < 0 && errno != EINTR)
			return sbx_fail_errno(err, "wait for events");
		if (count > 0)
			self->loop.handlers.items[event.data.fd](self, event.data.fd);
	}
	return 0;
}
