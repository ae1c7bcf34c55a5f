#include "login/key.h"

#include "base/file.h"
#include "base/places.h"
#include "base/text.h"
#include "yaml/yaml.h"

#define KEY_FILE_MAX_BYTES SBX_MIB

// clang-format off
SBX_SHAPE(sbx_key_region,
	SBX_BOOL(sbx_key_region, setting),
	SBX_TEXT_LIST(sbx_key_region, from),
	SBX_TEXT(sbx_key_region, otherwise));

SBX_SHAPE(sbx_key,
	SBX_TEXT(sbx_key, llm),
	SBX_TEXT(sbx_key, chosen_by),
	SBX_BOOL(sbx_key, only_chosen),
	SBX_TEXT(sbx_key, variable, .required = true),
	SBX_TEXT_LIST(sbx_key, from),
	SBX_TEXT(sbx_key, file),
	SBX_TEXT(sbx_key, member),
	SBX_TEXT_LIST(sbx_key, command),
	SBX_STRUCT(sbx_key, issuer, sbx_issuer),
	SBX_TEXT(sbx_key, remedy),
	SBX_TEXT(sbx_key, api_url),
	SBX_TEXT(sbx_key, global_api_url),
	SBX_TEXT(sbx_key, second_url),
	SBX_STRUCT(sbx_key, region, sbx_key_region),
	SBX_TEXT_LIST(sbx_key, hosts),
	SBX_TEXT_LIST(sbx_key, env),
	SBX_TEXT_LIST(sbx_key, pass));

SBX_SHAPE(sbx_keyring,
	SBX_INT(sbx_keyring, version, .required = true),
	SBX_STRUCT(sbx_keyring, github, sbx_key, .required = true),
	SBX_STRUCT_LIST(sbx_keyring, models, sbx_key));
// clang-format on

int sbx_env_check(const struct sbx_strings *env, struct sbx_error *err)
{
	SBX_EACH(entry, env)
		if (!strchr(*entry, '='))
			return sbx_fail(err, "bad_value", "env: write %s=VALUE", *entry);
	return 0;
}

int sbx_key_check(const struct sbx_key *key, struct sbx_error *err)
{
	if (!key->issuer.token_url && !key->file != !key->member)
		return sbx_fail(err, "bad_value", "file and member go together");
	if (key->command.count || key->hosts.count)
		return sbx_fail(err, "bad_value", "a model's key takes neither command nor hosts");
	if ((key->chosen_by || key->only_chosen) && !key->llm)
		return sbx_fail(err, "bad_value", "%s needs llm",
		                key->chosen_by ? "chosen_by" : "only_chosen");
	return sbx_env_check(&key->env, err);
}

char *sbx_credential_clean(const char *value)
{
	if (!value)
		return NULL;

	SBX_AUTO_FREE char *clean = sbx_text_trim(sbx_after(value, SBX_BYTE_ORDER_MARK) ?: value);

	return *clean ? SBX_TAKE(clean) : NULL;
}

static char *from_variable(const char *name, char **origin)
{
	char *value = sbx_credential_clean(getenv(name));

	if (value)
		*origin = sbx_format("$%s", name);
	return value;
}

/* The file is the agent's own. Whatever else it holds, it has no key for us. */
static char *read_member(const char *path, const char *member)
{
	SBX_AUTO(sbx_buffer) text = { 0 };
	SBX_AUTO_JSON jv document = jv_invalid();
	struct sbx_error ignored;

	if (sbx_file_read(AT_FDCWD, path, KEY_FILE_MAX_BYTES, &text, &ignored) < 0 ||
	    sbx_json_parse(text.data, text.length, &document, &ignored) < 0)
		return NULL;

	SBX_AUTO_FREE char *value = sbx_json_text(document, member);

	return sbx_credential_clean(value);
}

static char *from_file(const struct sbx_key *key, char **origin)
{
	const char *below_home = sbx_after(key->file, "~/");
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_HOME, below_home ?: key->file);
	char *value = key->member               ? read_member(path, key->member)
	              : access(path, F_OK) == 0 ? sbx_strdup(path)
	                                        : NULL;

	if (value)
		*origin = sbx_place_shorten(path);
	return value;
}

char *sbx_key_find(const struct sbx_key *key, char **origin)
{
	char *value = key->issuer.token_url ? NULL : from_variable(key->variable, origin);

	SBX_EACH(name, &key->from)
		value = value ?: from_variable(*name, origin);
	return value || !key->file ? value : from_file(key, origin);
}

int sbx_keyring_load(struct sbx_keyring *keyring, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_PACKS, "keys.yaml");

	return sbx_yaml_load(path, &sbx_keyring_shape, keyring, err);
}

int sbx_keyring_lend(const struct sbx_strings *providers, struct sbx_keys *keys,
                     struct sbx_error *err)
{
	SBX_AUTO(sbx_keyring) keyring = { 0 };

	if (providers->count && sbx_keyring_load(&keyring, err) < 0)
		return -1;
	SBX_EACH(name, providers) {
		size_t before = keys->count;

		SBX_EACH(key, &keyring.models)
			if (sbx_equal(key->llm, *name))
				sbx_shape_copy(&sbx_key_shape, key, SBX_PUSH(keys));
		if (keys->count == before)
			return sbx_fail(err, "bad_value",
			                "providers: %s is none of ours; describe it under keys",
			                *name);
	}
	return 0;
}
