#include "visit.h"

#include "base/digest.h"
#include "base/path.h"
#include "cli/output.h"
#include "record/copy.h"

#define TURN_FOLDER "turn"

void visit_release(struct visit *visit)
{
	sbx_close(&visit->turn);
	sbx_buffer_release(&visit->unfed);
	link_release(&visit->link);
	trees_release(&visit->trees);
	errand_release(&visit->errand);
	sbx_record_release(&visit->record);
}

static void add_part(struct visit *visit, const char *path, const char *name, bool writable)
{
	SBX_EACH(part, &visit->trees)
		if (sbx_path_within(path, part->path) && !sbx_after(name, "outside/"))
			return;
	*SBX_PUSH(&visit->trees) = (struct part){ sbx_strdup(path), writable };
	*SBX_PUSH(&visit->errand.parts) = (struct part_name){ sbx_strdup(name), writable };
}

static bool is_carried(const struct visit *visit, const struct sbx_mount *mount)
{
	return mount->source && mount->kind != SBX_MOUNT_LINK &&
	       !sbx_path_within(mount->source, sbx_record_project(&visit->record));
}

void visit_add_mounts(struct visit *visit, struct sbx_mounts *mounts)
{
	SBX_AUTO_FREE char *folder = sbx_sandbox_path(visit->record.name, "");
	SBX_AUTO_FREE char *real = realpath(folder, NULL);

	SBX_EACH(mount, mounts) {
		if (!is_carried(visit, mount))
			continue;

		const char *own = sbx_path_within(mount->source, folder)
		                          ?: sbx_path_within(mount->source, real ?: folder);
		SBX_AUTO_FREE char *digest = sbx_digest_hex(mount->source, strlen(mount->source));
		char *name = own ? sbx_strdup(own) : sbx_format("outside/%.16s", digest);

		if (own || visit->errand.verb == ERRAND_START)
			add_part(visit, mount->source, name,
			         own && mount->kind == SBX_MOUNT_WRITABLE);
		sbx_replace(&mount->source, name);
	}
}

int visit_plan(struct visit *visit, const char *sandbox, struct sbx_error *err)
{
	const struct sbx_record *record = &visit->record;
	SBX_AUTO(sbx_copy) copy = { 0 };

	if (sbx_record_load(sandbox, &visit->record, err) < 0 ||
	    sbx_copy_peek(sandbox, &copy, err) < 0)
		return -1;
	if (!sbx_record_target(record) || !record->seed)
		return sbx_fail(err, "usage", "%s is on this machine", sandbox);

	SBX_AUTO_FREE char *digest = sbx_digest_hex(record->seed, strlen(record->seed));
	SBX_AUTO_FREE char *tree = sbx_record_workspace(record);

	visit->errand.sandbox = sbx_strdup(sandbox);
	visit->errand.guest = sbx_format("%s-%.12s", sandbox, digest);
	visit->trees.stamps = sbx_sandbox_path(sandbox, SBX_REMOTE_STAMPS);
	add_part(visit, tree, SBX_COPY_TREE, true);
	visit_add_mounts(visit, &copy.gitdir.mounts);
	sbx_record_distrust(record);
	return 0;
}

int visit_begin(struct visit *visit, enum errand_verb verb, struct reading *reading,
                struct sbx_error *err)
{
	const struct sbx_record *record = &visit->record;

	visit->errand.verb = verb;
	logs_mark(record->name, &visit->errand.logs);
	if (link_dial(&visit->link, sbx_record_runtime(record), sbx_record_target(record), false,
	              err) < 0)
		return -1;
	link_put_json(&visit->link, FRAME_NOTE, &errand_shape, &visit->errand);
	return reading ? link_receive_note(&visit->link, &reading_shape, reading, err) : 0;
}

