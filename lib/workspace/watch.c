#include "workspace/watch.h"

#include "base/places.h"
#include "glob/glob.h"
#include "yaml/yaml.h"

struct on_open {
	int64_t version;
	struct sbx_strings paths;
};
SBX_SHAPED(on_open)

// clang-format off
SBX_SHAPE(sbx_watch_request,
	SBX_BYTES_LIST(sbx_watch_request, trees),
	SBX_BYTES_LIST(sbx_watch_request, gitdirs),
	SBX_BYTES_LIST(sbx_watch_request, ways),
	SBX_TEXT_LIST(sbx_watch_request, urgent),
	SBX_TEXT_LIST(sbx_watch_request, notable),
	SBX_INT(sbx_watch_request, since_ms));

SBX_SHAPE(sbx_watch_report,
	SBX_BYTES_LIST(sbx_watch_report, replaced, .sparse = true),
	SBX_BYTES_LIST(sbx_watch_report, changed, .sparse = true),
	SBX_BYTES_LIST(sbx_watch_report, notable, .sparse = true),
	SBX_BOOL(sbx_watch_report, git, .sparse = true),
	SBX_BYTES(sbx_watch_report, trouble));

SBX_SHAPE(on_open,
	SBX_INT(on_open, version, .required = true),
	SBX_TEXT_LIST(on_open, paths, .required = true));
// clang-format on

const struct sbx_call sbx_watch = { "watchd" };

int sbx_on_open_load(struct sbx_strings *globs, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_PACKS, "on-open.yaml");
	SBX_AUTO(on_open) rules = { 0 };

	if (sbx_yaml_load(path, &on_open_shape, &rules, err) < 0)
		return -1;
	if (rules.version != 1)
		return sbx_fail(err, "format", "%s: this release reads only version 1", path);
	SBX_EACH(glob, &rules.paths)
		if (sbx_glob_check(*glob, err) < 0)
			return sbx_prefix(err, "%s", path);
	sbx_strings_add_all(globs, &rules.paths);
	return 0;
}
