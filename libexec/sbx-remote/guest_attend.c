/* The target's end of the tunnel, for as long as the sandbox runs and the link holds. */
#include "guest.h"

#include "base/clock.h"

#include <sys/inotify.h>

/* The other side speaks every second. */
#define SILENCE_MS 20000
#define FIRST_CONNECTION_ID 1
#define UNWATCHED_MS 200
/* Taken off a deadline, so that news of the time-out cannot overtake it. */
#define DELAY_MS 250

struct attendant {
	struct tunnel tunnel; /* first, for its callbacks */
	struct guest *guest;
	const char *name;
	int supervisor;           /* a connection of our own, which closes when it stops */
	int changes;              /* in the sandbox's folder */
	struct sbx_buffer record; /* as last sent */
	char *terms;              /* as last taken */
	bool has_news;
	int64_t heard_ms;
};

static void report_record(struct attendant *self)
{
	SBX_AUTO(sbx_record) record = { 0 };
	SBX_AUTO(sbx_buffer) text = { 0 };
	struct sbx_error ignored;

	if (sbx_record_load(self->name, &record, &ignored) < 0)
		return;
	sbx_shape_print(&sbx_record_shape, &record, &text);
	if (sbx_equal(text.data, self->record.data))
		return;
	link_put(self->tunnel.link, FRAME_RECORD, 0, text.data, text.length);
	sbx_buffer_release(&self->record);
	sbx_buffer_add(&self->record, text.data, text.length);
}

static bool send_logs(struct attendant *self)
{
	return logs_send(self->name, &self->guest->errand.logs, self->tunnel.link);
}

/* A command reads the logs and the record as soon as it has its answer. */
static int report_all(struct attendant *self, struct sbx_error *err)
{
	while (send_logs(self))
		if (link_flush(self->tunnel.link, err) < 0)
			return -1;
	report_record(self);
	return 0;
}

static void on_sending(struct tunnel *tunnel, struct end *end, struct sbx_control_message *message)
{
	struct sbx_session *session = &message->session;
	struct sbx_error cut; /* which the next turn reports */

	(void)!report_all((struct attendant *)tunnel, &cut);
	end->detaches &= !session->setup_command;
	/* The clocks of two machines have nothing in common. */
	if (session->deadline_ms)
		session->deadline_ms =
			SBX_MAX(session->deadline_ms - sbx_clock_ms(CLOCK_MONOTONIC) - DELAY_MS, 1);
}

static void on_arrival(SBX_UNUSED struct tunnel *tunnel, struct end *end,
                       struct sbx_control_message *message)
{
	end->detaches = message->detaches;
}

/* A command takes the end of its connection to mean that the work has been gathered. */
static bool on_hangup(struct tunnel *tunnel)
{
	struct sbx_error gone;
	SBX_AUTO_FD int connection = sbx_control_connect(((struct attendant *)tunnel)->name, &gone);

	return connection >= 0;
}

static int take_terms(struct attendant *self, const struct frame *frame, struct sbx_error *err)
{
	SBX_AUTO_FREE char *text = sbx_strndup(frame->bytes, frame->length);
	SBX_AUTO(sbx_session) state = { 0 };
	SBX_AUTO(terms) terms = { 0 };

	if (sbx_equal(text, self->terms))
		return 0;
	if (sbx_shape_parse(&terms_shape, text, frame->length, &terms, err) < 0 ||
	    guest_adopt_terms(self->guest, &terms, err) < 0)
		return -1;
	sbx_replace(&self->terms, SBX_TAKE(text));

	const struct sbx_control_message message = { SBX_CONTROL_IMPOSE, .policy = terms.policy,
		                                     .fault = terms.fault };

	return sbx_control_query(self->supervisor, &message, &state, err) < 0 ? -1 : 0;
}

static int take_frame(struct attendant *self, const struct frame *frame, struct sbx_error *err)
{
	int connection;

	switch (frame->kind) {
	case FRAME_PING:
		return 0;
	case FRAME_TERMS:
		return take_terms(self, frame, err);
	case FRAME_OPEN:
		/* If it is stopping, the other side closes the connection once the work is there.
		 */
		if ((connection = sbx_control_connect(self->name, err)) >= 0)
			tunnel_add(&self->tunnel, frame->id, END_CONTROL, connection);
		return 0;
	default:
		return tunnel_take(&self->tunnel, frame, err);
	}
}

