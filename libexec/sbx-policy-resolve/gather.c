/* Finds and reads the layers. */
#include "resolver.h"

#include "audit/audit.h"
#include "base/file.h"
#include "base/path.h"
#include "base/places.h"

#define ALWAYS_FILE "always.yaml"

static struct sbx_layer *add_layer(struct sbx_layers *layers, enum sbx_source source)
{
	struct sbx_layer *layer = SBX_PUSH(layers);

	layer->source = source;
	return layer;
}

static int assign_all(struct sbx_layer *layer, const char *place, const struct sbx_setting *setting,
                      const char *const *values, struct sbx_error *err)
{
	for (; values && *values; values++)
		if (sbx_layer_assign(layer, place, setting, *values, err) < 0)
			return -1;
	return 0;
}

static int read_needed(struct sbx_layers *layers, const struct sbx_layer_file *file,
                       struct sbx_error *err)
{
	int found = sbx_layers_read(layers, file, err);

	return found == 0 ? sbx_fail(err, "no_file", "there is no file %s", file->path) : found;
}

static int gather_defaults(struct resolver *resolver, struct sbx_error *err)
{
	const struct sbx_setting *lists = SBX_SETTING(egress.lists);
	struct sbx_layer *presets = add_layer(&resolver->defaults, SBX_SOURCE_DEFAULT);
	SBX_AUTO_FREE char *always = sbx_place(SBX_PLACE_PACKS, ALWAYS_FILE);

	SBX_EACH(setting, &sbx_settings) {
		SBX_AUTO(sbx_strings) values = { 0 };

		sbx_strings_split(&values, setting->preset, ' ');
		if (assign_all(presets, NULL, setting, (const char *const *)values.items, err) < 0)
			return -1;
	}
	if (assign_all(&resolver->curated_lists, NULL, lists, lists->names, err) < 0)
		return -1;
	return read_needed(&resolver->defaults,
	                   &(struct sbx_layer_file){ always, SBX_SOURCE_DEFAULT, SBX_IN_CONFIG,
	                                             SBX_OWNER_ANY },
	                   err);
}

/* A key that has nothing to act on would let the admin believe in a log that is not there. */
static int check_audit(const struct sbx_policy *limits, const struct draft *draft, const char *path,
                       struct sbx_error *err)
{
	const struct sbx_setting *retention = SBX_SETTING(audit.retention);
	const struct sbx_setting *details = SBX_SETTING(audit.details);

	if (limits->audit.retention &&
	    (!limits->audit.folder || sbx_setting_rank(retention, limits->audit.retention) <
	                                      sbx_setting_rank(retention, "1d")))
		return sbx_fail(err, "bad_value",
		                "%s:%d: %s: needs audit.folder, and to be 1d or more", path,
		                draft_value(draft, retention)->whence.line, retention->key);
	if (limits->audit.details && !sbx_audit_is_on(limits))
		return sbx_fail(err, "bad_value", "%s:%d: %s: needs audit.syslog or audit.folder",
		                path, draft_value(draft, details)->whence.line, details->key);
	return 0;
}

static int gather_admin(struct resolver *resolver, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_ADMIN, SBX_ADMIN_FILE);
	struct sbx_layer_file file = { path, SBX_SOURCE_ADMIN, SBX_IN_ADMIN, SBX_OWNER_ROOT };
	SBX_AUTO(draft) draft = draft_new(NULL);

	if (sbx_layers_read(&resolver->admin, &file, err) < 0)
		return *err->hint ? -1
		                  : sbx_hint(err, "nothing runs until your administrator mends it");
	expand_paths(&resolver->admin, "/");
	draft_apply(&draft, resolver->defaults.items);
	SBX_EACH(layer, &resolver->admin)
		draft_apply(&draft, layer);
	draft_store(&draft, &resolver->limits);
	if (resolver->limits.admin.required_pack_digest && !resolver->limits.admin.required_pack)
		return sbx_fail(
			err, "bad_value", "%s:%d: required_pack_digest: needs required_pack", path,
			draft_value(&draft, SBX_SETTING(admin.required_pack_digest))->whence.line);
	return check_audit(&resolver->limits, &draft, path, err);
}

int gather_limits(struct resolver *resolver, struct sbx_error *err)
{
	return gather_defaults(resolver, err) < 0 ? -1 : gather_admin(resolver, err);
}

