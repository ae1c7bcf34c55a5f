/* Writing into a private git directory while its sandbox runs, by the rules of git's own locks. */
#pragma once

#include "intake.h"

/*
 * Makes changes to refs, HEAD and the index there, and adds those that it made to *made. It leaves
 * out whatever git inside holds a lock on, or has changed since `intake` was read.
 */
SBX_MUST_CHECK int deliver(const struct repo *repo, const struct intake *intake,
                           const struct changes *changes, struct changes *made,
                           struct sbx_error *err);