/* Of the target's record, only what is shown to people. */
static int take_record(struct visit *visit, const struct frame *frame, struct sbx_error *err)
{
	struct sbx_record *ours = &visit->record;
	SBX_AUTO(sbx_record) theirs = { 0 };

	if (sbx_shape_parse(&sbx_record_shape, frame->bytes, frame->length, &theirs, err) < 0)
		return link_fail_garbled(&visit->link, err);
	ours->job = theirs.job;
	ours->job_status = theirs.job_status;
	sbx_replace(&ours->ending, SBX_TAKE(theirs.ending));
	sbx_replace(&ours->setup_command, SBX_TAKE(theirs.setup_command));
	sbx_hook_state_release(&ours->hooks);
	sbx_shape_copy(&sbx_hook_state_shape, &theirs.hooks, &ours->hooks);
	sbx_strings_release(&ours->layers);
	sbx_strings_add_all(&ours->layers, &theirs.layers);
	sbx_strings_release(&ours->limits);
	sbx_strings_add_all(&ours->limits, &theirs.limits);
	return sbx_record_save(ours, SBX_ATOMIC_ONLY, err);
}

int visit_take_news(struct visit *visit, const struct frame *frame, struct sbx_error *err)
{
	return frame->kind == FRAME_LOG ? logs_take(visit->record.name, frame, &visit->unfed, err)
	                                : take_record(visit, frame, err);
}

int visit_catch_up(struct visit *visit, struct reading *reading, struct sbx_error *err)
{
	for (struct frame frame; link_receive(&visit->link, &frame, err) == 0;) {
		if (frame.kind != FRAME_LOG && frame.kind != FRAME_RECORD)
			return link_parse_note(&visit->link, &frame, &reading_shape, reading, err);
		if (visit_take_news(visit, &frame, err) < 0)
			break;
	}
	return -1;
}

int visit_take_turn(struct visit *visit, const char *sandbox, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_sandbox_path(sandbox, TURN_FOLDER);
	SBX_AUTO(sbx_record) record = { 0 };

	if (visit->turn >= 0)
		return 0;
	/* No folder is made in one that is being removed. */
	if (sbx_record_load(sandbox, &record, err) < 0)
		return -1;
	mkdir(folder, 0700);
	return visit->turn = sbx_lock(AT_FDCWD, folder, SBX_LOCK_WAIT, err);
}

int run_fetch(const void *request, void *reply, struct sbx_error *err)
{
	const char *name = ((const struct sbx_remote_sandbox *)request)->name;
	SBX_AUTO(visit) visit = NO_VISIT;
	struct reading reading = { 0 };

	((struct sbx_remote_sandbox *)reply)->name = sbx_strdup(name);
	visit.trees.homeward = true;
	if (visit_plan(&visit, name, err) < 0 || visit_begin(&visit, ERRAND_FETCH, NULL, err) < 0)
		return -1;

	int crossed = trees_receive(&visit.trees, &visit.link, err);

	/* The note says that the target has its stamps down, which the next fetch starts from. */
	return crossed > 0 ? link_receive_note(&visit.link, &reading_shape, &reading, err)
	                   : crossed;
}

int run_changes(const void *request, void *reply, struct sbx_error *err)
{
	SBX_AUTO(visit) visit = NO_VISIT;

	sbx_shape_copy(&sbx_remote_span_shape, request, &visit.errand.span);
	if (visit_plan(&visit, visit.errand.span.name ?: "", err) < 0 ||
	    visit_begin(&visit, ERRAND_CHANGES, NULL, err) < 0)
		return -1;
	return link_receive_note(&visit.link, &sbx_diff_shape, reply, err);
}

int run_remove(const void *request, void *reply, struct sbx_error *err)
{
	const char *name = ((const struct sbx_remote_sandbox *)request)->name;
	SBX_AUTO_FREE char *home = sbx_sandbox_path(name, SBX_HOME_FOLDER);
	SBX_AUTO(visit) visit = NO_VISIT;
	struct reading reading = { 0 };

	((struct sbx_remote_sandbox *)reply)->name = sbx_strdup(name);
	if (visit_plan(&visit, name, err) < 0 || visit_take_turn(&visit, name, err) < 0)
		return -1;
	if (access(home, F_OK) == 0 && visit_begin(&visit, ERRAND_REMOVE, &reading, err) < 0)
		sbx_warn("%s; ~/.local/state/sandbox/guests/%s stays there%s", err->message,
		         visit.errand.guest,
		         visit.record.live ? ", and may run on with its credentials" : "");
	return 0;
}
