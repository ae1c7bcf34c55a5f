/* Which target a sandbox goes to. */
#include "visit.h"

static int probe(const struct sbx_remote_choice *choice, const char *target,
                 struct reading *reading, struct sbx_error *err)
{
	SBX_AUTO_FREE char *digest = admin_digest();
	const struct errand errand = { ERRAND_PROBE, .program = choice->program,
		                       .install = choice->install, .admin_digest = digest };
	SBX_AUTO(link) link = NO_LINK;

	if (link_dial(&link, choice->runtime, target, isatty(STDERR_FILENO), err) < 0)
		return -1;
	link_put_json(&link, FRAME_NOTE, &errand_shape, &errand);
	return link_receive_note(&link, &reading_shape, reading, err);
}

/* For each core: a running sandbox counts as much as a process that is always busy. */
static double burden(const struct reading *reading)
{
	return ((double)reading->sandboxes + (double)reading->load_percent / 100) /
	       (double)SBX_MAX(reading->cores, 1);
}

int run_choose(const void *request, void *reply, struct sbx_error *err)
{
	const struct sbx_remote_choice *choice = request;
	struct sbx_remote_chosen *chosen = reply;
	double least = 0;

	sbx_fail(err, "usage", "there is no target to choose from");
	SBX_EACH(target, &choice->targets) {
		struct reading reading = { 0 };

		if (probe(choice, *target, &reading, err) < 0) {
			sbx_strings_add(&chosen->notices, err->message);
		} else if (!chosen->target || burden(&reading) < least) {
			sbx_replace(&chosen->target, sbx_strdup(*target));
			least = burden(&reading);
		}
	}
	if (chosen->target || choice->targets.count < 2)
		return chosen->target ? 0 : -1;

	SBX_AUTO_FREE char *reasons = sbx_strings_join(&chosen->notices, "; ");

	snprintf(err->message, sizeof(err->message), "no target can take it: %s", reasons);
	return -1;
}