static bool is_providers(const struct sbx_harness *harness, const char *destination)
{
	SBX_EACH(host, &harness->hosts) {
		const char *rest = sbx_after(destination, *host);

		if (rest && (!*rest || sbx_equal(rest, ":443")))
			return true;
	}
	return false;
}

/* Binds it to the provider's own hosts, or else to the others, which the user chose. */
static int bind_model_key(const struct resolver *resolver, bool providers, struct sbx_layer *layer,
                          const char *place, struct sbx_error *err)
{
	const struct sbx_policy_request *request = resolver->request;
	const char *hosts[] = { request->model_host, request->second_host, NULL };

	for (const char **host = hosts; request->model_key && *host; host++) {
		SBX_AUTO_FREE char *pair = sbx_format("%s=%s", request->model_key, *host);

		if (is_providers(&resolver->harness, *host) == providers &&
		    sbx_layer_assign(layer, place, SBX_SETTING(credentials), pair, err) < 0)
			return sbx_prefix(err, "%s", place);
	}
	return 0;
}

/* A harness that the user defined could name any host, so it counts among the user's layers. */
static int gather_harness(struct resolver *resolver, struct sbx_error *err)
{
	const struct sbx_policy_request *request = resolver->request;
	struct sbx_harness *harness = &resolver->harness;

	if (sbx_harness_load(request->harness, harness, err) < 0)
		return -1;

	SBX_AUTO_FREE char *file = sbx_format("harnesses/%s.yaml", harness->name);
	SBX_AUTO_FREE char *users = sbx_place(SBX_PLACE_CONFIG, file);

	resolver->harness_is_users = access(users, F_OK) == 0;

	struct sbx_layer *layer = resolver->harness_is_users
	                                  ? add_layer(&resolver->user, SBX_SOURCE_USER)
	                                  : add_layer(&resolver->company, SBX_SOURCE_HARNESS);

	layer->path =
		resolver->harness_is_users ? SBX_TAKE(users) : sbx_place(SBX_PLACE_PACKS, file);
	if (assign_all(layer, layer->path, SBX_SETTING(egress.harness_hosts),
	               (const char *const *)harness->hosts.items, err) < 0)
		return sbx_prefix(err, "%s: hosts", layer->path);
	return bind_model_key(resolver, true, layer, layer->path, err);
}

static int gather_company(struct resolver *resolver, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_place(SBX_PLACE_ADMIN, SBX_COMPANY_FOLDER);
	SBX_AUTO(sbx_strings) names = { 0 };

	if (sbx_folder_list(AT_FDCWD, folder, &names, err) < 0)
		return -1;
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *path = sbx_path_join(folder, *name);
		struct sbx_layer_file file = { path, SBX_SOURCE_COMPANY, SBX_IN_CONFIG,
			                       SBX_OWNER_ROOT };
		const char *suffix = strrchr(*name, '.');

		if (**name != '.' && (sbx_equal(suffix, ".yaml") || sbx_equal(suffix, ".yml")) &&
		    sbx_layers_read(&resolver->company, &file, err) < 0)
			return -1;
	}
	return 0;
}

/* `path` ends with ".yaml". */
static int read_optional(struct resolver *resolver, const char *path, enum sbx_source source,
                         struct sbx_error *err)
{
	struct sbx_layer_file file = { path, source, SBX_IN_CONFIG, SBX_OWNER_USER,
		                       resolver->request->project };
	SBX_AUTO_FREE char *misnamed = sbx_format("%.*syml", (int)strlen(path) - 4, path);
	int found = sbx_layers_read(&resolver->user, &file, err);

	if (found == 0 && access(misnamed, F_OK) == 0)
		sbx_strings_addf(&resolver->notices, "%s is not read: its name must be %s",
		                 misnamed, sbx_path_name(path));
	return found;
}

static int gather_overlays(struct resolver *resolver, struct sbx_error *err)
{
	SBX_EACH(overlay, &resolver->request->overlays) {
		const char *in_home = sbx_after(*overlay, "~/");
		SBX_AUTO_FREE char *path = in_home ? sbx_place(SBX_PLACE_HOME, in_home) : NULL;
		struct sbx_layer_file file = { path ? path : *overlay, SBX_SOURCE_OVERLAY,
			                       SBX_IN_CONFIG, SBX_OWNER_USER,
			                       resolver->request->project };

		if (*file.path != '/')
			return sbx_fail(err, "usage", "overlays: %s is not absolute", file.path);
		if (read_needed(&resolver->user, &file, err) < 0)
			return -1;
	}
	return 0;
}

