#include "workspace/work.h"

// clang-format off
SBX_SHAPE(sbx_interval, SBX_TEXT(sbx_interval, before), SBX_TEXT(sbx_interval, after));
SBX_SHAPE(sbx_work, SBX_STRUCT(sbx_work, tree, sbx_interval), SBX_STRUCT(sbx_work, git, sbx_interval));
// clang-format on
