#include "policy/policy.h"

#include "base/digest.h"
#include "policy/requests.h"
#include "policy/setting.h"

static void add_list(struct sbx_buffer *text, const struct sbx_strings *list)
{
	sbx_buffer_addf(text, "%zu:", list->count);
	SBX_EACH(entry, list)
		sbx_buffer_add(text, *entry, strlen(*entry) + 1);
}

static void add_resources(struct sbx_buffer *text, const struct sbx_policy *policy)
{
	const char *amounts[] = { policy->resources.cpu, policy->resources.memory,
		                  policy->resources.timeout };

	sbx_buffer_addf(text, "%lld %d ", (long long)policy->resources.processes,
	                policy->resources.gpu);
	for (size_t i = 0; i < SBX_COUNT(amounts); i++)
		sbx_buffer_addf(text, "%s ", amounts[i] ? amounts[i] : "");
}

/* It adds nothing for the defaults, so that the first release's digests still match. */
static void add_image(struct sbx_buffer *text, const struct sbx_policy *policy)
{
	if (policy->image.name)
		sbx_buffer_addf(text, "image %s ", policy->image.name);
	if (policy->image.base && !sbx_equal(policy->image.base, SBX_SETTING(image.base)->preset))
		sbx_buffer_addf(text, "base %s ", policy->image.base);
	if (policy->image.harness_versions.count)
		add_list(text, &policy->image.harness_versions);
}

/* Nor does this. */
static void add_errands(struct sbx_buffer *text, const struct sbx_policy *policy)
{
	SBX_EACH(pattern, &policy->host_commands)
		sbx_buffer_addf(text, "host %s\n", *pattern);
	sbx_buffer_addf(text, "%s%s", policy->open_links ? "" : "no links ",
	                policy->paste_images ? "images " : "");
}

char *sbx_policy_fingerprint(const struct sbx_policy *policy)
{
	SBX_AUTO(sbx_strings) ruled_hosts = { 0 };
	const struct sbx_strings *lists[] = {
		&policy->workspace.masks,
		&policy->workspace.unmask,
		&policy->workspace.review,
		&policy->filesystem.allow_read,
		&policy->filesystem.allow_write,
		&policy->filesystem.deny_read,
		&policy->filesystem.context,
		&policy->admin.deny_read,
		&policy->env.pass,
		&policy->env.set,
		&policy->credential_sources,
		&policy->egress.registries,
		&ruled_hosts,
	};
	SBX_AUTO(sbx_buffer) text = { 0 };

	sbx_request_rules_hosts(policy, &ruled_hosts);
	sbx_buffer_addf(&text, "%u %d %d ", policy->workspace.mode, policy->workspace.snapshot,
	                policy->harness.yolo);
	add_resources(&text, policy);
	sbx_buffer_addf(&text, "%d ", policy->ssh.agent);
	sbx_buffer_addf(&text, "%d %d %u ", policy->mcp.import, policy->mcp.host_ports,
	                policy->mcp.project_servers);
	for (size_t i = 0; i < SBX_COUNT(lists); i++)
		add_list(&text, lists[i]);
	sbx_buffer_addf(&text, "%s %s ", policy->llm ?: "", policy->bedrock_region ?: "");
	add_image(&text, policy);
	add_errands(&text, policy);
	SBX_EACH(binding, &policy->credentials) {
		sbx_buffer_addf(&text, "%s=", binding->name);
		add_list(&text, &binding->hosts);
	}
	SBX_EACH(name, &policy->workspace.unmask_keys)
		sbx_buffer_addf(&text, "unmask %s ", *name);
	return sbx_digest_hex(text.data, text.length);
}
