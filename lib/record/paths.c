#include "record/saved.h"

#include "base/digest.h"
#include "base/path.h"
#include "base/places.h"

static char *state_path(const char *kind, const char *owner, const char *name)
{
	SBX_AUTO_FREE char *folder = sbx_path_join(kind, owner);
	SBX_AUTO_FREE char *below = sbx_path_join(folder, name);

	return sbx_place(SBX_PLACE_STATE, below);
}

char *sbx_sandbox_path(const char *sandbox, const char *name)
{
	return state_path("sandboxes", sandbox, name);
}

char *sbx_project_path(const char *project, const char *name)
{
	SBX_AUTO_FREE char *digest = sbx_digest_hex(project, strlen(project));

	digest[32] = '\0';
	return state_path("projects", digest, name);
}

char *sbx_saved_path(const char *sandbox, const char *id)
{
	return state_path("configs", sandbox, id);
}
