/* The host's variables, where the user's files name them. */
#include "job.h"

/* `inner` is what stands between the braces, and is cut at the default. */
static const char *value_of(const struct job *job, char *inner, bool *has_secret)
{
	char *otherwise = strstr(inner, ":-");

	if (otherwise)
		*otherwise = '\0';
	if (sbx_policy_bound_hosts(job->policy, inner))
		return NULL;

	const char *value = getenv(inner) ?: otherwise ? otherwise + strlen(":-") : NULL;

	*has_secret |= value && sbx_secret_in_value(inner, value);
	return value;
}

char *expand_variables(const struct job *job, const char *text, bool *has_secret)
{
	struct sbx_buffer out = { 0 };

	while (*text) {
		const char *start = sbx_after(text, "${") ?: sbx_after(text, "{env:");
		const char *end = start ? start + strcspn(start, "{}") : "";
		SBX_AUTO_FREE char *inner = *end == '}' ? sbx_strndup(start, end - start) : NULL;
		const char *value = inner ? value_of(job, inner, has_secret) : NULL;

		sbx_buffer_add(&out, value ?: text, value ? strlen(value) : 1);
		text = value ? end + 1 : text + 1;
	}
	return sbx_buffer_take(&out);
}
