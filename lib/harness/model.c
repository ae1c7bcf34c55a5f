#include "harness/model.h"

#include "base/file.h"
#include "base/places.h"
#include "host/host.h"

#include <ctype.h>

#define LOGIN_FILE_MAX_BYTES SBX_MIB
#define HTTPS_PORT 443

char *sbx_credential_clean(const char *value)
{
	if (!value)
		return NULL;
	while (isspace((unsigned char)*value))
		value++;

	size_t length = strlen(value);

	while (length && isspace((unsigned char)value[length - 1]))
		length--;
	return length ? sbx_strndup(value, length) : NULL;
}

static bool from_variable(const char *name, struct sbx_model *model)
{
	model->key = sbx_credential_clean(getenv(name));
	if (model->key)
		model->origin = sbx_format("$%s", name);
	return model->key;
}

/* The file is the agent's own. Whatever else it holds, it has no key for us. */
static bool from_file(const struct sbx_model_key *key, struct sbx_model *model)
{
	const char *below_home = sbx_after(key->file, "~/");
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_HOME, below_home ? below_home : key->file);
	SBX_AUTO(sbx_buffer) text = { 0 };
	SBX_AUTO_JSON jv login = jv_invalid();
	struct sbx_error ignored;

	if (sbx_file_read(AT_FDCWD, path, LOGIN_FILE_MAX_BYTES, &text, &ignored) < 0 ||
	    sbx_json_parse(text.data, text.length, &login, &ignored) < 0)
		return false;

	SBX_AUTO_JSON jv member = sbx_json_member(login, key->member);

	model->key = jv_get_kind(member) == JV_KIND_STRING
	                     ? sbx_credential_clean(jv_string_value(member))
	                     : NULL;
	if (model->key)
		model->origin = sbx_place_shorten(path);
	return model->key;
}

static bool find_key(const struct sbx_model_key *key, struct sbx_model *model)
{
	if (from_variable(key->variable, model))
		return true;
	SBX_EACH(name, &key->from)
		if (from_variable(*name, model))
			return true;
	return key->file && from_file(key, model);
}

static int find_host(const char *setting, struct sbx_model *model, struct sbx_error *err)
{
	const char *authority = sbx_after(model->api_url, "https://");
	struct sbx_destination destination;

	if (!authority) {
		sbx_fail(err, "bad_value", "%s must start with https://, since the key goes there",
		         setting);
		return sbx_hint(err, "correct it, or unset it for this run");
	}
	if (sbx_destination_parse(authority, strcspn(authority, "/?#"), HTTPS_PORT, &destination,
	                          err) < 0)
		return sbx_prefix(err, "%s", setting);
	model->host = sbx_format(strchr(destination.host, ':') ? "[%s]:%u" : "%s:%u",
	                         destination.host, destination.port);
	return 0;
}

int sbx_model_find(const struct sbx_harness *harness, struct sbx_model *model,
                   struct sbx_error *err)
{
	const char *setting = harness->api_url_variable;

	/* With a gateway, the key is the gateway's, and the provider must not get it. */
	model->api_url = setting ? sbx_credential_clean(getenv(setting)) : NULL;
	if (!model->api_url) {
		setting = "api_url";
		model->api_url = sbx_strdup(harness->api_url);
	}
	SBX_EACH(key, &harness->keys) {
		if (find_key(key, model)) {
			model->variable = sbx_strdup(key->variable);
			return find_host(setting, model, err);
		}
	}
	return 0;
}

void sbx_model_release(struct sbx_model *model)
{
	free(model->api_url);
	free(model->host);
	free(model->variable);
	free(model->key);
	free(model->origin);
}
