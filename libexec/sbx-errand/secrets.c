/* A command on the host can read what the sandbox cannot, and many print their settings. */
#include "errand.h"

#include "dotenv/mask.h"
#include "secret/keys.h"
#include "secret/masked.h"
#include "secret/scrub.h"

/* A shorter value turns up by chance, and blotting it out would give it away. */
#define SECRET_MIN_BYTES 4

struct search {
	const struct sbx_strings *unmasked_keys;
	struct sbx_strings secrets;
};

static bool learn(void *context, const char *path, const struct sbx_buffer *text)
{
	struct search *search = context;
	SBX_AUTO(sbx_dotenv) dotenv = { 0 };
	SBX_AUTO(sbx_strings) found = { 0 };

	if (sbx_dotenv_is_named(path) && text->length <= SBX_DOTENV_MAX_BYTES)
		sbx_dotenv_parse(text->data, &dotenv);

	SBX_AUTO_FREE char *shown = sbx_dotenv_mask(&dotenv, search->unmasked_keys, "");

	sbx_keys_find(text->data, &found);
	SBX_EACH(entry, &dotenv) {
		SBX_AUTO_FREE char *secret = sbx_dotenv_secret(entry);

		sbx_strings_split(&found, secret, '\n');
	}
	SBX_EACH(secret, &found)
		if (strlen(*secret) >= SECRET_MIN_BYTES && !strstr(shown ?: "", *secret))
			sbx_strings_add(&search->secrets, *secret);
	return true;
}

int spell_secrets(const struct errand *errand, struct sbx_strings *spellings, struct sbx_error *err)
{
	struct search search = { &errand->order.policy.workspace.unmask_keys };
	SBX_AUTO(sbx_strings) skipped = { 0 };

	sbx_masked_read(sbx_record_project(&errand->record), &errand->order.masked, learn, &search,
	                &skipped);

	SBX_AUTO(sbx_strings) secrets = search.secrets;

	if (skipped.count)
		return sbx_fail(
			err, "too_large",
			"its output could not be searched for the secrets in %s, which is too large",
			skipped.items[0]);
	sbx_strings_add_all(&secrets, &errand->order.secrets);
	sbx_strings_sort_unique(&secrets);
	SBX_EACH(secret, &secrets) {
		SBX_AUTO(sbx_strings) own = { 0 };

		/* Spelling sorts the list that it adds to, and once is enough for the long one. */
		sbx_spell_secret(secret[1] ? &own : spellings, *secret);
		sbx_strings_add_all(spellings, &own);
	}
	return 0;
}
