#pragma once

#include "cli/command.h"

extern const struct sbx_command cmd_run, cmd_create, cmd_connect, cmd_exec;
extern const struct sbx_command cmd_start, cmd_stop, cmd_restart, cmd_login, cmd_logout;

/* Stops a sandbox, asking first if that interrupts a detached run. Returns 1 if it was running. */
SBX_MUST_CHECK int stop_sandbox(const char *name, bool assume_yes, struct sbx_error *err);
