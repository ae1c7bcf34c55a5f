/* sandbox setup */
#include "checks.h"
#include "commands.h"
#include "here.h"
#include "wrappers.h"

#include "base/file.h"
#include "base/places.h"
#include "cli/ask.h"
#include "cli/output.h"
#include "policy/config.h"
#include "yaml/owner.h"

struct setup_flags {
	struct sbx_strings harnesses;
	bool wrappers, no_wrappers, non_interactive, yes;
};

/* Returns 1 for yes, 0 for no, or -1. `unasked` is the answer when nobody gives one. */
static int offer(const struct setup_flags *flags, const char *question, bool unasked,
                 struct sbx_error *err)
{
	if (flags->yes || flags->non_interactive || !sbx_can_ask())
		return flags->yes || unasked;

	int answer = sbx_ask("yn", "%s [Y/n]", question);

	return answer < 0 ? sbx_fail(err, "interrupted", "setup was interrupted") : answer == 'y';
}

/* Those that the flags name, each of which must be installed, or else all that are. */
static int choose_harnesses(const struct setup_flags *flags, struct sbx_strings *chosen,
                            struct sbx_error *err)
{
	const struct sbx_strings *named = &flags->harnesses;
	SBX_AUTO(sbx_strings) all = { 0 };

	if (!named->count && sbx_harness_list(&all, err) < 0)
		return -1;
	SBX_EACH(name, named->count ? named : &all) {
		SBX_AUTO(sbx_harness) harness = { 0 };

		if (sbx_harness_load(*name, &harness, err) == 0 &&
		    sbx_harness_check_installed(&harness, sbx_program_user_path(), err) == 0)
			sbx_strings_add(chosen, harness.name);
		else if (named->count)
			return -1;
	}
	sbx_strings_sort_unique(chosen);
	return 0;
}

static int offer_config(const struct setup_flags *flags, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_place(SBX_PLACE_CONFIG, "");
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_CONFIG, SBX_CONFIG_FILE);
	SBX_AUTO_FREE char *starter = sbx_place(SBX_PLACE_PACKS, "starter.yaml");
	SBX_AUTO_FREE char *shown = sbx_place_shorten(path);
	SBX_AUTO_FREE char *question =
		sbx_format("Write a %s of examples, all commented out?", shown);
	SBX_AUTO(sbx_buffer) text = { 0 };
	struct stat status;
	int wanted = lstat(path, &status) == 0 ? 0 : offer(flags, question, true, err);

	if (wanted <= 0)
		return wanted;
	if (sbx_file_read(AT_FDCWD, starter, SBX_MIB, &text, err) < 0 ||
	    sbx_folder_make(folder, err) < 0 ||
	    sbx_file_replace(AT_FDCWD, path, text.data, text.length, 0600, SBX_DURABLE, err) < 0)
		return -1;
	sbx_line(stderr, SBX_PLAIN, "Wrote %s.", shown);
	return 0;
}

/*
 * Only a person's yes counts for a public registry, whose token opens a whole account, and for a
 * host that the project names, which a stranger or an agent may have written.
 */
static int offer_registry(const struct setup_flags *flags, const struct sbx_registry *registry,
                          struct sbx_error *err)
{
	SBX_AUTO_FREE char *tools = sbx_strings_join(&registry->tools, ", ");
	SBX_AUTO_FREE char *question =
		sbx_format("Let sandboxes install from %s (%s%s)%s?", registry->host, tools,
	                   registry->is_projects ? "; this project names it" : "",
	                   registry->has_token ? " with your login, which they never see" : "");
	bool may_ask = !flags->yes && !flags->non_interactive && sbx_can_ask();

	if (!registry->is_public && !registry->is_projects)
		return offer(flags, question, false, err);

	int answer = may_ask ? sbx_ask("ny", "%s [y/N]", question) : 'n';

	return answer < 0 ? sbx_fail(err, "interrupted", "setup was interrupted") : answer == 'y';
}

