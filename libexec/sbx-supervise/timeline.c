/* Running `sbx-snapshot follow` from the first mark on, and handing it one mark at a time. */
#include "supervisor.h"

#include "record/copy.h"
#include "record/git.h"
#include "record/timeline.h"
#include "timeline/follow.h"

#define MAX_FAILURES 3
/* Past this, hooks are fired faster than any agent does, and the newest are only answered. */
#define MAX_WAITING 1024

static handler on_replies;

static int describe_copy(const struct sbx_record *record, struct sbx_follow_request *request,
                         struct sbx_error *err)
{
	SBX_AUTO(sbx_copy) copy = { 0 };

	if (sbx_copy_peek(record->name, &copy, err) < 0)
		return -1;
	request->tree = sbx_strdup(copy.origin);
	request->take.since = sbx_strdup(copy.origin);
	request->take.notes = sbx_sandbox_path(record->name, SBX_COPY_NOTES);
	request->gitdir = sbx_strdup(sbx_timeline_gitdir(record->name, &copy.gitdir));
	if (request->gitdir)
		request->gitdir_notes = sbx_sandbox_path(record->name, SBX_COPY_GIT_NOTES);
	return 0;
}

static void describe_mount(const struct supervisor *self, struct sbx_follow_request *request)
{
	const struct sbx_record *record = &self->record;
	const struct sbx_stint *stint = sbx_record_stint(record);
	const struct sbx_gitdir *gitdir = &self->watcher.gitdir;

	request->tree = sbx_strdup(self->timeline.tree);
	request->git = sbx_strdup(gitdir->state);
	request->take.since = sbx_strdup(stint->work.tree.before);
	sbx_strings_add_all(&request->take.masked, &stint->masked);
	sbx_strings_add_all(&request->take.visible, &stint->visible);
	sbx_strings_add_all(&request->guarded, &gitdir->guarded);
	request->gitdir = sbx_strdup(sbx_timeline_gitdir(record->name, gitdir));
	request->sync = sbx_git_request(record);
}

static int start_follower(struct supervisor *self, struct sbx_error *err)
{
	const struct sbx_record *record = &self->record;
	struct timeline *timeline = &self->timeline;
	SBX_AUTO(sbx_follow_request) request = {
		.log = sbx_timeline_path(record),
		.take = { sbx_record_workspace(record), sbx_record_store(record),
		          sbx_strdup(record->name) },
		.begins_run = !timeline->has_begun,
	};

	sbx_strings_add_all(&request.take.masks, &record->masks);
	sbx_strings_add_all(&request.take.unmask, &record->unmask);
	if (sbx_record_is_live_mount(record))
		describe_mount(self, &request);
	if ((sbx_record_has_copy(record) && describe_copy(record, &request, err) < 0) ||
	    sbx_stage_start(&timeline->follower, &sbx_snapshot_follow, NULL, err) < 0)
		return -1;
	timeline->masked_count = sbx_record_stint(record)->masked.count;
	timeline->replies.fd = timeline->follower.child.out;
	loop_watch(self, timeline->replies.fd, on_replies);
	return sbx_shape_write(&sbx_follow_request_shape, &request, timeline->follower.child.in,
	                       err);
}

static void bury(struct supervisor *self)
{
	struct timeline *timeline = &self->timeline;

	if (timeline->follower.child.pid > 0)
		loop_unwatch(self, timeline->replies.fd);
	sbx_stage_release(&timeline->follower);
	sbx_lines_release(&timeline->replies);
}

static void answer_first(struct supervisor *self)
{
	struct timeline *timeline = &self->timeline;
	struct waiting_mark first = timeline->waiting.items[0];

	memmove(timeline->waiting.items, timeline->waiting.items + 1,
	        --timeline->waiting.count * sizeof(first));
	timeline->is_sent = false;
	if (first.mark.kind == SBX_MARK_CALL)
		egress_begin_step(self);
	if (first.on_marked)
		first.on_marked(self, &(struct sbx_marked){ first.mark.ticket });
	sbx_mark_release(&first.mark);
}

