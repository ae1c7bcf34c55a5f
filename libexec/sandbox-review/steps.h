/* The steps of a timeline, for people. */
#pragma once

#include "cli/report.h"
#include "record/timeline.h"

enum step_length {
	STEP_IN_BRIEF,
	STEP_IN_FULL
};

/* What was asked or called, its verdict and its hosts. */
void show_step(FILE *out, const struct sbx_step *step, bool is_first, enum step_length length);
void show_step_files(FILE *out, const struct sbx_step *step);

/* A line, if the latest thing to happen was an `undo --to`. */
void show_standing_undo(FILE *out, const struct sbx_record *record);

/* `sandbox review --step`. */
SBX_MUST_CHECK int review_step(const struct sbx_record *record, const char *number, bool diff,
                               size_t max_lines, const struct sbx_report_flags *report,
                               struct sbx_error *err);
