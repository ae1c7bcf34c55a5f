/* sandbox recreate */
#include "commands.h"
#include "removal.h"
#include "today.h"

#include "base/clock.h"
#include "cli/ask.h"
#include "cli/output.h"
#include "harness/harness.h"
#include "record/copy.h"
#include "record/home.h"

struct recreate_flags {
	const char *harness;
	bool all, yes;
};

/* What a running sandbox has done is known only once it has stopped. */
static int confirm_losses(const struct sbx_record *record, const struct recreate_flags *flags,
                          struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) losses = { 0 };

	sbx_home_losses(record, &losses);
	SBX_EACH(loss, &losses)
		sbx_warn("the home of %s holds %s", record->name, *loss);
	return losses.count && !flags->yes ? sbx_confirm(err, "Empty it all the same?") : 0;
}

static int renew(struct sbx_record *record, const void *flags, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) unpulled = { 0 };

	if (confirm_losses(record, flags, err) < 0 || sbx_record_strip(record, err) < 0)
		return -1;
	record->removed = false;
	record->created_ms = sbx_clock_ms(CLOCK_REALTIME);
	if (sbx_record_save(record, SBX_DURABLE, err) < 0)
		return -1;
	sbx_copy_losses(record, &unpulled);
	SBX_EACH(work, &unpulled)
		sbx_warn("%s keeps its copy, which holds %s", record->name, *work);
	return 0;
}

static int recreate_one(const char *name, const void *flags, struct sbx_error *err)
{
	SBX_AUTO(sandbox) sandbox = { 0 };

	if (sandbox_load(name, &sandbox, err) < 0 || sandbox_check(&sandbox, err) < 0)
		return -1;
	if (check_would_start(&sandbox.record, err) < 0)
		return sbx_prefix(err, "%s stays as it is, since it would not start", name);
	if (alter_sandbox(name, renew, flags, err) < 0)
		return -1;
	sbx_line(stderr, SBX_PLAIN, "Recreated %s.", name);
	return 0;
}

static int choose_many(const char *harness_name, struct sbx_strings *names, struct sbx_error *err)
{
	SBX_AUTO(sbx_harness) harness = { 0 };
	SBX_AUTO(sandboxes) all = { 0 };

	if ((harness_name && sbx_harness_load(harness_name, &harness, err) < 0) ||
	    survey(&all, err) < 0)
		return -1;
	SBX_EACH(sandbox, &all)
		if ((sandbox->state == STATE_RUNNING || sandbox->state == STATE_STOPPED) &&
		    (!harness_name ||
		     sbx_equal(sandbox->record.recipe.request.harness, harness.name)))
			sbx_strings_add(names, sandbox->name);
	return 0;
}

static int choose(const struct recreate_flags *flags, const struct sbx_strings *words,
                  struct sbx_strings *names, struct sbx_error *err)
{
	if (flags->all + !!flags->harness + !!words->count > 1)
		return sbx_fail(err, "usage",
		                "give names, --harness or --all, but only one of them");
	if (flags->all || flags->harness)
		return choose_many(flags->harness, names, err);
	sbx_strings_add_all(names, words);
	return names->count || (*SBX_PUSH(names) = sbx_record_choose(words, err)) ? 0 : -1;
}

static int confirm(const struct sbx_strings *names, struct sbx_error *err)
{
	SBX_AUTO_FREE char *joined = sbx_strings_join(names, ", ");

	if (check_can_ask("recreate", err) < 0)
		return -1;
	sbx_line(stderr, SBX_PLAIN,
	         "This ends what runs inside, and empties the home: conversations and logins go.");
	return sbx_confirm(err, "Recreate %s?", joined);
}

static int run(const void *parsed, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	const struct recreate_flags *flags = parsed;
	SBX_AUTO(sbx_strings) names = { 0 };

	if (choose(flags, &arguments->words, &names, err) < 0)
		return -1;
	if (!names.count)
		sbx_line(stderr, SBX_PLAIN, "There is no sandbox to recreate.");
	else if (!flags->yes && confirm(&names, err) < 0)
		return -1;
	return for_each_name(&names, recreate_one, flags, err);
}

// clang-format off
const struct sbx_command cmd_recreate = {
	.name = "recreate",
	.usage = "[NAME...] [OPTION...]",
	.summary = "Give sandboxes a fresh home, set up by today's configuration",
	.examples = (const char *const[]){ "sandbox recreate --harness claude", NULL },
	.options = (const struct sbx_option[]){
		{ "harness", 0, "NAME", "every sandbox of this agent", SBX_INTO(recreate_flags, harness) },
		{ "all", .help = "every sandbox", SBX_INTO(recreate_flags, all) },
		{ "yes", 'y', .help = "ask nothing", SBX_INTO(recreate_flags, yes) },
		{ 0 },
	},
	.flags_size = sizeof(struct recreate_flags),
	.max_words = SBX_ANY_NUMBER,
	.run = run,
};
// clang-format on
