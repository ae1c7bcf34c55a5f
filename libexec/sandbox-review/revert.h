/* Taking back a piece of work. Undo takes back the sandbox's, and redo takes back the undo's. */
#pragma once

#include "cli/report.h"

enum direction {
	UNDO,
	REDO
};

struct revert_flags {
	bool yes, preview, force, keep_refs;
	struct sbx_report_flags report;
};

extern const struct sbx_option revert_options[];

SBX_MUST_CHECK int revert(const struct sbx_strings *words, enum direction direction,
                          const struct revert_flags *flags, struct sbx_error *err);