static int gather_variables(struct resolver *resolver, struct sbx_error *err)
{
	const struct {
		const char *name;
		const struct sbx_setting *setting;
	} variables[] = {
		{ "SANDBOX_RUNTIME", SBX_SETTING(runtime) },
		{ "CONTAINER_ENGINE", SBX_SETTING(container.engine) },
	};

	for (size_t i = 0; i < SBX_COUNT(variables); i++) {
		const char *name = variables[i].name, *value = getenv(name);

		if (value && *value &&
		    sbx_layer_assign(add_layer(&resolver->user, SBX_SOURCE_USER), name,
		                     variables[i].setting, value, err) < 0)
			return sbx_prefix(err, "%s", name);
	}
	return 0;
}

static int assign_flags(struct sbx_layer *layer, const struct sbx_flag_settings *flags,
                        struct sbx_error *err)
{
	SBX_EACH(flag, flags) {
		const struct sbx_setting *setting = sbx_setting_find(flag->key, SBX_IN_CONFIG);

		if (!setting)
			return sbx_fail(err, "usage", "%s: there is no setting %s", flag->flag,
			                flag->key);
		if (sbx_layer_assign(layer, flag->flag, setting, flag->value, err) < 0) {
			snprintf(err->code, sizeof(err->code), "usage");
			return sbx_prefix(err, "%s", flag->flag);
		}
	}
	return 0;
}

static int gather_flags(struct resolver *resolver, struct sbx_error *err)
{
	struct sbx_layer *layer = add_layer(&resolver->user, SBX_SOURCE_FLAG);
	const char *gateway = resolver->harness.api_url_variable;

	if (assign_flags(layer, &resolver->request->flags, err) < 0)
		return -1;
	return bind_model_key(resolver, false, layer, gateway && getenv(gateway) ? gateway : "llm",
	                      err);
}

/* Nobody typed these, so a limit on them lowers no flag, and needs no confirming. */
static int gather_needs(struct resolver *resolver, struct sbx_error *err)
{
	const struct sbx_policy_request *request = resolver->request;
	struct sbx_layer *layer = add_layer(&resolver->user, SBX_SOURCE_USER);

	if (assign_all(layer, "git remote", SBX_SETTING(ssh.remotes),
	               (const char *const *)request->ssh_remotes.items, err) < 0)
		return -1;
	return assign_flags(layer, &request->needs, err);
}

static int gather_project(struct resolver *resolver, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_path_join(resolver->request->project, SBX_PROJECT_FILE);
	struct stat status;

	/* A sandbox can be kept from changing a file, but not from changing where a link leads. */
	if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode)) {
		sbx_fail(err, "not_a_file", "%s is a link", path);
		return sbx_hint(err, "make it a file of its own, or remove it");
	}
	return read_optional(resolver, path, SBX_SOURCE_PROJECT, err);
}

int gather_layers(struct resolver *resolver, struct sbx_error *err)
{
	const struct sbx_policy_request *request = resolver->request;
	SBX_AUTO_FREE char *config = sbx_place(SBX_PLACE_CONFIG, SBX_CONFIG_FILE);

	if (*request->project != '/')
		return sbx_fail(err, "usage", "project: must be an absolute path");
	if (request->model_key && !request->model_host)
		return sbx_fail(err, "usage", "model_key: needs model_host");
	if (gather_limits(resolver, err) < 0 ||
	    (request->harness && gather_harness(resolver, err) < 0) ||
	    gather_company(resolver, err) < 0 ||
	    read_optional(resolver, config, SBX_SOURCE_USER, err) < 0 ||
	    gather_overlays(resolver, err) < 0 || gather_variables(resolver, err) < 0 ||
	    gather_flags(resolver, err) < 0 || gather_needs(resolver, err) < 0 ||
	    gather_project(resolver, err) < 0 ||
	    assign_flags(add_layer(&resolver->user, SBX_SOURCE_USER), &request->fixed, err) < 0)
		return -1;
	expand_paths(&resolver->company, request->project);
	expand_paths(&resolver->user, request->project);
	return hold_untrusted(resolver, &resolver->user, err);
}
