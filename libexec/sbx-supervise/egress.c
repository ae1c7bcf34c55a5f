/* Starting sbx-egressd when the sandbox first needs it, and again whenever it dies. */
#include "supervisor.h"

#include "base/clock.h"

#include <sys/mman.h>
#include <sys/socket.h>

/* A daemon that dies younger than this is taken to be unable to serve. */
#define INFANCY_MS 1000
#define FAREWELL_MS 2000
#define REFUSALS_AT_ONCE 1024

static bool is_running(const struct egress *egress)
{
	return egress->daemon.child.pid > 0;
}

/* Fails what is waiting, which would otherwise hang, and start the daemon again and again. */
static void refuse_waiting(const struct egress *egress)
{
	for (size_t i = 0; i < egress->listeners.count; i++) {
		struct pollfd waiting = { .fd = egress->listeners.items[i], .events = POLLIN };

		for (int n = 0; n < REFUSALS_AT_ONCE && poll(&waiting, 1, 0) > 0; n++) {
			SBX_AUTO_FD int connection = accept4(waiting.fd, NULL, NULL, SOCK_CLOEXEC);

			if (connection < 0)
				recv(waiting.fd, NULL, 0, MSG_DONTWAIT);
		}
	}
}

static int start_daemon(struct supervisor *self, struct sbx_error *err)
{
	struct egress *egress = &self->egress;
	struct sbx_fds fds = egress->listeners;
	struct sbx_egress_config config = {
		.sandbox = self->record->name,
		.policy = self->launch.policy,
		.credentials = self->launch.credentials,
		.ca = egress->ca,
	};

	if (egress->memory < 0 && (egress->memory = memfd_create("egress", MFD_CLOEXEC)) < 0)
		return sbx_fail_errno(err, "make shared memory");
	fds.items[fds.count++] = egress->memory;
	if (sbx_stage_start(&egress->daemon, &sbx_egress_serve, &fds, err) < 0)
		return -1;
	egress->started_ms = sbx_clock_ms(CLOCK_MONOTONIC);
	egress->events.fd = egress->daemon.child.out;
	return sbx_shape_write(&sbx_egress_config_shape, &config, egress->daemon.child.in, err);
}

/* Logs what the daemon has written. Returns false at the end of its output. */
static bool take_events(struct supervisor *self)
{
	struct sbx_error err;
	int more = sbx_lines_fill(&self->egress.events, &err);

	for (const char *line; (line = sbx_lines_next(&self->egress.events));) {
		SBX_AUTO(sbx_event) event = { 0 };

		if (sbx_shape_parse(&sbx_event_shape, line, strlen(line), &event, &err) == 0)
			log_event(self, &event);
		else if (sbx_stage_parse_error(line, strlen(line), &err))
			log_notice(self, "no network: %s", err.message);
	}
	return more > 0;
}

static void bury(struct egress *egress)
{
	sbx_stage_release(&egress->daemon);
	sbx_lines_release(&egress->events);
}

void egress_watch(const struct egress *egress, struct pollfd *slots)
{
	for (size_t i = 0; i < EGRESS_POLL_COUNT; i++) {
		bool listens = !is_running(egress) && i < egress->listeners.count;

		slots[i] = (struct pollfd){ listens ? egress->listeners.items[i] : -1, POLLIN };
	}
	if (is_running(egress))
		slots[0].fd = egress->events.fd;
}

void egress_handle(struct supervisor *self, const struct pollfd *slots)
{
	struct egress *egress = &self->egress;
	struct sbx_error err;
	bool ready = false;

	for (size_t i = 0; i < EGRESS_POLL_COUNT; i++)
		ready |= slots[i].revents != 0;
	if (!ready)
		return;
	if (!is_running(egress)) {
		if (start_daemon(self, &err) < 0 && !is_running(egress)) {
			log_notice(self, "no network: %s", err.message);
			refuse_waiting(egress);
		}
	} else if (!take_events(self)) {
		bury(egress);
		log_notice(self, "sbx-egressd ended, which cut the connections that were open");
		if (sbx_clock_ms(CLOCK_MONOTONIC) - egress->started_ms < INFANCY_MS)
			refuse_waiting(egress);
	}
}

void egress_stop(struct supervisor *self)
{
	struct egress *egress = &self->egress;
	struct pollfd output = { .fd = egress->events.fd, .events = POLLIN };

	if (is_running(egress)) {
		sbx_close(&egress->daemon.child.in);
		while (poll(&output, 1, FAREWELL_MS) > 0 && take_events(self))
			;
		bury(egress);
	}
	sbx_fds_release(&egress->listeners);
}
