#include "event/event.h"

static const char *const kinds[] = { "notice", "allowed", "refused", "failed", "closed", NULL };

SBX_SHAPE(sbx_event, SBX_INT(sbx_event, time_ms), SBX_ENUM(sbx_event, kind, kinds),
          SBX_TEXT(sbx_event, host), SBX_INT(sbx_event, port, .sparse = true),
          SBX_TEXT(sbx_event, code), SBX_TEXT(sbx_event, detail), SBX_TEXT(sbx_event, remedy),
          SBX_INT(sbx_event, count, .sparse = true), SBX_INT(sbx_event, sent_bytes, .sparse = true),
          SBX_INT(sbx_event, received_bytes, .sparse = true));