static int offer_registries(const struct setup_flags *flags, struct sbx_error *err)
{
	SBX_AUTO(sbx_bring_request) request = { 0 };
	SBX_AUTO(sbx_registries) registries = { 0 };
	SBX_AUTO(sbx_strings) confirmed = { 0 };

	if (here_bring_request(NULL, NULL, &request, err) < 0 ||
	    sbx_stage_call(&sbx_bring_registries, &request, &registries, err) < 0)
		return -1;
	SBX_EACH(registry, &registries.found) {
		if (sbx_strings_has(&request.policy.egress.registries, registry->host) ||
		    (registry->is_public && !registry->has_token))
			continue;

		int wanted = offer_registry(flags, registry, err);

		if (wanted < 0)
			return -1;
		if (wanted)
			sbx_strings_add(&confirmed, registry->host);
		else
			sbx_line(stderr, SBX_PLAIN,
			         "The registry %s is not in egress.registries, so it stays behind.",
			         registry->host);
	}
	print_left_behind(stderr, &registries.list);
	return confirmed.count ? sbx_config_edit(SBX_SETTING(egress.registries), SBX_CONFIG_ADD,
	                                         &confirmed, err)
	                       : 0;
}

static int offer_wrappers(const struct setup_flags *flags, const struct sbx_strings *harnesses,
                          struct sbx_error *err)
{
	SBX_AUTO(rc) rc = { 0 };

	if (flags->no_wrappers)
		return 0;
	/* A shell that we cannot serve is no fault, unless wrappers were asked for. */
	if (rc_choose(&(struct rc_flags){ 0 }, &rc, err) < 0)
		return flags->wrappers ? -1 : 0;

	SBX_AUTO_FREE char *shown = sbx_place_shorten(rc.path);

	SBX_EACH(name, harnesses) {
		SBX_AUTO_FREE char *question =
			sbx_format("Add a wrapper to %s, so that %s always starts in a sandbox?",
		                   shown, *name);
		int wanted = flags->wrappers ? 1 : offer(flags, question, false, err);

		if (wanted < 0 || (wanted && wrapper_add(&rc, *name, err) < 0))
			return -1;
	}
	return 0;
}

static int refuse(const struct checkup *checkup, struct sbx_error *err)
{
	const char *code = "failed";

	SBX_EACH(check, &checkup->checks)
		if (check->status == OUTCOME_FAIL && sbx_equal(check->code, "unsupported"))
			code = check->code;
	sbx_fail(err, code, "a check failed, so nothing was set up");
	return sbx_hint(err, "mend it as shown above, and run 'sandbox setup' again");
}

static int run(const void *parsed, SBX_UNUSED const struct sbx_arguments *arguments,
               struct sbx_error *err)
{
	const struct setup_flags *flags = parsed;
	SBX_AUTO(sbx_strings) harnesses = { 0 };
	SBX_AUTO(checkup) checkup = { 0 };

	if (flags->wrappers && flags->no_wrappers)
		return sbx_fail(err, "usage", "--wrappers contradicts --no-wrappers");
	if (choose_harnesses(flags, &harnesses, err) < 0)
		return -1;
	checkup_run(&checkup);
	checkup_print(&checkup);
	if (!checkup.ok)
		return refuse(&checkup, err);
	sbx_end_line(stderr);
	if (offer_config(flags, err) < 0 || offer_registries(flags, err) < 0 ||
	    offer_wrappers(flags, &harnesses, err) < 0)
		return -1;
	if (!harnesses.count)
		sbx_warn("no agent is installed yet");
	sbx_line(stderr, SBX_BOLD, "Ready. In a project's folder, try: sandbox run %s",
	         harnesses.count ? harnesses.items[0] : "-- make test");
	return SBX_EXIT_OK;
}

// clang-format off
const struct sbx_command cmd_setup = {
	.name = "setup",
	.usage = "[OPTION...]",
	.summary = "Check this machine, and offer a configuration, registries and shell wrappers",
	.examples = (const char *const[]){
		"sandbox setup",
		"sandbox setup --non-interactive --harness claude --wrappers",
		NULL,
	},
	.options = (const struct sbx_option[]){
		{ "harness", 0, "NAME", "an agent to set up; by default, all that are installed",
		  SBX_INTO(setup_flags, harnesses) },
		{ "wrappers", .help = "add the shell wrappers", SBX_INTO(setup_flags, wrappers) },
		{ "no-wrappers", .help = "do not offer them", SBX_INTO(setup_flags, no_wrappers) },
		{ "non-interactive", .help = "ask nothing", SBX_INTO(setup_flags, non_interactive) },
		{ "yes", 'y', .help = "accept every offer", SBX_INTO(setup_flags, yes) },
		{ 0 },
	},
	.flags_size = sizeof(struct setup_flags),
	.run = run,
};
// clang-format on
