/* sandbox image build */
#include "commands.h"

#include "cli/output.h"
#include "image/provide.h"
#include "policy/flags.h"

struct build_flags {
	bool force, verbose, dry_run;
	struct sbx_policy_flags policy;
};

/* As a run of that harness, which may be NULL, would have it in this folder. */
static int resolve(const struct build_flags *flags, const char *harness,
                   struct sbx_resolution *resolution, struct sbx_error *err)
{
	SBX_AUTO(sbx_policy_request) request = { .project = realpath(".", NULL),
		                                 .harness = sbx_strdup(harness) };
	struct sbx_policy_flags policy = flags->policy;

	policy.runtime = "container";
	if (sbx_policy_request_add_flags(&request, &policy, err) < 0)
		return -1;
	sbx_program_distrust(request.project);
	return sbx_stage_call(&sbx_policy_resolve, &request, resolution, err);
}

static int foretell(const struct sbx_image_recipe *recipe, bool force, struct sbx_error *err)
{
	SBX_AUTO(sbx_image) image = { 0 };
	int found = force ? 0 : sbx_image_find(recipe, NULL, &image, err);

	if (found > 0)
		sbx_line(stdout, SBX_PLAIN, "Would keep %s.", image.tag);
	else if (found == 0)
		sbx_line(stdout, SBX_PLAIN, "Would build on %s with: %s", recipe->base,
		         recipe->install);
	return found < 0 ? -1 : 0;
}

static int build_for(const char *name, const struct build_flags *flags, struct sbx_error *err)
{
	SBX_AUTO(sbx_harness) harness = { 0 };
	SBX_AUTO(sbx_resolution) resolution = { 0 };
	SBX_AUTO(sbx_image_order) order = { .verbose = flags->verbose };
	SBX_AUTO(sbx_image) image = { 0 };

	if (sbx_harness_load(name, &harness, err) < 0 ||
	    resolve(flags, harness.name, &resolution, err) < 0 ||
	    sbx_image_recipe_for(&harness, &resolution.policy, &order.recipe, err) < 0)
		return -1;
	SBX_EACH(notice, &resolution.notices)
		sbx_warn("%s", *notice);
	if (resolution.lowered.count)
		return sbx_fail(err, "limited", "%s", resolution.lowered.items[0]);
	if (flags->dry_run)
		return foretell(&order.recipe, flags->force, err);

	int built = sbx_image_provide(&order, resolution.policy.runtime, flags->force, &image, err);

	if (built >= 0)
		sbx_line(stderr, SBX_PLAIN,
		         built ? "Built %s." : "%s is current; --force builds anew.", image.tag);
	return built < 0 ? -1 : 0;
}

static int choose_default(const struct build_flags *flags, struct sbx_strings *names,
                          struct sbx_error *err)
{
	SBX_AUTO(sbx_resolution) resolution = { 0 };
	SBX_AUTO(sbx_images) all = { 0 };

	if (resolve(flags, NULL, &resolution, err) < 0 ||
	    sbx_stage_call(&sbx_image_list, &(struct sbx_image_filter){ 0 }, &all, err) < 0)
		return -1;
	SBX_EACH(image, &all.images)
		sbx_strings_add(names, image->recipe.harness);
	sbx_strings_add_all(names, &resolution.policy.harness.allowed);
	sbx_strings_sort_unique(names);
	if (names->count)
		return 0;
	sbx_fail(err, "usage", "there is no image yet to build again");
	return sbx_hint(err, "name a harness, as in: sandbox image build claude");
}

static int run(const void *flags, const struct sbx_arguments *arguments, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	sbx_strings_add_all(&names, &arguments->words);
	if (!names.count && choose_default(flags, &names, err) < 0)
		return -1;
	SBX_EACH(name, &names)
		if (build_for(*name, flags, err) < 0)
			return -1;
	return SBX_EXIT_OK;
}

// clang-format off
const struct sbx_command image_build = {
	.name = "image build",
	.usage = "[HARNESS...] [OPTION...]",
	.summary = "Build an image with an agent in it, and check its hooks there",
	.examples = (const char *const[]){ "sandbox image build claude", "sandbox image build --force --verbose", NULL },
	.options = (const struct sbx_option[]){
		{ "force", .help = "build even if there is a current image", SBX_INTO(build_flags, force) },
		{ "verbose", .help = "show the build's log as it grows", SBX_INTO(build_flags, verbose) },
		{ "dry-run", .help = "only say what would be built", SBX_INTO(build_flags, dry_run) },
		{ "container-engine", 0, "PROGRAM", "what builds it: podman or docker",
		  SBX_INTO(build_flags, policy.container_engine) },
		{ "policy", 0, "FILE", "apply this file on top of your configuration",
		  SBX_INTO(build_flags, policy.overlays) },
		{ 0 },
	},
	.flags_size = sizeof(struct build_flags),
	.max_words = SBX_ANY_NUMBER,
	.run = run,
};
// clang-format on
