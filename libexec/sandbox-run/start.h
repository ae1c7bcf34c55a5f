/* What `start` and `restart` share. */
#pragma once

#include "cli/command.h"

struct start_flags {
	bool refresh, new_snapshot, no_snapshot, yes;
};

extern const struct sbx_option start_options[];

SBX_MUST_CHECK int start_command(const struct start_flags *flags,
                                 const struct sbx_arguments *arguments, bool stop_first,
                                 struct sbx_error *err);
