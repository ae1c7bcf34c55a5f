/* The sandbox's folder and record: opened, made live, and closed after a run that was cut short. */
#include "supervisor.h"

#include "base/clock.h"
#include "base/random.h"
#include "event/feed.h"
#include "record/live.h"

#define FAILURE_LINK "failure"

static int create_record(struct supervisor *self, struct sbx_error *err)
{
	const char *name = self->launch.name;
	SBX_AUTO_FREE char *folder = sbx_sandbox_path(name, "");

	if (sbx_name_check(name, err) < 0 || sbx_folder_make(folder, err) < 0)
		return -1;

	SBX_AUTO_FD int lock = sbx_record_lock(name, SBX_LOCK_TRY, err);
	SBX_AUTO(sbx_strings) leftovers = { 0 };

	if (lock < 0 || sbx_folder_list(lock, ".", &leftovers, err) < 0)
		return -1;
	if (sbx_strings_has(&leftovers, SBX_RECORD_FILE)) {
		sbx_fail(err, "name_taken", "there is a sandbox called %s already", name);
		return sbx_hint(
			err, "resume it with 'sandbox connect %s', or choose another --name", name);
	}
	/* A folder without a record is what a kill left of a creation or a deletion. */
	SBX_EACH(leftover, &leftovers)
		if (sbx_tree_remove(lock, *leftover, err) < 0)
			return -1;
	self->record.name = sbx_strdup(name);
	self->record.created_ms = sbx_clock_ms(CLOCK_REALTIME);
	self->record.seed = sbx_random_hex(32);
	return sbx_take_fd(&lock);
}

static int reopen_record(struct supervisor *self, struct sbx_error *err)
{
	const char *name = self->launch.name;
	SBX_AUTO_FD int lock = sbx_sandbox_acquire(name, SBX_LOCK_BRIEFLY, &self->record, err);

	if (lock < 0 || sbx_record_check_astray(&self->record, err) < 0)
		return -1;
	if (!sbx_equal(sbx_record_project(&self->record), self->launch.recipe.request.project))
		return sbx_fail(err, "name_taken", "%s belongs to another folder", name);
	SBX_EACH(stint, &self->record.stints) {
		if (stint->fate == SBX_FATE_UNDOING) {
			sbx_fail(err, "unfinished", "the undo of %s was cut short", name);
			return sbx_hint(err, "finish it first: sandbox undo %s", name);
		}
	}
	return sbx_take_fd(&lock);
}

/* A deleted sandbox whose undo point was spared does not keep its name from the next run. */
static bool is_only_an_undo_point(const struct sbx_launch *launch)
{
	SBX_AUTO(sbx_record) old = { 0 };
	SBX_AUTO_FREE char *path = sbx_sandbox_path(launch->name, SBX_RECORD_FILE);
	struct sbx_error ignored;

	return access(path, F_OK) == 0 && sbx_record_load(launch->name, &old, &ignored) == 0 &&
	       old.removed && sbx_equal(sbx_record_project(&old), launch->recipe.request.project);
}

static void copy_strings(struct sbx_strings *copy, const struct sbx_strings *strings)
{
	sbx_strings_release(copy);
	sbx_strings_add_all(copy, strings);
}

int open_record(struct supervisor *self, struct sbx_error *err)
{
	const struct sbx_policy *policy = &self->launch.policy;
	struct sbx_record *record = &self->record;

	if (sbx_project_check(self->launch.recipe.request.project, err) < 0)
		return -1;
	self->launch.create &= !is_only_an_undo_point(&self->launch);
	self->folder = self->launch.create ? create_record(self, err) : reopen_record(self, err);
	if (self->folder < 0)
		return -1;
	sbx_recipe_release(&record->recipe);
	sbx_shape_copy(&sbx_recipe_shape, &self->launch.recipe, &record->recipe);
	sbx_replace(&record->pack, sbx_strdup(policy->pack));
	sbx_replace(&record->fingerprint, sbx_policy_fingerprint(policy));
	record->network = policy->network.mode;
	copy_strings(&record->masks, &policy->workspace.masks);
	copy_strings(&record->unmask, &policy->workspace.unmask);
	copy_strings(&record->review, &policy->workspace.review);
	return workspace_claim(self, err);
}

int go_live(struct supervisor *self, const struct workspace *workspace, struct sbx_error *err)
{
	struct sbx_record *record = &self->record;
	char *identity = sbx_file_identity(AT_FDCWD, sbx_record_project(record));

	if (!identity && !sbx_record_has_copy(record))
		return sbx_fail_errno(err, "examine %s", sbx_record_project(record));
	sbx_replace(&record->project_identity, identity);
	begin_stint(self, &workspace->taken, &workspace->gitdir);
	if (!record->setup_command && !self->launch.policy.setup_command)
		record->setup_command = sbx_strdup("");
	record->live = true;
	record->removed = false;
	record->accepts_sensitive = self->launch.accept_sensitive;
	record->started_ms = sbx_clock_ms(CLOCK_REALTIME);
	sbx_replace(&record->ending, NULL);
	unlinkat(self->folder, FAILURE_LINK, 0);
	/* The door comes first: a live record with none is that of a supervisor that has gone. */
	unlinkat(self->folder, SBX_CONTROL_SOCKET, 0);
	if ((self->door = sbx_socket_listen(self->folder, SBX_CONTROL_SOCKET)) < 0)
		return sbx_fail_errno(err, "listen for commands");
	return sbx_record_save(record, SBX_ATOMIC_ONLY, err);
}

/* No process of the user's has run, so there is no work to gather. */
int give_record_up(struct supervisor *self, struct sbx_error *err)
{
	struct sbx_record *record = &self->record;
	bool was_saved = record->live;

	sbx_live_release(record->name);
	if (self->launch.create)
		return sbx_record_delete(record, err);
	record->live = false;
	return was_saved ? sbx_record_save(record, SBX_DURABLE, err) : 0;
}

void save_record(struct supervisor *self)
{
	struct sbx_error err;

	if (sbx_record_save(&self->record, SBX_DURABLE, &err) < 0)
		loop_stop(self, err.message);
}

int leave_failure(const struct supervisor *self, const struct sbx_error *err)
{
	/* A short link is kept in its inode, so a full disk has room for one. */
	if (symlinkat(err->message, self->folder, FAILURE_LINK) < 0)
		(void)!symlinkat(strerror(errno), self->folder, FAILURE_LINK);
	return -1;
}

void close_abandoned_run(int folder, struct sbx_record *record)
{
	struct sbx_error cause = { 0 }, ignored;
	bool failed =
		readlinkat(folder, FAILURE_LINK, cause.message, sizeof(cause.message) - 1) > 0;

	sbx_replace(&record->ending, failed ? sbx_format("its supervisor failed: %s", cause.message)
	                                    : sbx_strdup("its supervisor was killed"));
	sbx_feed_add_life(record->name, "stopped", record->ending);
	/* The work is gathered whether or not this can be written. */
	(void)!sbx_audit_ahead(&(struct sbx_audit_event){ .event = "stopped",
	                                                  .sandbox = record->name,
	                                                  .code = failed ? "failed" : "killed" },
	                       &ignored);
}
