#include "workspace/watch.h"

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
// clang-format on

const struct sbx_call sbx_watch = { "watchd" };