static int take_frames(struct attendant *self, struct sbx_error *err)
{
	int64_t now_ms = sbx_clock_ms(CLOCK_MONOTONIC);
	struct frame frame;
	int found;

	for (; (found = link_next(self->tunnel.link, &frame, err)) > 0; self->heard_ms = now_ms)
		if (take_frame(self, &frame, err) < 0)
			return -1;
	if (found == 0 && now_ms - self->heard_ms > SILENCE_MS)
		return sbx_fail(err, "unreachable", "the link has gone silent");
	return found;
}

/* Returns 0 once the sandbox has stopped. */
static int serve(struct attendant *self, struct sbx_error *err)
{
	for (char changes[4 * SBX_KIB]; take_frames(self, err) == 0;) {
		struct pollfd slots[] = { { self->supervisor, POLLIN },
			                  { self->guest->knocks, POLLIN },
			                  { self->changes, POLLIN } };
		int timeout_ms = self->changes < 0 ? UNWATCHED_MS : SILENCE_MS;

		if (self->has_news && self->tunnel.link->unsent.length < CHUNK_BYTES) {
			if ((self->has_news = send_logs(self)))
				timeout_ms = 0;
			else
				report_record(self);
		}
		if (tunnel_turn(&self->tunnel, slots, SBX_COUNT(slots), timeout_ms, err) < 0)
			return -1;
		if (slots[0].revents)
			return 0;
		if (slots[1].revents)
			return sbx_fail(err, "unreachable", "another link has taken over");
		self->has_news |=
			self->changes < 0 ||
			(slots[2].revents && read(self->changes, changes, sizeof(changes)) > 0);
	}
	return -1;
}

static int send_home(struct attendant *self, struct sbx_error *err)
{
	struct guest *guest = self->guest;
	SBX_AUTO(sbx_record) record = { 0 };
	SBX_AUTO_FD int lock = sbx_sandbox_acquire(self->name, SBX_LOCK_BRIEFLY, &record, err);

	if (lock < 0 && !sbx_equal(err->code, "no_sandbox"))
		return -1;
	tunnel_drain(&self->tunnel);
	if (report_all(self, err) < 0)
		return -1;
	if (lock < 0) {
		const struct sbx_record lost = { .ending = "its target has nothing of it" };

		link_put_json(&guest->link, FRAME_RECORD, &sbx_record_shape, &lost);
	}
	link_put(&guest->link, FRAME_STOPPED, 0, NULL, 0);
	guest->trees.homeward = true;
	if (access(guest->trees.stamps, F_OK) == 0)
		return trees_send(&guest->trees, &guest->link, err);
	link_put(&guest->link, FRAME_END, 0, NULL, 0);
	for (struct frame frame = { FRAME_PING }; frame.kind != FRAME_END;)
		if (link_receive(&guest->link, &frame, err) < 0)
			return -1;
	return 0;
}

/* The other side answers its commands from the reading on, so the news comes before that. */
static int attend(struct attendant *self, struct sbx_error *err)
{
	if (report_all(self, err) < 0)
		return -1;
	link_put_json(self->tunnel.link, FRAME_NOTE, &reading_shape,
	              &(struct reading){ .runs = self->supervisor >= 0 });
	return self->supervisor >= 0 && serve(self, err) < 0 ? -1 : send_home(self, err);
}

int guest_attend(struct guest *guest, struct sbx_error *err)
{
	const char *name = guest->errand.sandbox;
	SBX_AUTO_FREE char *folder = sbx_sandbox_path(name, "");
	SBX_AUTO(sbx_record) record = { 0 };
	struct attendant self = {
		{ &guest->link, .next_id = 2, .on_sending = on_sending, .on_arrival = on_arrival,
		  .on_hangup = on_hangup },
		guest,
		name,
		sbx_control_connect(name, err),
		inotify_init1(IN_CLOEXEC | IN_NONBLOCK),
		.heard_ms = sbx_clock_ms(CLOCK_MONOTONIC),
	};

	if (inotify_add_watch(self.changes, folder, IN_MODIFY | IN_MOVED_TO) < 0)
		sbx_close(&self.changes);
	if (self.supervisor >= 0 && sbx_record_load(name, &record, err) < 0)
		return -1;
	sbx_replace(&guest->project, sbx_strdup(sbx_record_project(&record)));
	if (guest->starter >= 0)
		tunnel_add(&self.tunnel, FIRST_CONNECTION_ID, END_CONTROL, guest->starter);
	if (attend(&self, err) >= 0)
		return 0;
	guest_detach_sessions(&self.tunnel, name);
	return -1;
}
