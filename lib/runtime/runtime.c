#include "runtime/runtime.h"

#include "base/file.h"

SBX_SHAPE(sbx_plan, SBX_TEXT(sbx_plan, hostname, .required = true),
          SBX_BYTES(sbx_plan, home, .required = true), SBX_STRUCT_LIST(sbx_plan, mounts, sbx_mount),
          SBX_INT(sbx_plan, scratch_bytes, .sparse = true),
          SBX_BOOL(sbx_plan, fixed_cores, .sparse = true), SBX_BOOL(sbx_plan, gpu, .sparse = true));

SBX_SHAPE(sbx_started, SBX_INT(sbx_started, pid), SBX_TEXT(sbx_started, user, .required = true),
          SBX_TEXT_LIST(sbx_started, layers), SBX_TEXT_LIST(sbx_started, warnings));

SBX_SHAPE(sbx_remount, SBX_STRUCT_LIST(sbx_remount, mounts, sbx_mount),
          SBX_BOOL(sbx_remount, only_bare, .sparse = true));

const struct sbx_call sbx_runtime_start = {
	"runtime-native",
	"start",
	&sbx_plan_shape,
	&sbx_started_shape,
};

const struct sbx_call sbx_runtime_mount = {
	"runtime-native",
	"mount",
	&sbx_remount_shape,
	&sbx_remount_shape,
};

/* The variable alone could have been exported on the host, and must never switch us off there. */
bool sbx_runtime_is_inside(void)
{
	SBX_AUTO(sbx_buffer) name = { 0 };
	struct sbx_error ignored;

	return getenv("SANDBOX_NAME") &&
	       sbx_file_read(AT_FDCWD, "/proc/1/comm", SBX_KIB, &name, &ignored) == 0 &&
	       sbx_equal(name.data, "sbx-init\n");
}
