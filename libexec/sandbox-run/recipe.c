#include "recipe.h"

#include "base/digest.h"
#include "base/path.h"
#include "base/random.h"
#include "record/saved.h"
#include "yaml/owner.h"

#include <ctype.h>

#define STEM_MAX_BYTES 32
#define RANDOM_DIGITS 4

// clang-format off
const struct sbx_option recipe_options[] = {
	{ "name", 0, "NAME", "what to call the sandbox", SBX_INTO(recipe_flags, name) },
	{ "repo", 0, "DIR", "the project, if it is not this folder", SBX_INTO(recipe_flags, repo) },
	{ "label", 0, "KEY=VALUE", "a label to find it by", SBX_INTO(recipe_flags, labels) },
	{ "model", 0, "MODEL", "the agent's model", SBX_INTO(recipe_flags, model) },
	{ "agent-provider", 0, "NAME", "the agent's own model provider", SBX_INTO(recipe_flags, provider) },
	{ "agent-profile", 0, "NAME", "the agent's own profile", SBX_INTO(recipe_flags, agent) },
	{ "config-dir", 0, "DIR", "apply this folder's config.yaml too", SBX_INTO(recipe_flags, config_dir) },
	{ "restore-config", 0, "latest|ID", "start from the settings saved for --name",
	  SBX_INTO(recipe_flags, restore_config) },
	SBX_OPTION_GROUP(recipe_flags, policy, sbx_policy_options),
	{ 0 },
};
// clang-format on

/* As much of `text` as a sandbox's name can spell. */
static char *stem_of(const char *text)
{
	char stem[STEM_MAX_BYTES + 1] = "";
	size_t length = 0;

	for (const char *c = text; *c && length < STEM_MAX_BYTES; c++) {
		if (isalnum((unsigned char)*c))
			stem[length++] = (char)tolower((unsigned char)*c);
		else if (length && stem[length - 1] != '-')
			stem[length++] = '-';
	}
	if (length && stem[length - 1] == '-')
		stem[--length] = '\0';
	return sbx_format("%s", length ? stem : "sandbox");
}

char *recipe_invent_name(const char *project)
{
	SBX_AUTO_FREE char *stem = stem_of(sbx_path_name(project));

	for (;;) {
		SBX_AUTO_FREE char *suffix = sbx_random_hex(RANDOM_DIGITS);
		SBX_AUTO_FREE char *name = sbx_format("%s-%s", stem, suffix);
		SBX_AUTO_FREE char *folder = sbx_sandbox_path(name, "");

		if (access(folder, F_OK) < 0)
			return SBX_TAKE(name);
	}
}

char *recipe_scoped_name(const struct sbx_recipe *recipe, enum scope scope)
{
	const struct sbx_policy_request *request = &recipe->request;
	const char *owner = scope == SCOPE_SHARED ? "shared"
	                    : request->harness    ? request->harness
	                                          : "command";
	SBX_AUTO_FREE char *digest = sbx_digest_hex(request->project, strlen(request->project));
	SBX_AUTO_FREE char *stem = stem_of(sbx_path_name(request->project));
	SBX_AUTO_FREE char *whose = stem_of(owner);

	return sbx_format("%s-%.20s-%.6s", stem, whose, digest);
}

static int add_choice(struct session *session, const char *flag, const char *value,
                      const char *option, struct sbx_error *err)
{
	if (!value)
		return 0;
	if (!option)
		return sbx_fail(err, "usage", "%s has no use for %s",
		                session->harness.title ? session->harness.title : "a plain command",
		                flag);
	sbx_strings_add(&session->arguments, option);
	sbx_strings_add(&session->arguments, value);
	return 0;
}

