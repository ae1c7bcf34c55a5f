#pragma once

#include "cli/command.h"

extern const struct sbx_command cmd_run, cmd_create, cmd_connect, cmd_exec;
extern const struct sbx_command cmd_start, cmd_stop, cmd_restart, cmd_login, cmd_logout;

/* Asks, or warns, if stopping the sandbox would interrupt a detached run. */
SBX_MUST_CHECK int confirm_stop(const char *name, struct sbx_error *err);
