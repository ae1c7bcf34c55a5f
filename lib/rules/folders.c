#include "base/file.h"
#include "base/path.h"
#include "base/places.h"
#include "rules/rules.h"
#include "yaml/owner.h"
#include "yaml/yaml.h"

void sbx_rules_folders(const char *project, const char *carried, struct sbx_strings *folders)
{
	*SBX_PUSH(folders) = sbx_place(SBX_PLACE_PACKS, "rules");
	*SBX_PUSH(folders) = carried ? sbx_path_join(carried, SBX_CARRIED_ADMIN_RULES)
	                             : sbx_place(SBX_PLACE_ADMIN, "rules");
	*SBX_PUSH(folders) = sbx_place(SBX_PLACE_CONFIG, "rules");
	if (project)
		*SBX_PUSH(folders) = carried ? sbx_path_join(carried, SBX_CARRIED_PROJECT_RULES)
		                             : sbx_path_join(project, ".sandbox/rules");
}

int sbx_rule_file_read(const char *project, const char *path, enum sbx_rule_owner owner,
                       struct sbx_buffer *text, struct sbx_error *err)
{
	enum sbx_owner writer = owner == SBX_RULE_ADMIN  ? SBX_OWNER_ROOT
	                        : owner == SBX_RULE_USER ? SBX_OWNER_USER
	                                                 : SBX_OWNER_ANY;

	if (owner != SBX_RULE_PROJECT)
		return sbx_owned_file_read(path, writer, text, err);

	/* A sandbox may have made it a link, to have an error quote a file of the host's. */
	SBX_AUTO_FD int root = open(project, O_PATH | O_CLOEXEC);
	SBX_AUTO_FD int file = sbx_open_beneath(root, sbx_path_within(path, project), O_RDONLY, 0);

	if (file < 0)
		return sbx_fail_errno(err, "read %s, which may be no link", path);
	return sbx_buffer_read_all(text, file, SBX_YAML_MAX_BYTES, err) < 0
	               ? sbx_prefix(err, "%s", path)
	               : 0;
}

bool sbx_is_rule_file(const char *name)
{
	const char *suffix = strrchr(name, '.');

	return *name != '.' && suffix &&
	       (strcasecmp(suffix, ".yaml") == 0 || strcasecmp(suffix, ".yml") == 0);
}
