#include "record/record.h"

#include "base/text.h"
#include "event/feed.h"
#include "record/copy.h"
#include "record/git.h"
#include "record/home.h"
#include "record/live.h"
#include "record/timeline.h"
#include "remote/remote.h"
#include "runtime/runtime.h"
#include "json/stored.h"

const char *const sbx_fate_names[] = { "pending", "kept", "undoing", "undone", NULL };

const char *const sbx_job_state_names[] = { "none", "running", "finished", "interrupted", NULL };

static const char *const aside_causes[] = { "sensitive", "undone", NULL };

// clang-format off
SBX_SHAPE(sbx_stint,
	SBX_STRUCT(sbx_stint, work, sbx_work),
	SBX_ENUM(sbx_stint, fate, sbx_fate_names),
	SBX_STRUCT(sbx_stint, undo, sbx_work, .sparse = true),
	SBX_STRUCT(sbx_stint, carried, sbx_carried, .sparse = true),
	SBX_BYTES_LIST(sbx_stint, masked),
	SBX_BYTES_LIST(sbx_stint, visible),
	SBX_BYTES_LIST(sbx_stint, late, .sparse = true));

SBX_SHAPE(sbx_aside,
	SBX_BYTES_LIST(sbx_aside, paths),
	SBX_STRUCT(sbx_aside, span, sbx_interval),
	SBX_ENUM(sbx_aside, cause, aside_causes));

SBX_SHAPE(sbx_recipe,
	SBX_STRUCT(sbx_recipe, request, sbx_policy_request, .required = true),
	SBX_BYTES_LIST(sbx_recipe, arguments),
	SBX_BYTES_LIST(sbx_recipe, labels));

SBX_SHAPE(sbx_record,
	SBX_TEXT(sbx_record, name, .required = true),
	SBX_TEXT(sbx_record, seed, .required = true),
	SBX_STRUCT(sbx_record, recipe, sbx_recipe, .required = true),
	SBX_INT(sbx_record, created_ms),
	SBX_INT(sbx_record, started_ms),
	SBX_INT(sbx_record, stopped_ms),
	SBX_ENUM(sbx_record, workspace, sbx_workspace_mode_names, .required = true),
	SBX_TEXT(sbx_record, setup_command),
	SBX_BYTES(sbx_record, pack),
	SBX_TEXT(sbx_record, fingerprint),
	SBX_TEXT(sbx_record, image, .sparse = true),
	SBX_ENUM(sbx_record, network, sbx_network_mode_names),
	/* A hundred strings would be half the cost of reading a record. No glob holds a backslash. */
	SBX_BYTES_LIST(sbx_record, masks, .joint = '\\'),
	SBX_BYTES_LIST(sbx_record, unmask, .joint = '\\'),
	SBX_BYTES_LIST(sbx_record, review, .joint = '\\'),
	SBX_BYTES_LIST(sbx_record, writable),
	SBX_BYTES_LIST(sbx_record, worktrees, .sparse = true),
	SBX_TEXT_LIST(sbx_record, layers),
	SBX_TEXT_LIST(sbx_record, limits),
	SBX_STRUCT(sbx_record, hooks, sbx_hook_state, .sparse = true),
	SBX_BOOL(sbx_record, live),
	SBX_BYTES(sbx_record, project_identity),
	SBX_BOOL(sbx_record, astray),
	SBX_BYTES(sbx_record, ending),
	SBX_BOOL(sbx_record, removed),
	SBX_ENUM(sbx_record, job, sbx_job_state_names),
	SBX_INT(sbx_record, job_status),
	SBX_BOOL(sbx_record, accepts_sensitive, .sparse = true),
	SBX_STRUCT_LIST(sbx_record, asides, sbx_aside, .sparse = true),
	SBX_STRUCT_LIST(sbx_record, shelved, sbx_stint, .sparse = true),
	SBX_STRUCT_LIST(sbx_record, stints, sbx_stint));
