/* The hosts that a set-up needs. They go through the policy as the user's own, under every limit.
 */
#include "job.h"

#include "base/random.h"

#include <ctype.h>

#define ORIGIN "your set-up"
#define LABEL_MAX_BYTES 96

static void need(struct job *job, const char *key, const char *value)
{
	SBX_EACH(old, &job->brought->needs)
		if (sbx_equal(old->key, key) && sbx_equal(old->value, value))
			return;
	*SBX_PUSH(&job->brought->needs) =
		(struct sbx_flag_setting){ sbx_strdup(ORIGIN), sbx_strdup(key), sbx_strdup(value) };
}

static bool may_open(const struct sbx_decision *decision, enum consent consent)
{
	bool is_unlisted = sbx_equal(decision->code, "not_allowlisted") ||
	                   sbx_equal(decision->code, "port_not_allowed");

	return decision->liftable && (is_unlisted || consent == CONFIRMED) &&
	       !sbx_equal(decision->key, "egress.feeds");
}

bool admit_host(struct job *job, const char *what, const struct sbx_destination *destination,
                enum consent consent)
{
	struct sbx_decision decision = sbx_decide(rules_of(job), destination, NULL);
	SBX_AUTO_FREE char *host = sbx_destination_format(destination);
	bool is_limited = sbx_strings_has(&job->refused, host);

	if (!is_limited && !decision.allowed && may_open(&decision, consent)) {
		need(job, "egress.allow", host);
		return true;
	}
	if (!is_limited && decision.allowed)
		return true;

	SBX_AUTO_FREE char *reason = is_limited ? NULL : sbx_decision_reason(&decision);
	SBX_AUTO_FREE char *why =
		sbx_format("%s is refused: %s", host,
	                   reason ?: "your administrator limits hosts or credentials");
	SBX_AUTO_FREE char *fix = is_limited ? NULL : sbx_decision_remedy(&decision, destination);

	leave_behind(job, what, why, fix);
	return false;
}

bool fits_request(const char *value)
{
	for (const char *byte = value; *byte; byte++)
		if (!isprint((uint8_t)*byte))
			return false;
	return *value;
}

static bool is_taken(const struct job *job, const char *name)
{
	SBX_EACH(credential, &job->brought->credentials)
		if (sbx_equal(credential->name, name))
			return true;
	return sbx_policy_bound_hosts(job->policy, name);
}

static char *name_credential(const struct job *job, const char *label)
{
	SBX_AUTO_FREE char *stem = sbx_format("SANDBOX_%.*s", LABEL_MAX_BYTES, label);

	for (char *letter = stem; *letter; letter++)
		*letter = isalnum((uint8_t)*letter) ? (char)toupper(*letter) : '_';

	char *name = sbx_strdup(stem);

	for (int number = 2; is_taken(job, name); number++)
		sbx_replace(&name, sbx_format("%s_%d", stem, number));
	return name;
}

static const char *placeholder_for(struct job *job, const char *label, const char *value,
                                   const struct sbx_strings *hosts)
{
	SBX_EACH(old, &job->brought->credentials)
		if (sbx_equal(old->value, value) && old->hosts.count == 1 && hosts->count == 1 &&
		    sbx_equal(old->hosts.items[0], hosts->items[0]))
			return old->placeholder;

	SBX_AUTO_FREE char *digits = sbx_random_hex(32);
	struct sbx_credential credential = {
		.name = name_credential(job, label),
		.placeholder = sbx_format("sandbox-placeholder-%s", digits),
		.value = sbx_strdup(value),
	};

	SBX_EACH(host, hosts) {
		SBX_AUTO_FREE char *pair = sbx_format("%s=%s", credential.name, *host);

		need(job, "credentials", pair);
		sbx_strings_add(&credential.hosts, *host);
	}
	*SBX_PUSH(&job->brought->credentials) = credential;
	return credential.placeholder;
}

/* The scheme stays out of the secret, or a reply that echoes the token alone is not scrubbed. */
char *bind_secret(struct job *job, const char *label, const char *value,
                  const struct sbx_strings *hosts)
{
	static const char *const schemes[] = { "Bearer ", "Basic ", "Token " };
	int skipped = 0;

	for (size_t i = 0; i < SBX_COUNT(schemes); i++)
		if (strncasecmp(value, schemes[i], strlen(schemes[i])) == 0 &&
		    value[strlen(schemes[i])])
			skipped = (int)strlen(schemes[i]);
	return sbx_format("%.*s%s", skipped, value,
	                  placeholder_for(job, label, value + skipped, hosts));
}

char *bind_secret_to(struct job *job, const char *label, const char *value,
                     const struct sbx_destination *destination)
{
	SBX_AUTO(sbx_strings) hosts = { 0 };

	*SBX_PUSH(&hosts) = sbx_destination_format(destination);
	return bind_secret(job, label, value, &hosts);
}

static bool is_met(const struct sbx_policy *policy, const char *value, const char *host)
{
	if (host == value)
		return sbx_strings_has(&policy->egress.allow, host);
	SBX_EACH(binding, &policy->credentials)
		if (sbx_after(value, binding->name) == host - 1)
			return sbx_strings_has(&binding->hosts, host);
	return false;
}

int settle_needs(struct job *job, struct sbx_error *err)
{
	struct sbx_policy_request origin = job->request->origin;
	SBX_AUTO(sbx_resolution) resolution = { 0 };
	size_t refused_before = job->refused.count;

	origin.needs = job->brought->needs;
	if (!origin.needs.count)
		return 1;
	if (sbx_stage_call(&sbx_policy_resolve, &origin, &resolution, err) < 0)
		return -1;
	SBX_EACH(needed, &origin.needs) {
		const char *equals = strchr(needed->value, '=');
		const char *host = equals ? equals + 1 : needed->value;

		if (!is_met(&resolution.policy, needed->value, host))
			sbx_strings_add(&job->refused, host);
	}
	job->brought->policy = resolution.policy;
	resolution.policy = (struct sbx_policy){ 0 };
	return job->refused.count == refused_before;
}
