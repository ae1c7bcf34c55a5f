#include "timeline/follow.h"

// clang-format off
SBX_SHAPE(sbx_follow_request,
	SBX_BYTES(sbx_follow_request, log, .required = true),
	SBX_STRUCT(sbx_follow_request, take, sbx_take_request, .required = true),
	SBX_TEXT(sbx_follow_request, tree),
	SBX_TEXT(sbx_follow_request, git),
	SBX_BOOL(sbx_follow_request, begins_run),
	SBX_BYTES_LIST(sbx_follow_request, guarded),
	SBX_BYTES(sbx_follow_request, gitdir),
	SBX_STRUCT(sbx_follow_request, sync, sbx_gitdir_request, .sparse = true),
	SBX_BYTES(sbx_follow_request, gitdir_notes));

SBX_SHAPE(sbx_follow_order,
	SBX_STRUCT(sbx_follow_order, mark, sbx_mark, .required = true),
	SBX_BYTES_LIST(sbx_follow_order, masked, .sparse = true),
	SBX_BOOL(sbx_follow_order, walks, .sparse = true));
// clang-format on

SBX_SHAPE(sbx_followed, SBX_BYTES_LIST(sbx_followed, notices));

const struct sbx_call sbx_snapshot_follow = { "snapshot", "follow" };
