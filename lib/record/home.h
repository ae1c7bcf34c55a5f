/* The worktrees that a sandbox adds in its home, where no snapshot sees their files. */
#pragma once

#include "record/record.h"

/* Sorts `folders`, which are paths inside, and drops those that its home does not hold. */
void sbx_home_sift_worktrees(const struct sbx_record *record, struct sbx_strings *folders);
/* Adds a phrase for each. */
void sbx_home_name_worktrees(const struct sbx_strings *folders, struct sbx_strings *losses);

/* Adds a phrase for each piece of work that sbx_record_strip() would lose. */
void sbx_home_losses(const struct sbx_record *record, struct sbx_strings *losses);
