/* A mount on one of the host's files is gone once the host replaces that file, as editors do. */
#include "supervisor.h"

#include "base/path.h"

bool shows_host(const struct sbx_mount *mount)
{
	return mount->source && sbx_equal(mount->source, mount->target) &&
	       mount->kind != SBX_MOUNT_LINK;
}

/* The outermost folder of the host's that the sandbox sees and `path` lies below, or NULL. */
static const char *shared_above(const struct sbx_strings *shared, const char *path)
{
	SBX_EACH(folder, shared)
		if (sbx_path_within(path, *folder) && !sbx_equal(path, *folder))
			return *folder;
	return NULL;
}

static void remember(struct watcher *watcher, const struct sbx_mount *mount)
{
	struct sbx_mount *cover = SBX_PUSH(&watcher->covers);

	sbx_shape_copy(&sbx_mount_shape, mount, cover);
	cover->optional = true;
	/* What was granted below a hidden folder comes back at the next start. */
	cover->scaffold = false;
}

static void pick_covers(struct watcher *watcher)
{
	struct sbx_strings *shared = &watcher->shared;

	SBX_EACH(mount, &watcher->plan)
		if (shows_host(mount))
			sbx_strings_add(shared, mount->target);
	sbx_strings_sort_unique(shared);
	SBX_EACH(mount, &watcher->plan)
		if (mount->kind != SBX_MOUNT_LINK && shared_above(shared, mount->target) &&
		    (!mount->scaffold || mount->kind == SBX_MOUNT_HIDE))
			remember(watcher, mount);
}

static void list_ways(const struct sbx_strings *shared, const struct sbx_mounts *covers,
                      struct sbx_strings *ways)
{
	SBX_EACH(cover, covers) {
		const char *top = shared_above(shared, cover->target);
		SBX_AUTO_FREE char *path = sbx_strdup(cover->target);

		for (; top && !sbx_equal(path, top); sbx_replace(&path, sbx_path_parent(path)))
			sbx_strings_add(ways, path);
	}
	sbx_strings_sort_unique(ways);
}

void covers_list(struct supervisor *self, struct sbx_strings *ways)
{
	struct watcher *watcher = &self->watcher;

	if (!watcher->shared.count)
		pick_covers(watcher);
	list_ways(&watcher->shared, &watcher->covers, ways);
}

static int call_runtime(const struct supervisor *self, const struct sbx_remount *request,
                        struct sbx_remount *made, struct sbx_error *err)
{
	SBX_AUTO(sbx_stage) stage = { 0 };
	struct sbx_fds init = { .items = { self->init_pidfd }, .count = 1 };

	if (sbx_runtime_stage_start(&stage, sbx_record_runtime(&self->record), &sbx_runtime_mount,
	                            &init, err) < 0)
		return -1;
	sbx_stage_send(&stage, request);
	return sbx_stage_receive(&stage, made, err);
}

static void stop_for(struct supervisor *self, struct sbx_error *err)
{
	if (sbx_equal(err->code, "gone")) {
		loop_stop_for_lost_init(self);
		return;
	}
	sbx_error_add_prefix(err, "a file could not be kept from it");
	loop_stop(self, err->message);
}

/* Files come and go while the runtime works, so only a second failure counts. */
static void mount_all(struct supervisor *self, const struct sbx_remount *request, const char *being)
{
	const char *project = sbx_record_project(&self->record);
	SBX_AUTO(sbx_remount) made = { 0 };
	struct sbx_error err;

	if (request->mounts.count && call_runtime(self, request, &made, &err) < 0 &&
	    call_runtime(self, request, &made, &err) < 0)
		stop_for(self, &err);
	if (!being)
		return;
	SBX_EACH(mount, &made.mounts)
		watcher_say(self, "%s is %s%s",
		            sbx_path_within(mount->target, project) ?: mount->target,
		            shows_host(mount) || mount->kind == SBX_MOUNT_WRITABLE ? "protected"
		                                                                   : "hidden",
		            being);
}

void covers_restore(struct supervisor *self, const struct sbx_strings *paths)
{
	SBX_AUTO(sbx_remount) request = { .only_bare = true };

	SBX_EACH(cover, &self->watcher.covers)
		if (sbx_path_holder(paths, cover->target))
			sbx_shape_copy(&sbx_mount_shape, cover, SBX_PUSH(&request.mounts));
	mount_all(self, &request, " again: it was saved outside during the run");
}

void covers_refresh(struct supervisor *self, const struct sbx_strings *paths)
{
	SBX_AUTO(sbx_remount) request = { 0 };

	SBX_EACH(cover, &self->watcher.covers)
		if (cover->text && sbx_path_holder(paths, cover->target) &&
		    dotenv_follow(self, cover))
			sbx_shape_copy(&sbx_mount_shape, cover, SBX_PUSH(&request.mounts));
	SBX_EACH(mount, &request.mounts)
		sbx_strings_add(&self->watcher.stacked, mount->target);
	mount_all(self, &request, NULL);
}

void covers_add(struct supervisor *self, struct sbx_mounts *mounts, const char *being)
{
	SBX_AUTO(sbx_strings) ways = { 0 };

	SBX_EACH(mount, mounts)
		mount->optional = true;
	mount_all(self, &(struct sbx_remount){ *mounts }, being);
	SBX_EACH(mount, mounts)
		remember(&self->watcher, mount);
	list_ways(&self->watcher.shared, mounts, &ways);
	watcher_add_ways(self, &ways);
}

/* With those that were laid on it, since taking one off first would have shown the file. */
static int lift_stack(struct supervisor *self, struct sbx_mount *cover, struct sbx_error *err)
{
	const struct sbx_remount request = { { cover, 1 }, .lift = true };
	SBX_AUTO(sbx_remount) lifted = { 0 };

	SBX_EACH(target, &self->watcher.stacked) {
		if (strcmp(*target, cover->target) != 0)
			continue;
		if (call_runtime(self, &request, &lifted, err) < 0)
			return -1;
		**target = '\0';
	}
	return call_runtime(self, &request, &lifted, err);
}

int covers_lift(struct supervisor *self, const char *path, struct sbx_error *err)
{
	struct sbx_mounts *covers = &self->watcher.covers;
	struct sbx_mount *last = NULL;

	SBX_EACH(cover, covers)
		if (sbx_equal(cover->target, path))
			last = cover;
	if (!last)
		return 0;
	if (lift_stack(self, last, err) < 0)
		return -1;
	sbx_mount_release(last);
	memmove(last, last + 1, (covers->items + --covers->count - last) * sizeof(*last));
	return 0;
}

bool covers_have(const struct supervisor *self, const char *path, bool hiding)
{
	SBX_EACH(cover, &self->watcher.covers)
		if (sbx_path_within(path, cover->target) &&
		    (hiding ? !shows_host(cover) : cover->kind != SBX_MOUNT_WRITABLE))
			return true;
	return false;
}
