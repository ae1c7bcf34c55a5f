#include "base/path.h"
#include "base/places.h"
#include "stage/stage.h"
#include "yaml/owner.h"
#include "yaml/yaml.h"

/* Sets *program if a folder in the admin file's `helpers`, which is one or a list, has `name`. */
static int find_among(const struct sbx_yaml *folders, const char *name, char **program,
                      struct sbx_error *err)
{
	SBX_EACH(folder, folders)
		if (!*program && find_among(*folder, name, program, err) < 0)
			return -1;
	if (!folders->text || *folders->text != '/')
		return 0;

	SBX_AUTO_FREE char *path = sbx_path_join(folders->text, name);

	if (access(path, F_OK) < 0 && errno == ENOENT)
		return 0;
	if (sbx_owner_check(path, SBX_OWNER_ROOT, err) < 0)
		return sbx_yaml_blame(folders, err);
	*program = SBX_TAKE(path);
	return 0;
}

/* Any admin file switches SANDBOX_HELPER_PATH off. */
static int find_replacement(const char *name, char **program, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_place(SBX_PLACE_ADMIN, SBX_ADMIN_FILE);
	const char *search_path = getenv("SANDBOX_HELPER_PATH");
	SBX_AUTO(sbx_buffer) text = { 0 };
	SBX_AUTO(sbx_yaml) root = { 0 };
	int found = sbx_owned_file_read(path, SBX_OWNER_ROOT, &text, err);

	if (found == 0 && search_path)
		*program = sbx_program_find(name, search_path);
	if (found <= 0)
		return found;
	if (sbx_yaml_parse(path, text.data, text.length, &root, err) < 0)
		return -1;

	const struct sbx_yaml *helpers = sbx_yaml_member(&root, "helpers");

	return helpers ? find_among(helpers, name, program, err) : 0;
}

char *sbx_stage_locate(const char *stage, struct sbx_error *err)
{
	SBX_AUTO_FREE char *name = sbx_format("sbx-%s", stage);
	SBX_AUTO_FREE char *ours = sbx_place(SBX_PLACE_LIBEXEC, name);
	char *theirs = NULL;
	bool is_ours = !strchr(stage, '/') && access(ours, X_OK) == 0;
	bool is_runtime = !strchr(stage, '/') && sbx_after(stage, SBX_RUNTIME_STAGE);

	if ((is_ours || is_runtime) && find_replacement(name, &theirs, err) < 0)
		return NULL;
	if (theirs || is_ours)
		return theirs ? theirs : SBX_TAKE(ours);
	sbx_fail(err, "usage", "there is no stage called %s", stage);
	return NULL;
}
