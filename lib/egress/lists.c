#include "egress/lists.h"

#include "base/places.h"
#include "yaml/yaml.h"

#define LIST_VERSION 1

// clang-format off
SBX_SHAPE(sbx_host_group,
	SBX_TEXT(sbx_host_group, name, .required = true),
	SBX_TEXT_LIST(sbx_host_group, hosts));

SBX_SHAPE(sbx_host_list,
	SBX_INT(sbx_host_list, version, .required = true),
	SBX_STRUCT_LIST(sbx_host_list, groups, sbx_host_group));
// clang-format on

int sbx_host_list_load(enum sbx_host_list_kind kind, const char *name, struct sbx_host_list *list,
                       struct sbx_error *err)
{
	const char *folder = kind == SBX_HOSTS_ALLOW ? "allow" : "block";
	SBX_AUTO_FREE char *file = sbx_format("hosts/%s/%s.yaml", folder, name);
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_PACKS, file);

	if (strchr(name, '/'))
		return sbx_fail(err, "bad_value", "'%s' is not the name of a host list", name);
	if (sbx_yaml_load(path, &sbx_host_list_shape, list, err) < 0)
		return sbx_prefix(err, "%s list '%s'", folder, name);
	if (list->version != LIST_VERSION)
		return sbx_fail(err, "bad_value", "%s: version: must be %d", path, LIST_VERSION);
	return 0;
}