static int read_agent(struct session *session, const struct recipe_flags *flags,
                      const struct sbx_arguments *arguments, struct sbx_error *err)
{
	struct sbx_recipe *recipe = &session->launch.order.recipe;
	struct sbx_harness *harness = &session->harness;
	const char *saved = arguments->passed.count ? NULL : recipe->request.harness;
	const char *name = arguments->words.count ? arguments->words.items[0] : saved;
	SBX_AUTO(sbx_strings) given = { 0 };
	struct sbx_strings merged = { 0 };

	if ((name && sbx_harness_load(name, harness, err) < 0) ||
	    add_choice(session, "--model", flags->model, harness->args.model, err) < 0 ||
	    add_choice(session, "--agent-provider", flags->provider, harness->args.provider, err) <
	            0 ||
	    add_choice(session, "--agent-profile", flags->agent, harness->args.agent, err) < 0)
		return -1;
	sbx_strings_add_all(harness->name ? &session->arguments : &session->command,
	                    &arguments->passed);
	if (!sbx_equal(recipe->request.harness, harness->name))
		sbx_strings_release(&recipe->arguments);
	sbx_replace(&recipe->request.harness, sbx_strdup(harness->name));
	if (session->command.count)
		sbx_replace(&recipe->request.program, sbx_strdup(session->command.items[0]));
	agent_lasting_options(harness, &session->arguments, &given);
	agent_merge_options(harness, &recipe->arguments, &given, &merged);
	sbx_strings_release(&recipe->arguments);
	recipe->arguments = merged;
	return 0;
}

/* What the other flags then add to. */
static int read_base(struct sbx_recipe *recipe, const struct recipe_flags *flags,
                     struct sbx_error *err)
{
	struct sbx_policy_flags config = { 0 };

	if (flags->restore_config && (!flags->name || flags->config_dir))
		return sbx_fail(err, "usage", "--restore-config %s",
		                flags->name ? "contradicts --config-dir" : "needs --name");
	if (flags->restore_config &&
	    sbx_saved_load(flags->name, flags->restore_config, recipe, err) < 0)
		return -1;
	/* Each start looks for the key anew. */
	sbx_replace(&recipe->request.model_key, NULL);
	sbx_policy_request_unfix(&recipe->request);
	if (!flags->config_dir)
		return 0;
	*SBX_PUSH(&config.overlays) = sbx_path_join(flags->config_dir, SBX_CONFIG_FILE);

	int result = sbx_policy_request_add_flags(&recipe->request, &config, err);

	sbx_strings_release(&config.overlays);
	return result;
}

int recipe_read(struct session *session, const struct recipe_flags *flags,
                const struct sbx_arguments *arguments, struct sbx_error *err)
{
	struct sbx_launch *order = &session->launch.order;
	const char *folder = flags->repo ? flags->repo : ".";

	if ((flags->name && sbx_name_check(flags->name, err) < 0) ||
	    read_base(&order->recipe, flags, err) < 0)
		return -1;
	order->name = sbx_strdup(flags->name);
	sbx_replace(&order->recipe.request.project, realpath(folder, NULL));
	if (!order->recipe.request.project)
		return sbx_fail_errno(err, "find the folder %s", folder);
	SBX_EACH(label, &flags->labels)
		if (**label == '=' || !strchr(*label, '='))
			return sbx_fail(err, "usage", "--label takes KEY=VALUE, not '%s'", *label);
	sbx_strings_add_all(&order->recipe.labels, &flags->labels);
	if (sbx_policy_request_add_flags(&order->recipe.request, &flags->policy, err) < 0)
		return -1;
	return read_agent(session, flags, arguments, err);
}

int recipe_create(struct session *session, struct sbx_error *err)
{
	struct sbx_launch *order = &session->launch.order;

	if (launch_begin(&session->launch, order->recipe.request.project, err) < 0)
		return -1;
	order->create = true;
	sbx_shape_copy(&sbx_harness_shape, &session->harness, &session->launch.harness);
	if (!order->name)
		order->name = recipe_invent_name(order->recipe.request.project);
	return launch_commit(&session->launch, session->assume_yes, err);
}