// clang-format on

static const struct sbx_stored stored = { &sbx_record_shape, .format = 1 };

int sbx_name_check(const char *name, struct sbx_error *err)
{
	size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-");

	if (length && !name[length] && length <= SBX_NAME_MAX_BYTES && *name != '-')
		return 0;
	sbx_fail(err, "usage", "'%.100s' cannot be the name of a sandbox", name);
	return sbx_hint(err,
	                "use up to %d lowercase letters, digits and dashes, with no dash first",
	                SBX_NAME_MAX_BYTES);
}

static int fail_missing(const char *name, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	if (sbx_sandbox_names(&names, err) < 0)
		return -1;

	const char *nearest = sbx_text_nearest((const char *const *)names.items, name);

	sbx_fail(err, "no_sandbox", "there is no sandbox called %s", name);
	return nearest && !sbx_equal(nearest, name) ? sbx_hint(err, "did you mean %s?", nearest)
	                                            : -1;
}

int sbx_record_load(const char *name, struct sbx_record *record, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_sandbox_path(name, SBX_RECORD_FILE);
	SBX_AUTO(sbx_buffer) text = { 0 };

	if (sbx_name_check(name, err) < 0)
		return -1;
	if (sbx_file_read(AT_FDCWD, path, SBX_JSON_MAX_BYTES, &text, err) < 0)
		return err->number == ENOENT ? fail_missing(name, err) : -1;
	if (sbx_stored_parse(&stored, path, &text, record, err) < 0)
		return -1;
	if (!record->stints.count || !sbx_equal(record->name, name) || !sbx_record_project(record))
		return sbx_fail(err, "bad_value", "%s is damaged: it is not the record of %s", path,
		                name);
	/* The first release had no other. */
	sbx_policy_request_fix(&record->recipe.request, "runtime", SBX_NATIVE_RUNTIME);
	return 0;
}

int sbx_record_lock(const char *name, enum sbx_lock_wait wait, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_sandbox_path(name, "");

	if (sbx_name_check(name, err) < 0)
		return -1;

	int lock = sbx_lock(AT_FDCWD, folder, wait, err);

	if (lock < 0 && sbx_equal(err->code, "busy"))
		return sbx_fail(err, "busy", "%s is running, or in use by another command", name);
	return lock < 0 && err->number == ENOENT ? fail_missing(name, err) : lock;
}

int sbx_record_save(const struct sbx_record *record, enum sbx_durability durability,
                    struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_sandbox_path(record->name, SBX_RECORD_FILE);

	return sbx_stored_save(&stored, path, record, durability, err);
}

bool sbx_record_has_pending(const struct sbx_record *record)
{
	SBX_EACH(stint, &record->stints)
		if (sbx_work_any(&stint->work) &&
		    (stint->fate == SBX_FATE_PENDING || stint->fate == SBX_FATE_UNDOING))
			return true;
	return false;
}

bool sbx_record_worked_in(const struct sbx_record *record, const char *folder)
{
	SBX_AUTO_FREE char *identity = sbx_file_identity(AT_FDCWD, folder);

	return identity && sbx_equal(identity, record->project_identity);
}

bool sbx_record_is_unsettled(const struct sbx_record *record)
{
	return record->live ||
	       (record->astray && sbx_record_worked_in(record, sbx_record_project(record)));
}

int sbx_record_check_astray(const struct sbx_record *record, struct sbx_error *err)
{
	if (!record->astray)
		return 0;
	sbx_fail(err, "astray", "%s was moved or deleted while %s ran, so that work is unchecked",
	         sbx_record_project(record), record->name);
	return sbx_hint(err,
	                "move the folder back and run 'sandbox review %s' before any git command; "
	                "'sandbox delete %s' gives up its commits and its undo",
	                record->name, record->name);
}

