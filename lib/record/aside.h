/* Changes to some paths that were taken out of the project, and can be brought back. */
#pragma once

#include "record/record.h"

/* Names the way back, on the disk, before anything moves. `span` ends with the present state. */
SBX_MUST_CHECK int sbx_aside_add(struct sbx_record *record, const struct sbx_strings *paths,
                                 const struct sbx_interval *span, enum sbx_aside_cause cause,
                                 struct sbx_error *err);
/* Drops what lies at or below the sorted `paths` from the asides with that cause. */
void sbx_aside_forget(struct sbx_record *record, const struct sbx_strings *paths,
                      enum sbx_aside_cause cause);
/* True if a run's change to `path` waits to be accepted. */
bool sbx_aside_holds(const struct sbx_record *record, const char *path);
/* Adds the paths of all such changes. */
void sbx_aside_list_sensitive(const struct sbx_record *record, struct sbx_strings *paths);
