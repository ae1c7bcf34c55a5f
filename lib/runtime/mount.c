#include "runtime/mount.h"

static const char *const kinds[] = {
	"hide", "read_only", "writable", "layer", "scratch", "text", "link", NULL,
};

SBX_SHAPE(sbx_mount, SBX_ENUM(sbx_mount, kind, kinds, .required = true),
          SBX_BYTES(sbx_mount, target, .required = true), SBX_BYTES(sbx_mount, source),
          SBX_BYTES(sbx_mount, layer), SBX_BYTES(sbx_mount, text),
          SBX_BOOL(sbx_mount, owned, .sparse = true), SBX_BOOL(sbx_mount, scaffold, .sparse = true),
          SBX_BOOL(sbx_mount, optional, .sparse = true));

struct sbx_mount *sbx_mounts_add(struct sbx_mounts *mounts, enum sbx_mount_kind kind,
                                 const char *target, const char *source)
{
	struct sbx_mount *mount = SBX_PUSH(mounts);

	mount->kind = kind;
	mount->target = sbx_strdup(target);
	mount->source = sbx_strdup(source);
	return mount;
}

void sbx_mounts_add_all(struct sbx_mounts *mounts, const struct sbx_mounts *more)
{
	SBX_EACH(mount, more)
		sbx_shape_copy(&sbx_mount_shape, mount, SBX_PUSH(mounts));
}
