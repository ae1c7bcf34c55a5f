#pragma once

#include "cli/command.h"

extern const struct sbx_command cmd_list, cmd_status, cmd_delete, cmd_recreate, cmd_prune;
extern const struct sbx_command cmd_config_save, cmd_config_list, cmd_config_restore;
