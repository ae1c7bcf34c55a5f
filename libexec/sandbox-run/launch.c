#include "launch.h"

#include "cli/ask.h"
#include "cli/output.h"
#include "control/control.h"
#include "policy/flags.h"

int launch_begin(struct launch *launch, const char *project, struct sbx_error *err)
{
	SBX_AUTO(sbx_fds) theirs = { 0 };
	int ends[2];

	sbx_program_distrust(project);
	sbx_replace(&launch->order.search_path, sbx_strdup(sbx_program_user_path()));
	if (sbx_socket_pair(ends) < 0)
		return sbx_fail_errno(err, "make a socket");
	launch->connection = ends[0];
	theirs.items[theirs.count++] = ends[1];
	if (sbx_stage_start(&launch->supervisor, &sbx_supervise_run, &theirs, err) < 0)
		return -1;
	return sbx_stage_start(&launch->resolver, &sbx_policy_resolve, NULL, err);
}

static int confirm_limits(const struct sbx_resolution *resolution, bool assume_yes,
                          struct sbx_error *err)
{
	SBX_EACH(notice, &resolution->notices)
		sbx_warn("%s", *notice);
	SBX_EACH(lowered, &resolution->lowered)
		sbx_warn("%s", *lowered);
	if (!resolution->lowered.count || assume_yes)
		return 0;
	if (!sbx_can_ask()) {
		sbx_fail(err, "limited", "a flag was lowered, and nobody is there to confirm that");
		return sbx_hint(err, "drop the flag, or pass --yes to run within the limit");
	}
	return sbx_confirm(err, "Run within these limits?");
}

/* Returns 1 if the user has logged in, 0 if not, or -1. */
static int offer_login(const struct launch *launch, const struct sbx_policy *policy,
                       struct sbx_error *err)
{
	const struct sbx_harness *harness = &launch->harness;

	if (!launch->may_offer_login || launch->order.target || !harness->login.args.count ||
	    launch->model.variable || !sbx_equal(policy->llm, SBX_LLM_AUTO) ||
	    !sbx_equal(launch->model.api_url, harness->api_url))
		return 0;

	int answer = sbx_ask(
		"yn", "%s has no credential. Log in to your %s, once for all sandboxes? [Y/n]",
		harness->title, harness->login.title);

	if (answer < 0)
		return sbx_fail(err, "interrupted", "interrupted before the sandbox started");
	if (answer == 'n')
		return 0;
	return log_in(harness->name, &(struct sbx_strings){ 0 }, err) < 0 ? -1 : 1;
}

/* The policy chooses the model's credential and then binds it. A good guess saves a second round.
 */
static int resolve(struct launch *launch, struct sbx_resolution *resolution, struct sbx_error *err)
{
	const struct sbx_policy_request *request = &launch->order.recipe.request;

	bring_forget(launch);
	if (model_guess(launch, err) < 0)
		return -1;
	sbx_stage_send(&launch->resolver, request);
	if (bring_begin(launch, err) < 0 ||
	    sbx_stage_receive_for(&launch->resolver, -1, resolution, err) < 0 ||
	    programs_find(launch, &resolution->policy, err) < 0)
		return -1;

	int changed = model_settle(launch, &resolution->policy, err);
	int logged_in = changed < 0 ? -1 : offer_login(launch, &resolution->policy, err);

	if (logged_in)
		changed = logged_in < 0 ? -1 : model_settle(launch, &resolution->policy, err);
	if (changed <= 0)
		return changed;
	sbx_resolution_release(resolution);
	return sbx_stage_call(&sbx_policy_resolve, request, resolution, err);
}

int launch_commit(struct launch *launch, bool assume_yes, struct sbx_error *err)
{
	SBX_AUTO(sbx_resolution) resolution = { 0 };
	struct sbx_policy *policy = &launch->order.policy;

	if (resolve(launch, &resolution, err) < 0 ||
	    confirm_limits(&resolution, assume_yes, err) < 0)
		return -1;
	*policy = resolution.policy;
	resolution.policy = (struct sbx_policy){ 0 };
	if (bring_gather(launch, err) < 0 || credentials_gather(launch, err) < 0 ||
	    (launch->order.target && target_check(launch, policy, err) < 0))
		return -1;
	if (launch->replaces && sbx_control_stop(launch->order.name, err) < 0)
		return -1;
	sbx_stage_send(&launch->supervisor, &launch->order);
	sbx_stage_release(&launch->resolver);
	return 0;
}

int launch_on_copy(struct launch *launch, struct sbx_error *err)
{
	struct sbx_policy_request *request = &launch->order.recipe.request;

	sbx_close(&launch->connection);
	if (sbx_policy_request_add_flags(request, &(struct sbx_policy_flags){ .copy = true }, err) <
	            0 ||
	    launch_begin(launch, request->project, err) < 0)
		return -1;
	launch->order.policy.workspace.mode = SBX_WORKSPACE_COPY;
	sbx_stage_release(&launch->resolver);
	sbx_stage_send(&launch->supervisor, &launch->order);
	return 0;
}

static int restart(struct launch *launch, const char *harness, struct sbx_error *err)
{
	struct sbx_recipe *recipe = &launch->order.recipe;
	SBX_AUTO(sbx_record) record = { 0 };

	if (sbx_record_load(launch->order.name, &record, err) < 0 ||
	    launch_begin(launch, sbx_record_project(&record), err) < 0)
		return -1;
	sbx_recipe_release(recipe);
	sbx_shape_copy(&sbx_recipe_shape, &record.recipe, recipe);
	if (harness && !sbx_equal(harness, recipe->request.harness)) {
		sbx_replace(&recipe->request.harness, sbx_strdup(harness));
		sbx_strings_release(&recipe->arguments);
	}
	/* Its flags were confirmed when it was made. */
	return launch_commit(launch, true, err);
}

int launch_resume(struct launch *launch, const char *name, const char *harness,
                  struct sbx_error *err)
{
	sbx_replace(&launch->order.name, sbx_strdup(name));
	if (launch->refresh && refresh_copy(name, err) < 0)
		return -1;
	if (launch->replaces)
		return restart(launch, harness, err) < 0 ? -1 : 1;
	launch->connection = sbx_control_connect(name, err);
	if (launch->connection >= 0)
		return 0;
	return !sbx_equal(err->code, "not_running") || restart(launch, harness, err) < 0 ? -1 : 1;
}

void launch_let_go(struct launch *launch)
{
	if (launch->supervisor.child.pid > 0)
		sbx_close(&launch->supervisor.child.out);
	launch->supervisor.child.pid = 0;
}

void launch_release(struct launch *launch)
{
	sbx_close(&launch->connection);
	sbx_stage_release(&launch->resolver);
	sbx_stage_release(&launch->bringer);
	sbx_brought_release(&launch->brought);
	sbx_child_wait(&launch->supervisor.child);
	sbx_model_release(&launch->model);
	sbx_harness_release(&launch->harness);
	free(launch->new_login);
	sbx_launch_release(&launch->order);
}
