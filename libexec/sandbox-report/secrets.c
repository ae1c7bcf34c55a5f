#include "secrets.h"

#include "base/places.h"
#include "base/text.h"
#include "dotenv/harmless.h"
#include "dotenv/mask.h"
#include "rules/rules.h"
#include "secret/keys.h"
#include "secret/masked.h"
#include "secret/scrub.h"
#include "workspace/tokens.h"

#define FORMS_FILE "report/secrets.regex"
#define FORMS_MAX_BYTES (64 * SBX_KIB)
/* A shorter one would match all over, and be told by where it does. */
#define VALUE_MIN_BYTES 6
#define MAX_KEYS 1024

static void add_value(struct secrets *secrets, const struct sbx_dotenv_entry *entry)
{
	SBX_AUTO_FREE char *secret = sbx_dotenv_secret(entry);
	SBX_AUTO(sbx_strings) lines = { 0 };

	if (!secret || sbx_value_is_harmless(entry->name, entry->value) ||
	    (sbx_value_is_plain(entry->value) && !sbx_name_says_secret(entry->name)))
		return;
	sbx_strings_split(&lines, secret, '\n');
	SBX_EACH(line, &lines)
		if (strlen(*line) >= VALUE_MIN_BYTES)
			sbx_spell(&secrets->values, *line);
}

/* `definitions` are NAME=VALUE, and end with NULL. A path only says where a secret is. */
static void add_variables(struct secrets *secrets, char *const *definitions,
                          const struct sbx_policy *policy)
{
	for (; definitions && *definitions; definitions++) {
		SBX_AUTO_FREE char *name = sbx_strdup(*definitions);
		char *value = strchr(name, '=');

		if (!value)
			continue;
		*value++ = '\0';
		if ((sbx_name_says_secret(name) || sbx_policy_bound_hosts(policy, name)) &&
		    !(*value == '/' && access(value, F_OK) == 0))
			add_value(secrets, &(struct sbx_dotenv_entry){ name, value });
	}
}

/* One that a glob has unmasked is on no list. */
static void add_top_files(struct secrets *secrets, const char *project)
{
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error ignored;

	if (sbx_folder_list(AT_FDCWD, project, &names, &ignored) < 0)
		return;
	SBX_EACH(name, &names)
		if (sbx_dotenv_is_named(*name))
			sbx_strings_add(&secrets->files, *name);
}

static void add_dotenv_files(struct secrets *secrets, const char *project)
{
	SBX_EACH(path, &secrets->files) {
		SBX_AUTO(sbx_dotenv) dotenv = { 0 };

		if (sbx_dotenv_is_named(*path))
			sbx_dotenv_read(project, *path, &dotenv);
		SBX_EACH(entry, &dotenv)
			add_value(secrets, entry);
	}
}

static bool learn_keys(void *keys, SBX_UNUSED const char *path, const struct sbx_buffer *text)
{
	sbx_keys_find(text->data ?: "", keys);
	return ((struct sbx_strings *)keys)->count < MAX_KEYS;
}

static void add_other_files(struct secrets *secrets, const char *project)
{
	SBX_AUTO(sbx_strings) keys = { 0 };
	SBX_AUTO(sbx_strings) skipped = { 0 };

	sbx_masked_read(project, &secrets->files, learn_keys, &keys, &skipped);
	for (size_t i = 0; i < SBX_MIN(keys.count, MAX_KEYS); i++)
		sbx_strings_add(&secrets->values, keys.items[i]);
}

static int compile_forms(struct secrets *secrets, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_PACKS, FORMS_FILE);
	SBX_AUTO(sbx_buffer) text = { 0 };

	if (sbx_file_read(AT_FDCWD, path, FORMS_MAX_BYTES, &text, err) < 0)
		return -1;
	if (!text.length)
		return sbx_fail(err, "bad_value", "%s is empty; install sandbox again", path);
	secrets->forms = sbx_pattern_compile(text.data, err);
	return secrets->forms ? 0 : sbx_prefix(err, "%s", path);
}

int secrets_init(struct secrets *secrets, const struct sbx_record *record,
                 const struct sbx_policy *policy, const struct sbx_traces *traces,
                 struct sbx_error *err)
{
	secrets->traces = traces;
	secrets->salt = record->seed;
	secrets->masks = sbx_globs_new_masks(&record->masks);
	add_top_files(secrets, sbx_record_project(record));
	sbx_strings_add_all(&secrets->files, &record->unmask);
	SBX_EACH(stint, &record->stints) {
		sbx_strings_add_all(&secrets->files, &stint->masked);
		sbx_strings_add_all(&secrets->files, &stint->visible);
		sbx_strings_add_all(&secrets->files, &stint->late);
	}
	sbx_strings_sort_unique(&secrets->files);
	add_dotenv_files(secrets, sbx_record_project(record));
	add_other_files(secrets, sbx_record_project(record));
	add_variables(secrets, environ, policy);
	add_variables(secrets, policy->env.set.items, policy);
	sbx_strings_sort_unique(&secrets->values);
	return compile_forms(secrets, err);
}

void secrets_release(struct secrets *secrets)
{
	pcre2_code_free(secrets->forms);
	if (secrets->masks)
		sbx_globs_free(secrets->masks);
	sbx_strings_release(&secrets->files);
	sbx_strings_release(&secrets->values);
}

/* If the search gives up, all of the text counts as one. */
static char *remove_forms(const pcre2_code *forms, const char *text)
{
	size_t length = strlen(text), room = (length + 1) * sizeof(SECRET_MARK);
	SBX_AUTO_FREE char *clean = sbx_alloc(room);

	if (pcre2_substitute(forms, (PCRE2_SPTR)text, length, 0, PCRE2_SUBSTITUTE_GLOBAL, NULL,
	                     NULL, (PCRE2_SPTR)SECRET_MARK, PCRE2_ZERO_TERMINATED,
	                     (PCRE2_UCHAR *)clean, &room) < 0)
		return sbx_strdup(SECRET_MARK);
	return SBX_TAKE(clean);
}

char *secrets_remove(const struct secrets *secrets, const char *text)
{
	SBX_AUTO_FREE char *clean = sbx_rules_redact(text);
	SBX_AUTO(sbx_strings) found = { 0 };

	sbx_traces_find(secrets->traces, secrets->salt, clean, &found);
	SBX_EACH(value, &secrets->values)
		if (strstr(clean, *value))
			sbx_strings_add(&found, *value);
	/* One may be part of another. */
	sbx_strings_sort_longest_first(&found);
	SBX_EACH(value, &found)
		sbx_replace(&clean, sbx_text_replace(clean, *value, SECRET_MARK));
	return remove_forms(secrets->forms, clean);
}

bool secrets_are_in(const struct secrets *secrets, const struct sbx_change *change)
{
	SBX_EACH(flag, &change->flags)
		if (sbx_equal(flag->kind, "secret-file"))
			return true;
	return change->secret || sbx_globs_cover(secrets->masks, change->path) ||
	       sbx_strings_has(&secrets->files, change->path) ||
	       (change->patch && sbx_text_has_token(change->patch, strlen(change->patch)));
}
