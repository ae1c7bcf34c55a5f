/* Carrying commits both ways while the sandbox runs. The stage runs beside the loop. */
#include "supervisor.h"

/* It fails while git is at work, and git's next step brings another try anyway. */
#define RETRY_MS 500
#define MAX_RETRIES 3

static int receive(struct supervisor *self)
{
	SBX_AUTO(sbx_carried) carried = { 0 };
	struct sbx_error ignored;

	if (sbx_stage_receive(&self->watcher.sync.stage, &carried, &ignored) < 0)
		return -1;
	SBX_EACH(notice, &carried.notices)
		watcher_say(self, "%s", *notice);
	return 0;
}

static void on_synced(struct supervisor *self, int fd)
{
	struct git_sync *sync = &self->watcher.sync;

	loop_unwatch(self, fd);
	sync->failures = receive(self) < 0 ? sync->failures + 1 : 0;
	sbx_stage_release(&sync->stage);
	if (sync->wanted)
		loop_after(self, TIMER_SYNC, 0, sync_soon);
	else if (sync->failures && sync->failures <= MAX_RETRIES)
		loop_after(self, TIMER_SYNC, RETRY_MS, sync_soon);
}

void sync_soon(struct supervisor *self)
{
	struct git_sync *sync = &self->watcher.sync;
	struct sbx_error err;

	sync->wanted = sync->stage.child.pid > 0;
	if (sync->wanted || !watcher_has_project(self))
		return;
	if (sbx_stage_start(&sync->stage, &sbx_gitdir_sync, NULL, &err) < 0) {
		watcher_say(self, "commits are carried out only when the run ends: %s",
		            err.message);
		return;
	}
	ask_gitdir(&sync->stage, &self->record, &(struct sbx_hazards){ 0 },
	           &(struct sbx_mounts){ 0 });
	loop_watch(self, sync->stage.child.out, on_synced);
}

void sync_stop(struct supervisor *self)
{
	if (self->watcher.sync.stage.child.pid > 0)
		receive(self);
}
