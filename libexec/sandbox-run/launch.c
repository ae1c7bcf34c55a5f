#include "launch.h"

#include "cli/ask.h"
#include "cli/output.h"
#include "control/control.h"

#include <ctype.h>

void launch_distrust(struct launch *launch, const char *project)
{
	if (launch->order.search_path)
		return;
	launch->order.search_path = sbx_strdup(getenv("PATH") ? getenv("PATH") : "");
	sbx_program_distrust(project);
}

int launch_begin(struct launch *launch, const char *project, struct sbx_error *err)
{
	SBX_AUTO(sbx_fds) theirs = { 0 };
	int ends[2];

	launch_distrust(launch, project);
	if (sbx_socket_pair(ends) < 0)
		return sbx_fail_errno(err, "make a socket");
	launch->connection = ends[0];
	theirs.items[theirs.count++] = ends[1];
	if (sbx_stage_start(&launch->supervisor, &sbx_supervise_run, &theirs, err) < 0)
		return -1;
	return sbx_stage_start(&launch->resolver, &sbx_policy_resolve, NULL, err);
}

static bool is_bound_by_flag(const struct sbx_policy_request *request, const char *variable)
{
	SBX_EACH(flag, &request->flags) {
		const char *rest = sbx_after(flag->value, variable);

		if (sbx_equal(flag->flag, "--credential") && rest && *rest == '=')
			return true;
	}
	return false;
}

static int find_agent(struct launch *launch, struct sbx_error *err)
{
	struct sbx_policy_request *request = &launch->order.recipe.request;
	SBX_AUTO(sbx_harness) harness = { 0 };
	struct sbx_model *model = &launch->model;

	if (sbx_harness_load(request->harness, &harness, err) < 0 ||
	    sbx_harness_check_installed(&harness, launch->order.search_path, err) < 0 ||
	    sbx_model_find(&harness, model, err) < 0)
		return -1;

	/* A key that the user binds to a host goes to that host alone. */
	bool ours_to_bind = model->variable && !is_bound_by_flag(request, model->variable);

	sbx_replace(&request->model_key, ours_to_bind ? sbx_strdup(model->variable) : NULL);
	sbx_replace(&request->model_host, ours_to_bind ? sbx_strdup(model->host) : NULL);
	launch->order.api_url = sbx_strdup(model->api_url);
	launch->order.model_origin = sbx_strdup(model->origin);
	return 0;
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

static int add_credential(struct launch *launch, const struct sbx_binding *binding,
                          struct sbx_error *err)
{
	bool is_model = sbx_equal(binding->name, launch->model.variable);
	SBX_AUTO_FREE char *value =
		sbx_credential_clean(is_model ? launch->model.key : getenv(binding->name));

	if (!value && is_bound_by_flag(&launch->order.recipe.request, binding->name)) {
		sbx_fail(err, "no_credential", "--credential needs $%s, which is not set",
		         binding->name);
		return sbx_hint(err, "export %s with the real value; the sandbox never sees it",
		                binding->name);
	}
	if (!value) {
		sbx_warn("$%s is not set, so the sandbox goes without that credential",
		         binding->name);
		return 0;
	}
	for (const char *byte = value; *byte; byte++)
		if (!isprint((unsigned char)*byte))
			return sbx_fail(
				err, "bad_value",
				"$%s holds a line break or another byte that no HTTP header can carry",
				binding->name);

	struct sbx_credential *credential = SBX_PUSH(&launch->order.credentials);

	credential->name = sbx_strdup(binding->name);
	credential->placeholder = sbx_strdup("");
	credential->value = SBX_TAKE(value);
	sbx_strings_add_all(&credential->hosts, &binding->hosts);
	return 0;
}

int launch_commit(struct launch *launch, bool assume_yes, struct sbx_error *err)
{
	SBX_AUTO(sbx_resolution) resolution = { 0 };
	struct sbx_policy *policy = &launch->order.policy;

	if (launch->order.recipe.request.harness && find_agent(launch, err) < 0)
		return -1;
	sbx_stage_send(&launch->resolver, &launch->order.recipe.request);
	if (sbx_stage_receive(&launch->resolver, &resolution, err) < 0 ||
	    confirm_limits(&resolution, assume_yes, err) < 0)
		return -1;
	*policy = resolution.policy;
	resolution.policy = (struct sbx_policy){ 0 };
	SBX_EACH(binding, &policy->credentials)
		if (add_credential(launch, binding, err) < 0)
			return -1;
	sbx_stage_send(&launch->supervisor, &launch->order);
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
	sbx_child_wait(&launch->supervisor.child);
	sbx_model_release(&launch->model);
	sbx_launch_release(&launch->order);
}
