/* Being the supervisor of a sandbox, as far as this machine's commands can tell. */
#include "tunnel.h"
#include "visit.h"

#include "base/clock.h"
#include "event/feed.h"
#include "record/copy.h"

#include <sys/socket.h>

/* How often the target hears from us, and the policy's files are looked at. */
#define TICK_MS 1000

struct stand_in {
	struct tunnel tunnel; /* first, for its callbacks */
	struct visit *visit;
	struct post post;
	struct terms *terms;
	char *terms_stamp;
	int64_t tick_ms;
};

static void stand_in_release(struct stand_in *self)
{
	/* In this order, whoever sees a connection close can have the lock at once. */
	sbx_close(&self->post.door);
	sbx_close(&self->post.lock);
	sbx_close(&self->visit->turn);
	tunnel_finish(&self->tunnel);
	tunnel_release(&self->tunnel);
	link_release(&self->visit->link);
	free(self->terms_stamp);
}

static void send_terms(struct stand_in *self)
{
	const struct sbx_record *record = &self->visit->record;

	/* Before reading, so that no edit falls between the two. */
	sbx_replace(&self->terms_stamp, terms_stamp(record, self->terms));
	terms_resolve(record, self->terms);
	link_put_json(self->tunnel.link, FRAME_TERMS, &terms_shape, self->terms);
}

static void follow_policy(struct stand_in *self)
{
	SBX_AUTO_FREE char *stamp = terms_stamp(&self->visit->record, self->terms);

	if (!sbx_equal(stamp, self->terms_stamp))
		send_terms(self);
}

/* An amendment is held to the limits of this machine, so the target only gets its outcome. */
static void on_sending(struct tunnel *tunnel, SBX_UNUSED struct end *end,
                       struct sbx_control_message *message)
{
	struct stand_in *self = (struct stand_in *)tunnel;
	struct sbx_record *record = &self->visit->record;
	struct sbx_error ignored;

	if (message->verb != SBX_CONTROL_AMEND)
		return;
	if (message->amendment.setting.key) {
		sbx_amendment_apply(&message->amendment, &record->recipe.request);
		(void)!sbx_record_save(record, SBX_DURABLE, &ignored);
	}
	send_terms(self);
}

/* What commands act on here is not the target's to say. */
static void on_arrival(struct tunnel *tunnel, SBX_UNUSED struct end *end,
                       struct sbx_control_message *message)
{
	const struct sbx_record *record = &((struct stand_in *)tunnel)->visit->record;
	const struct sbx_policy *policy = &((struct stand_in *)tunnel)->terms->policy;
	struct sbx_session *session = &message->session;

	sbx_replace(&session->project, sbx_strdup(sbx_record_project(record)));
	sbx_replace(&session->harness, sbx_strdup(record->recipe.request.harness));
	session->workspace = record->workspace;
	session->on_exit = policy->workspace.on_exit;
	session->paste_images = policy->paste_images;
	session->agent_only |= !policy->admin.allow_commands;
	session->log_offset_bytes = SBX_MAX(session->log_offset_bytes, 0);
	if (session->deadline_ms)
		session->deadline_ms += sbx_clock_ms(CLOCK_MONOTONIC);
}

/* Returns 1 once the sandbox has stopped, 0 if it runs on, or -1. */
static int take_frames(struct stand_in *self, struct sbx_error *err)
{
	struct frame frame;
	int found;

	while ((found = link_next(self->tunnel.link, &frame, err)) > 0 &&
	       frame.kind != FRAME_STOPPED)
		if ((frame.kind == FRAME_LOG || frame.kind == FRAME_RECORD
		             ? visit_take_news(self->visit, &frame, err)
		             : tunnel_take(&self->tunnel, &frame, err)) < 0)
			return -1;
	return found;
}

static void admit(struct stand_in *self)
{
	int connection = accept4(self->post.door, NULL, NULL, SOCK_CLOEXEC);

	if (connection < 0)
		return;
	follow_policy(self);
	link_put(self->tunnel.link, FRAME_OPEN,
	         tunnel_add(&self->tunnel, 0, END_CONTROL, connection)->id, NULL, 0);
}

static int serve(struct stand_in *self, struct sbx_error *err)
{
	int stopped;

	while ((stopped = take_frames(self, err)) == 0) {
		struct pollfd door = { self->post.door, POLLIN };
		int64_t now_ms = sbx_clock_ms(CLOCK_MONOTONIC);

		if (door.fd >= 0 && now_ms >= self->tick_ms) {
			link_put(self->tunnel.link, FRAME_PING, 0, NULL, 0);
			follow_policy(self);
			self->tick_ms = now_ms + TICK_MS;
		}
		if (tunnel_turn(&self->tunnel, &door, 1, TICK_MS, err) < 0)
			return -1;
		if (door.revents)
			admit(self);
	}
	return stopped;
}

/* From here on, this machine has all the work, and the next start sends what has changed in it. */
static int gather(struct stand_in *self, struct sbx_error *err)
{
	struct visit *visit = self->visit;
	struct sbx_record *record = &visit->record;
	SBX_AUTO(sbx_copy) copy = { 0 };

	if (visit_take_turn(visit, record->name, err) < 0)
		return -1;
	sbx_close(&self->post.door);
	unlinkat(self->post.lock, SBX_CONTROL_SOCKET, 0);

	SBX_AUTO_FD int lock = sbx_copy_open(record->name, &copy, err);

	visit->trees.homeward = true;
	if (lock < 0 || trees_receive(&visit->trees, &visit->link, err) < 0 ||
	    trees_stamp(&visit->trees, err) < 0)
		return -1;
	record->live = false;
	record->stopped_ms = sbx_clock_ms(CLOCK_REALTIME);
	sbx_feed_add_life(record->name, "stopped", record->ending);
	return sbx_record_save(record, SBX_DURABLE, err);
}

/* The only socket that a command passes on is the one for its notices. */
static void tell_sessions(const struct stand_in *self, const struct sbx_error *why)
{
	const char *name = self->visit->record.name;
	SBX_AUTO_FREE char *text =
		sbx_format("%s; %s runs on there: see 'sandbox logs %s' or 'sandbox connect %s'",
	                   why->message, name, name, name);

	SBX_EACH(end, &self->tunnel)
		if ((*end)->kind == END_SOCKET && !(*end)->is_double && (*end)->fd >= 0)
			send((*end)->fd, text, strlen(text), MSG_NOSIGNAL);
}

int stand_in(struct visit *visit, struct post post, struct terms *terms, struct sbx_error *err)
{
	SBX_AUTO(stand_in) self = {
		{ &visit->link, .next_id = 1, .on_sending = on_sending, .on_arrival = on_arrival },
		visit,
		post,
		terms,
	};

	if (post.connection >= 0)
		tunnel_add(&self.tunnel, 0, END_CONTROL, post.connection);
	if (serve(&self, err) >= 0)
		return gather(&self, err);
	tell_sessions(&self, err);
	return -1;
}