static void note_failure(struct supervisor *self, const char *cause)
{
	bury(self);
	if (!self->timeline.waiting.count)
		return;
	watcher_say(self, "%s: %s",
	            ++self->timeline.failures < MAX_FAILURES
	                    ? "a step is missing from the timeline"
	                    : "the timeline of this run ends here, though a whole undo still works",
	            cause);
	answer_first(self);
}

static int send_first(struct supervisor *self, struct sbx_error *err)
{
	struct timeline *timeline = &self->timeline;
	const struct sbx_stint *stint = sbx_record_stint(&self->record);
	struct sbx_follow_order order = { timeline->waiting.items[0].mark };

	if (!timeline->follower.child.pid && start_follower(self, err) < 0)
		return -1;
	if (sbx_record_is_live_mount(&self->record) &&
	    stint->masked.count != timeline->masked_count)
		order.masked = stint->masked;
	timeline->masked_count = stint->masked.count;
	/* The end of a run on a live mount has a walk of its own. */
	order.walks = self->loop.stopping && sbx_record_has_copy(&self->record);
	return sbx_shape_write(&sbx_follow_order_shape, &order, timeline->follower.child.in, err);
}

static void send_next(struct supervisor *self)
{
	struct sbx_error err;

	while (self->timeline.waiting.count && !self->timeline.is_sent) {
		if (self->timeline.failures >= MAX_FAILURES || !watcher_has_project(self))
			answer_first(self);
		else if (send_first(self, &err) < 0)
			note_failure(self, err.message);
		else
			self->timeline.is_sent = true;
	}
}

static void take_reply(struct supervisor *self, const char *line)
{
	SBX_AUTO(sbx_followed) reply = { 0 };
	struct sbx_error err;

	if (sbx_stage_parse_error(line, strlen(line), &err)) {
		if (sbx_equal(err.code, "too_large"))
			self->timeline.failures = MAX_FAILURES;
		note_failure(self, err.message);
	} else if (self->timeline.waiting.count &&
	           sbx_shape_parse(&sbx_followed_shape, line, strlen(line), &reply, &err) == 0) {
		self->timeline.has_begun = true;
		self->timeline.failures = 0;
		answer_first(self);
	} else {
		return;
	}
	SBX_EACH(notice, &reply.notices)
		watcher_say(self, "%s", *notice);
	send_next(self);
}

static void on_replies(struct supervisor *self, SBX_UNUSED int fd)
{
	struct sbx_lines *replies = &self->timeline.replies;
	struct sbx_error ignored;

	if (sbx_lines_fill(replies, &ignored) <= 0) {
		note_failure(self, "sbx-snapshot has ended");
		send_next(self);
	}
	for (const char *line; (line = sbx_lines_next(replies));)
		take_reply(self, line);
}

void timeline_mark(struct supervisor *self, const struct sbx_mark *mark, mark_handler *on_marked)
{
	struct timeline *timeline = &self->timeline;

	if (timeline->waiting.count == MAX_WAITING) {
		watcher_say(self, "steps are missing from the timeline: too many came at once");
		on_marked(self, &(struct sbx_marked){ mark->ticket });
		return;
	}

	struct waiting_mark *waiting = SBX_PUSH(&timeline->waiting);

	sbx_shape_copy(&sbx_mark_shape, mark, &waiting->mark);
	waiting->on_marked = on_marked;
	send_next(self);
}

void timeline_stop(struct supervisor *self)
{
	struct timeline *timeline = &self->timeline;

	if (timeline->follower.child.pid <= 0)
		return;
	SBX_EACH(waiting, &timeline->waiting)
		waiting->on_marked = NULL;
	SBX_PUSH(&timeline->waiting)->mark.kind = SBX_MARK_IDLE;
	send_next(self);
	while (timeline->waiting.count)
		on_replies(self, timeline->replies.fd);
	/* It may still be joining packs, so it is not killed. */
	if (timeline->follower.child.pid > 0)
		sbx_child_dismiss(&timeline->follower.child);
}
