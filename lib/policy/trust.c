#include "policy/trust.h"

#include "base/state.h"
#include "json/stored.h"

SBX_SHAPE(sbx_trust, SBX_STRUCT_LIST(sbx_trust, files, sbx_project_file));

static const struct sbx_stored stored = { &sbx_trust_shape, 1 };

int sbx_trust_load(const char *project, struct sbx_trust *trust, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_project_path(project, SBX_TRUST_FILE);

	if (sbx_stored_load(&stored, path, trust, err) == 0 || err->number == ENOENT)
		return 0;
	return sbx_hint(err, "'sandbox policy trust --remove' starts afresh");
}

int sbx_trust_save(const char *project, const struct sbx_trust *trust, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_project_path(project, "");
	SBX_AUTO_FREE char *path = sbx_project_path(project, SBX_TRUST_FILE);

	if (sbx_folder_make(folder, err) < 0)
		return -1;
	return sbx_stored_save(&stored, path, trust, SBX_DURABLE, err);
}

static struct sbx_project_file *find(const struct sbx_trust *trust, const char *path)
{
	SBX_EACH(file, &trust->files)
		if (sbx_equal(file->path, path))
			return file;
	return NULL;
}

bool sbx_trust_covers(const struct sbx_trust *trust, const char *path, const char *digest)
{
	const struct sbx_project_file *file = find(trust, path);

	return file && file->trusted && sbx_equal(file->digest, digest);
}

void sbx_trust_add(struct sbx_trust *trust, const char *path, const char *digest)
{
	struct sbx_project_file *file = find(trust, path);

	if (!file)
		file = SBX_PUSH(&trust->files);
	sbx_project_file_release(file);
	*file = (struct sbx_project_file){ sbx_strdup(path), sbx_strdup(digest), true };
}
