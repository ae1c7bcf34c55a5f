#include "masked.h"

#include "dotenv/mask.h"
#include "events.h"
#include "remedy.h"
#include "secret/masked.h"

static struct leaks leaks;

/* What a dotenv file shows, an agent will quote to its model. */
static bool learn(void *unmasked_keys, const char *path, const struct sbx_buffer *text)
{
	SBX_AUTO(sbx_dotenv) dotenv = { 0 };

	if (sbx_dotenv_is_named(path) && text->length <= SBX_DOTENV_MAX_BYTES)
		sbx_dotenv_parse(text->data, &dotenv);

	SBX_AUTO_FREE char *shown = sbx_dotenv_mask(&dotenv, unmasked_keys, "");

	return leaks_add_file(&leaks, path, text->data, shown ?: "");
}

void masked_read(const struct sbx_egress_config *config)
{
	if (!config->masked.count || !config->project)
		return;

	SBX_AUTO(sbx_strings) skipped = { 0 };
	struct sbx_error notice = { 0 };

	sbx_masked_read(config->project, &config->masked, learn,
	                (void *)&config->policy.workspace.unmask_keys, &skipped);
	leaks_seal(&leaks);
	/* Such a file is still hidden. To refuse requests would stop every agent beside hidden
	 * data. */
	if (skipped.count) {
		sbx_fail(&notice, "too_large",
		         "requests are not searched for every masked key: %s is past the limit",
		         skipped.items[0]);
		events_report(SBX_EVENT_NOTICE, NULL, &notice);
	}
}

struct search search_for(const struct settings *settings, const struct sbx_destination *to)
{
	struct search search = { .settings = settings, .host = to->host };

	if (!leaks.needles.count)
		return search;
	SBX_EACH(entry, &settings->config.policy.requests.masked_keys) {
		const char *rest = sbx_after(*entry, search.host);

		if (rest && *rest == ' ')
			sbx_strings_add(&search.spared, rest + 1);
	}
	search.leaks = sbx_strings_has(&search.spared, SBX_ANY) ? NULL : &leaks;
	return search;
}

void search_release(struct search *search)
{
	sbx_strings_release(&search->spared);
}

static int offer_to_spare(const struct search *search, const char *file, struct sbx_error *err)
{
	return remedy_unblock(search->settings, "requests.masked_keys", "--keys-of", file,
	                      search->host, err);
}

int search_bytes(const struct search *search, const char *bytes, size_t length, size_t searched,
                 struct sbx_error *err)
{
	const char *file =
		search->leaks ? leaks_find(search->leaks, &search->spared, bytes, length, searched)
			      : NULL;

	if (!file)
		return 0;
	sbx_fail(err, "masked_secret", "the request carries a key from the masked file %s", file);
	return offer_to_spare(search, file, err);
}

int search_give_up(const struct search *search, const char *why, struct sbx_error *err)
{
	sbx_fail(err, "unsearchable", "the request cannot be searched for masked keys: %s", why);
	return offer_to_spare(search, SBX_ANY, err);
}
