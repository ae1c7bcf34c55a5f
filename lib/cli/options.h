/* The parts of sbx_command_main(). Private to this folder. */
#pragma once

#include "cli/command.h"

/* A command's options with the groups opened up, and --help last. */
struct sbx_options {
	SBX_LIST(struct sbx_option);
};

void sbx_options_gather(struct sbx_options *options, const struct sbx_command *command);
void sbx_options_release(struct sbx_options *options);

/* Returns 0, 1 if help was asked for, or -1. `argv` ends with NULL. */
SBX_MUST_CHECK int sbx_options_parse(const struct sbx_command *command, char **argv, void *flags,
                                     struct sbx_arguments *arguments, struct sbx_error *err);

void sbx_help_print(const struct sbx_command *command);
/* Lines for the dispatcher and the tests: the name, a tab, the summary, a tab, the options. */
void sbx_help_describe(const struct sbx_command *const *commands);
