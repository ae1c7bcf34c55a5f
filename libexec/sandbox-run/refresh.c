/* --refresh: a stopped sandbox gives its copy up, and so its next start makes another. */
#include "launch.h"

#include "cli/ask.h"
#include "cli/output.h"
#include "record/copy.h"

/* No flag answers this question: --yes is too easily given for something else. */
static int confirm_loss(const struct sbx_record *record, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) losses = { 0 };

	sbx_copy_losses(record, &losses);
	SBX_EACH(loss, &losses)
		sbx_warn("%s holds %s", record->name, *loss);
	if (!losses.count)
		return 0;
	if (sbx_can_ask())
		return sbx_confirm(err, "Make a fresh copy, and lose that?");
	sbx_fail(err, "unpulled", "a fresh copy would lose that work");
	return sbx_hint(err, "get it out first, as 'man sandbox-pull' says, or delete the sandbox");
}

int refresh_copy(const char *name, struct sbx_error *err)
{
	SBX_AUTO(sbx_record) record = { 0 };
	SBX_AUTO_FD int lock = sbx_sandbox_acquire(name, SBX_LOCK_BRIEFLY, &record, err);

	if (lock < 0 && sbx_equal(err->code, "busy"))
		return sbx_hint(err, "'sandbox restart %s --refresh' stops it first", name);
	if (lock < 0)
		return -1;
	if (!sbx_record_has_copy(&record))
		return sbx_fail(err, "usage", "%s works on no copy, so there is none to refresh",
		                name);
	return confirm_loss(&record, err) < 0 ? -1 : sbx_copy_discard(name, err);
}
