#include "resolver.h"

int hold_untrusted(struct resolver *resolver, struct sbx_layers *layers, struct sbx_error *err)
{
	bool locked = sbx_strings_has(&resolver->limits.admin.locked, SBX_LOCK_PROJECT_TRUST);

	SBX_EACH(layer, layers) {
		if (!layer->in_project)
			continue;
		if (!resolver->project_files.count &&
		    sbx_trust_load(resolver->request->project, &resolver->trust, err) < 0)
			return -1;

		struct sbx_project_file *file = SBX_PUSH(&resolver->project_files);

		file->path = sbx_strdup(layer->path);
		file->is_pack = layer->source == SBX_SOURCE_PACK;
		file->digest = sbx_layer_digest(layer);
		file->trusted =
			!locked && sbx_trust_covers(&resolver->trust, file->path, file->digest);
		if (!file->trusted)
			layer->held_by = locked ? SBX_SETTING(admin.locked)->key : SBX_LIMIT_TRUST;
	}
	return 0;
}
