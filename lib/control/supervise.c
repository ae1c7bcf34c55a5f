#include "control/supervise.h"

#include "control/control.h"
#include "record/live.h"
#include "remote/remote.h"

static const char *const undo_points[] = { "auto", "new", "old", NULL };

// clang-format off
SBX_SHAPE(sbx_launch,
	SBX_TEXT(sbx_launch, name, .required = true),
	SBX_BOOL(sbx_launch, create),
	SBX_BOOL(sbx_launch, stay),
	SBX_BOOL(sbx_launch, disposable),
	SBX_BOOL(sbx_launch, accept_sensitive),
	SBX_ENUM(sbx_launch, undo_point, undo_points),
	SBX_STRUCT(sbx_launch, recipe, sbx_recipe, .required = true),
	SBX_STRUCT(sbx_launch, policy, sbx_policy, .required = true),
	SBX_STRUCT_LIST(sbx_launch, credentials, sbx_credential),
	SBX_STRUCT(sbx_launch, luggage, sbx_luggage),
	SBX_STRUCT(sbx_launch, grant, sbx_grant),
	SBX_STRUCT_LIST(sbx_launch, login_files, sbx_login_file),
	SBX_TEXT_LIST(sbx_launch, key_environment),
	SBX_TEXT(sbx_launch, model_key),
	SBX_TEXT(sbx_launch, llm),
	SBX_TEXT(sbx_launch, api_url),
	SBX_BYTES(sbx_launch, model_origin),
	SBX_TEXT(sbx_launch, target, .sparse = true),
	SBX_TEXT(sbx_launch, image, .sparse = true),
	SBX_BYTES(sbx_launch, search_path));

SBX_SHAPE(sbx_sandbox_name, SBX_TEXT(sbx_sandbox_name, name, .required = true));

const struct sbx_call sbx_supervise_run =
	{ "supervise", "run", &sbx_launch_shape, &sbx_sandbox_name_shape };
const struct sbx_call sbx_supervise_settle =
	{ "supervise", "settle", &sbx_sandbox_name_shape, &sbx_sandbox_name_shape };
// clang-format on

static int settle(const char *name, struct sbx_error *err)
{
	SBX_AUTO(sbx_sandbox_name) settled = { 0 };

	return sbx_stage_call(&sbx_supervise_settle, &(struct sbx_sandbox_name){ (char *)name },
	                      &settled, err);
}

/* True while its work is being gathered, which takes as long as the project is large. */
static bool is_stopping(const char *name)
{
	SBX_AUTO(sbx_record) record = { 0 };
	struct sbx_error why;
	SBX_AUTO_FD int connection = sbx_control_connect(name, &why);

	return connection < 0 && sbx_record_load(name, &record, &why) == 0 && record.live;
}

static int take_lock(const char *name, enum sbx_lock_wait wait, struct sbx_error *err)
{
	int lock;

	do
		lock = sbx_record_lock(name, wait, err);
	while (lock < 0 && wait == SBX_LOCK_BRIEFLY && sbx_equal(err->code, "busy") &&
	       is_stopping(name));
	return lock;
}

int sbx_sandbox_acquire(const char *name, enum sbx_lock_wait wait, struct sbx_record *record,
                        struct sbx_error *err)
{
	for (;;) {
		SBX_AUTO_FD int lock = take_lock(name, wait, err);

		sbx_record_release(record);
		if (lock < 0 || sbx_record_load(name, record, err) < 0)
			return -1;
		if (!sbx_record_is_unsettled(record))
			return sbx_take_fd(&lock);
		sbx_close(&lock);
		sbx_record_distrust(record);
		if ((sbx_record_target(record) ? sbx_remote_call(&sbx_remote_rejoin, name, err)
		                               : settle(name, err)) < 0)
			return -1;
	}
}

int sbx_sandbox_inspect(const char *name, struct sbx_record *record, struct sbx_error *err)
{
	if (sbx_record_load(name, record, err) < 0)
		return -1;
	if (!sbx_record_is_unsettled(record))
		return 0;

	SBX_AUTO_FD int lock = sbx_sandbox_acquire(name, SBX_LOCK_TRY, record, err);

	if (lock >= 0 || !sbx_equal(err->code, "busy"))
		return lock < 0 ? -1 : 0;
	sbx_record_release(record);
	return sbx_record_load(name, record, err);
}

int sbx_sandbox_claim_project(const struct sbx_record *record, struct sbx_error *err)
{
	SBX_AUTO_FREE char *other = NULL;

	while (sbx_live_claim(record->name, sbx_record_project(record), &other, err) < 0) {
		SBX_AUTO(sbx_record) theirs = { 0 };
		struct sbx_error why;

		if (!sbx_equal(err->code, "folder_in_use"))
			return -1;

		SBX_AUTO_FD int lock = sbx_sandbox_acquire(other, SBX_LOCK_TRY, &theirs, &why);

		if (lock < 0 && sbx_equal(why.code, "busy"))
			return sbx_hint(
				err,
				"join it with 'sandbox connect %s', or end it with 'sandbox stop %s'",
				other, other);
		if (lock < 0 && !sbx_equal(why.code, "no_sandbox")) {
			*err = why;
			return sbx_prefix(err, "%s was cut short in this folder", other);
		}
		/* Here, what the other one planted would pass for the user's. */
		if (sbx_record_worked_in(&theirs, sbx_record_project(record)) &&
		    sbx_record_check_astray(&theirs, err) < 0)
			return -1;
		sbx_live_release(other);
	}
	return 0;
}