/* After a refresh, the copy no longer holds the work of such an apply. */
static bool has_undone_apply(const struct sbx_record *record)
{
	SBX_AUTO(sbx_copy) copy = { 0 };
	struct sbx_error ignored;

	if (!record->name || !sbx_record_has_copy(record))
		return false;

	SBX_AUTO_FD int lock = sbx_copy_open(record->name, &copy, &ignored);

	return lock >= 0 && copy.applies.count && copy.applies.items[copy.applies.count - 1].undone;
}

static bool has_undone_steps(const struct sbx_record *record)
{
	SBX_AUTO(sbx_steps) lines = { 0 };
	struct sbx_error ignored;

	return record->recipe.request.harness &&
	       sbx_timeline_read_lines(record, &lines, &ignored) == 0 &&
	       sbx_timeline_standing_undo(&lines);
}

void sbx_record_losses(const struct sbx_record *record, struct sbx_strings *losses)
{
	bool stranded = record->astray, undone = record->shelved.count || has_undone_apply(record);

	sbx_copy_losses(record, losses);
	if (sbx_record_has_pending(record))
		sbx_strings_add(losses, "the only way back from changes that nobody accepted");
	if (record->asides.count)
		sbx_strings_add(losses, "changes that were set aside, or undone path by path");
	sbx_home_name_worktrees(&record->worktrees, losses);
	SBX_EACH(stint, &record->stints) {
		stranded |= stint->carried.stranded;
		undone |= stint->fate == SBX_FATE_UNDONE;
	}
	if (undone || has_undone_steps(record))
		sbx_strings_add(losses, "changes that were undone, which only redo brings back");
	if (!stranded)
		return;

	SBX_AUTO_FREE char *git = sbx_git_folder(record->name);

	sbx_strings_addf(losses, "git work that never reached the project, in %s", git);
}

char *sbx_record_workspace(const struct sbx_record *record)
{
	return sbx_record_has_copy(record) ? sbx_sandbox_path(record->name, SBX_COPY_TREE)
	                                   : sbx_format("%s", sbx_record_project(record));
}

char *sbx_record_store(const struct sbx_record *record)
{
	return sbx_project_path(sbx_record_project(record), SBX_STORE_FOLDER);
}

void sbx_record_distrust(const struct sbx_record *record)
{
	sbx_program_distrust(sbx_record_project(record));
	SBX_EACH(folder, &record->writable)
		sbx_program_distrust(*folder);
}

static int remove_part(const struct sbx_record *record, const char *part, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_sandbox_path(record->name, part);

	return sbx_tree_remove(AT_FDCWD, path, err);
}

static int leave_target(const struct sbx_record *record, struct sbx_error *err)
{
	return sbx_record_target(record) ? sbx_remote_call(&sbx_remote_remove, record->name, err)
	                                 : 0;
}

int sbx_record_strip(struct sbx_record *record, struct sbx_error *err)
{
	if (leave_target(record, err) < 0)
		return -1;
	record->removed = true;
	sbx_replace(&record->setup_command, NULL);
	sbx_strings_release(&record->worktrees);
	if (sbx_record_save(record, SBX_DURABLE, err) < 0 ||
	    remove_part(record, SBX_HOME_FOLDER, err) < 0)
		return -1;
	sbx_feed_add_life(record->name, "deleted", "its undo point is kept");
	return remove_part(record, SBX_LAYERS_FOLDER, err);
}

int sbx_record_delete(const struct sbx_record *record, struct sbx_error *err)
{
	SBX_AUTO_FREE char *store = sbx_record_store(record);

	if (record->astray)
		sbx_live_release(record->name);
	/* The record goes first, so that nothing ever names a snapshot that is gone. */
	if ((record->stints.count && leave_target(record, err) < 0) ||
	    remove_part(record, SBX_RECORD_FILE, err) < 0 ||
	    sbx_snapshot_release_holder(store, record->name, err) < 0)
		return -1;
	sbx_feed_add_life(record->name, "deleted", NULL);
	return remove_part(record, "", err);
}
