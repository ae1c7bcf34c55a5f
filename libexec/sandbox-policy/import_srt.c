/* The settings of srt, which an agent's own settings may hold under the key "sandbox". */
#include "convert.h"

#include "base/path.h"
#include "base/places.h"
#include "host/set.h"

static int texts_of(const struct sbx_yaml *map, const char *key, const struct sbx_yaml **list,
                    struct sbx_error *err)
{
	if (import_member(map, key, SBX_YAML_LIST, list, err) < 0)
		return -1;
	SBX_EACH(item, *list) {
		if ((*item)->kind != SBX_YAML_SCALAR) {
			sbx_fail(err, "bad_value", "must be text");
			return sbx_yaml_blame(*item, err);
		}
	}
	return 0;
}

static int import_network(struct import *import, const struct sbx_yaml *network,
                          struct sbx_error *err)
{
	const struct sbx_yaml *allowed, *denied;

	if (texts_of(network, "allowedDomains", &allowed, err) < 0 ||
	    texts_of(network, "deniedDomains", &denied, err) < 0)
		return -1;
	SBX_EACH(host, allowed)
		import_add(import, *host, (*host)->text, SBX_SETTING(egress.allow), &import->allow);
	SBX_EACH(host, denied) {
		if (sbx_equal((*host)->text, "*"))
			import->no_network = true;
		else
			import_add(import, *host, (*host)->text, SBX_SETTING(egress.block),
			           &import->block);
	}
	if (allowed->count)
		import_report(&import->conversion.left_out, allowed,
		              "ports other than 80 and 443, unless an entry names one");
	import_report_others(import, network, KEYS("allowedDomains", "deniedDomains"));
	return 0;
}

static char *path_of(const struct import *import, const char *written)
{
	if (*written == '/' || *written == '~' || !import->relative_to)
		return sbx_strdup(sbx_after(written, "//") ? written + 1 : written);
	return sbx_path_join(import->relative_to, written);
}

static void add_path(struct import *import, const struct sbx_yaml *node,
                     const struct sbx_setting *setting, struct sbx_strings *list)
{
	SBX_AUTO_FREE char *path = path_of(import, node->text);

	import_add(import, node, path, setting, list);
}

/* All of a glob before its first wildcard, as an absolute path. */
static char *stem_of(const struct import *import, const struct sbx_yaml *node)
{
	SBX_AUTO_FREE char *path = path_of(import, node->text);
	size_t length = strcspn(path, "*?[");

	while (length > 1 && path[length - 1] == '/')
		length--;
	path[length] = '\0';
	if (*path == '~')
		return sbx_place(SBX_PLACE_HOME, path + strspn(path, "~/"));
	return *path == '/' ? SBX_TAKE(path) : NULL;
}

static bool overlaps(const struct import *import, const struct sbx_yaml *path,
                     const struct sbx_yaml *list)
{
	SBX_AUTO_FREE char *ours = stem_of(import, path);

	SBX_EACH(each, list) {
		SBX_AUTO_FREE char *theirs = stem_of(import, *each);

		if (ours && theirs && (sbx_after(ours, theirs) || sbx_after(theirs, ours)))
			return true;
	}
	return false;
}

static int import_filesystem(struct import *import, const struct sbx_yaml *filesystem,
                             struct sbx_error *err)
{
	const struct sbx_yaml *reads, *writes, *hidden, *frozen;

	if (texts_of(filesystem, "allowRead", &reads, err) < 0 ||
	    texts_of(filesystem, "allowWrite", &writes, err) < 0 ||
	    texts_of(filesystem, "denyRead", &hidden, err) < 0 ||
	    texts_of(filesystem, "denyWrite", &frozen, err) < 0)
		return -1;
	SBX_EACH(path, reads)
		add_path(import, *path, SBX_SETTING(filesystem.allow_read), &import->allow_read);
	SBX_EACH(path, hidden)
		add_path(import, *path, SBX_SETTING(filesystem.deny_read), &import->deny_read);
	SBX_EACH(path, writes)
		if (!overlaps(import, *path, frozen) ||
		    conversion_may_widen(&import->conversion, (*path)->text,
		                         "the denyWrite entry in it"))
			add_path(import, *path, SBX_SETTING(filesystem.allow_write),
			         &import->allow_write);
	SBX_EACH(path, frozen)
		import_report(&import->conversion.wider, *path,
		              "what this covers in the project can be written, and then undone");
	import_report_others(import, filesystem,
	                     KEYS("allowRead", "allowWrite", "denyRead", "denyWrite"));
	return 0;
}

