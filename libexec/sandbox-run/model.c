/* Which credential the agent gets for its model. The policy has a say, and then must bind it. */
#include "launch.h"

#include "cli/output.h"

static bool has_llm_flag(const struct sbx_policy_request *request)
{
	SBX_EACH(flag, &request->flags)
		if (sbx_equal(flag->key, "llm"))
			return true;
	return false;
}

const char *binding_flag(const struct sbx_policy_request *request, const char *variable)
{
	SBX_EACH(flag, &request->flags) {
		const char *rest = sbx_after(flag->value, variable);

		if (sbx_equal(flag->key, "credentials") && rest && *rest == '=')
			return flag->flag;
	}
	return NULL;
}

/* A plain command has a model only if --llm names one. */
static int load_harness(struct launch *launch, struct sbx_error *err)
{
	const struct sbx_policy_request *request = &launch->order.recipe.request;
	struct sbx_harness *harness = &launch->harness;
	SBX_AUTO(sbx_keyring) keyring = { 0 };

	if (request->harness && sbx_equal(harness->name, request->harness))
		return 0;
	sbx_harness_release(harness);
	if (request->harness)
		return sbx_harness_load(request->harness, harness, err);
	if (has_llm_flag(request) && sbx_keyring_load(&keyring, err) < 0)
		return -1;
	harness->keys = keyring.models;
	keyring.models = (struct sbx_keys){ 0 };
	return 0;
}

/* Returns true if that changes the request. */
static bool request_binding(struct launch *launch)
{
	struct sbx_policy_request *request = &launch->order.recipe.request;
	const struct sbx_model *model = &launch->model;
	/* A key that the user binds to a host goes to that host alone. */
	bool ours_to_bind = model->variable && !binding_flag(request, model->variable);
	const char *key = ours_to_bind ? model->variable : NULL;
	const char *host = ours_to_bind ? model->host : NULL;
	bool changes = !sbx_equal(key, request->model_key) || !sbx_equal(host, request->model_host);

	sbx_replace(&request->model_key, sbx_strdup(key));
	sbx_replace(&request->model_host, sbx_strdup(host));
	sbx_replace(&request->second_host, sbx_strdup(ours_to_bind ? model->second_host : NULL));
	return changes;
}

int model_guess(struct launch *launch, struct sbx_error *err)
{
	struct sbx_model_wish wish = { .new_login = launch->new_login };
	struct sbx_error reported_later;

	if (load_harness(launch, err) < 0)
		return -1;
	if (!launch->harness.name ||
	    sbx_model_choose(&launch->harness, &wish, &launch->model, &reported_later) < 0)
		sbx_model_release(&launch->model);
	request_binding(launch);
	return 0;
}

/* One setting serves all harnesses, so it gives way where it makes no sense, unless it is locked.
 */
static int check_provider(const struct launch *launch, const struct sbx_policy *policy,
                          const char **llm, struct sbx_error *err)
{
	const struct sbx_harness *harness = &launch->harness;
	const char *title = harness->title ?: "a plain command";
	bool is_locked = sbx_strings_has(&policy->admin.locked, "llm");
	SBX_AUTO(sbx_strings) names = { 0 };

	if (launch->new_login && is_locked && !sbx_equal(*llm, SBX_LLM_AUTO) &&
	    !sbx_equal(*llm, harness->login.llm))
		return sbx_fail(err, "admin_limit", "admin.locked holds llm to %s", *llm);
	sbx_model_providers(harness, &names);
	if (launch->new_login || sbx_strings_has(&names, *llm))
		return 0;

	SBX_AUTO_FREE char *known = sbx_strings_join(&names, ", ");

	if (is_locked)
		return sbx_fail(err, "admin_limit",
		                "admin.locked holds llm to %s, which %s cannot use", *llm, title);
	if (has_llm_flag(&launch->order.recipe.request))
		return sbx_fail(err, "usage", "--llm %s: the choices for %s are %s", *llm, title,
		                known);
	sbx_warn("llm is %s, which %s cannot use: going by auto (it has %s)", *llm, title, known);
	*llm = SBX_LLM_AUTO;
	return 0;
}

int model_settle(struct launch *launch, const struct sbx_policy *policy, struct sbx_error *err)
{
	const struct sbx_harness *harness = &launch->harness;
	const char *ours = launch->order.recipe.request.model_key;
	SBX_AUTO(sbx_model_wish) wish = { policy->llm, policy->bedrock_region,
		                          .new_login = launch->new_login };

	if (!harness->keys.count && !harness->login.args.count)
		return 0;
	if (!harness->name && sbx_equal(wish.llm, SBX_LLM_AUTO))
		return 0;
	SBX_EACH(entry, &policy->credential_sources)
		*SBX_PUSH(&wish.supplied) = sbx_strndup(*entry, strcspn(*entry, "="));
	SBX_EACH(binding, &policy->credentials)
		if (!sbx_equal(binding->name, ours))
			sbx_strings_add(&wish.bound, binding->name);
	sbx_model_release(&launch->model);
	if (check_provider(launch, policy, &wish.llm, err) < 0 ||
	    sbx_model_choose(harness, &wish, &launch->model, err) < 0)
		return -1;
	return request_binding(launch);
}
