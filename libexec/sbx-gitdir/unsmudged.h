/* Filtered files that git inside has checked out as they are stored, for want of the filter. */
#pragma once

#include "intake.h"

/* Gives a notice if the user's working tree has any. Call this once the work is carried out. */
void unsmudged_tell(const struct repo *repo, const struct intake *intake);
