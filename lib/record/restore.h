/* Putting a sandbox's project back to a snapshot. */
#pragma once

#include "record/record.h"
#include "workspace/snapshot.h"

/* Calls sbx_snapshot_restore, with the record's project, store and masks added to `request`. */
SBX_MUST_CHECK int sbx_record_restore(const struct sbx_record *record,
                                      const struct sbx_restore_request *request,
                                      struct sbx_restored *restored, struct sbx_error *err);
