#pragma once

#include "record/record.h"
#include "workspace/snapshot.h"

/* The changes between two snapshots in the sandbox's store, with their flags. */
SBX_MUST_CHECK int list_changes(const struct sbx_record *record, const struct sbx_interval *tree,
                                bool patch, struct sbx_changes *changes, struct sbx_error *err);