/* Here a binding opens its host; there it does not. */
static bool is_allowed(const struct import *import, const char *host)
{
	SBX_AUTO(sbx_host_set) allowed = { 0 };
	struct sbx_host_pattern pattern;
	struct sbx_destination to;
	struct sbx_error err;

	SBX_EACH(entry, &import->allow)
		if (sbx_host_pattern_parse(*entry, &pattern, &err) == 0)
			sbx_host_set_add(&allowed, &pattern, *entry);
	return !import->no_network &&
	       sbx_destination_parse(host, strlen(host), SBX_HTTPS_PORT, &to, &err) == 0 &&
	       sbx_host_set_find(&allowed, &to, SBX_SEARCH_ALL);
}

/* A variable that is denied needs no rule: none gets in unless it is named. */
static int import_variable(struct import *import, const struct sbx_yaml *variable,
                           struct sbx_error *err)
{
	struct sbx_strings *left_out = &import->conversion.left_out;
	const struct sbx_yaml *hosts;

	if (texts_of(variable, "injectHosts", &hosts, err) < 0)
		return -1;
	if (!sbx_equal(import_text(variable, "mode"), "mask"))
		return 0;
	if (!hosts->count)
		import_report(left_out, variable,
		              "a credential must name the hosts that it goes to");
	SBX_EACH(host, hosts) {
		SBX_AUTO_FREE char *binding =
			sbx_format("%s=%s", import_text(variable, "name"), (*host)->text);

		if (is_allowed(import, (*host)->text))
			import_add(import, *host, binding, SBX_SETTING(credentials),
			           &import->credentials);
		else
			import_report(left_out, *host, "it is not one host among the allowed ones");
	}
	import_report_others(import, variable, KEYS("name", "mode", "injectHosts"));
	return 0;
}

static int import_credentials(struct import *import, const struct sbx_yaml *credentials,
                              struct sbx_error *err)
{
	const struct sbx_yaml *variables, *files, *path;

	if (import_member(credentials, "envVars", SBX_YAML_LIST, &variables, err) < 0 ||
	    import_member(credentials, "files", SBX_YAML_LIST, &files, err) < 0)
		return -1;
	SBX_EACH(variable, variables)
		if (import_variable(import, *variable, err) < 0)
			return -1;
	SBX_EACH(file, files) {
		if (import_member(*file, "path", SBX_YAML_SCALAR, &path, err) < 0)
			return -1;
		if (path->kind == SBX_YAML_SCALAR)
			add_path(import, path, SBX_SETTING(filesystem.deny_read),
			         &import->deny_read);
		if (!sbx_equal(import_text(*file, "mode"), "deny"))
			import_report(&import->conversion.left_out, *file,
			              "the file is hidden, with no placeholder in it");
	}
	import_report_others(import, credentials, KEYS("envVars", "files"));
	return 0;
}

static int import_sections(struct import *import, const struct sbx_yaml *settings,
                           struct sbx_error *err)
{
	const struct sbx_yaml *network, *filesystem, *credentials;

	import_report_others(import, settings,
	                     KEYS("enabled", "network", "filesystem", "credentials"));
	if (import_member(settings, "network", SBX_YAML_MAP, &network, err) < 0 ||
	    import_member(settings, "filesystem", SBX_YAML_MAP, &filesystem, err) < 0 ||
	    import_member(settings, "credentials", SBX_YAML_MAP, &credentials, err) < 0 ||
	    import_network(import, network, err) < 0 ||
	    import_filesystem(import, filesystem, err) < 0)
		return -1;
	return import_credentials(import, credentials, err);
}

int import_srt(struct import *import, const struct sbx_yaml *settings, struct sbx_error *err)
{
	import->relative_to = NULL;
	if (import_sections(import, settings, err) < 0)
		return -1;
	if (!sbx_strings_has(&import->allow_write, "."))
		sbx_strings_add(&import->conversion.wider, "the project can be written");
	return 0;
}

int import_nested_srt(struct import *import, const struct sbx_yaml *root, struct sbx_error *err)
{
	const struct sbx_yaml *denials =
		sbx_yaml_member(sbx_yaml_member(root, "permissions"), "deny");
	const struct sbx_yaml *settings;

	if (denials && denials->count)
		import_report(&import->conversion.wider, denials,
		              "a pack has no rules on tool calls");
	if (import_member(root, "sandbox", SBX_YAML_MAP, &settings, err) < 0)
		return -1;
	return import_sections(import, settings, err);
}
