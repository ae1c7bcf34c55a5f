/*
 * sandbox list, status, delete, recreate, prune, config - look after the sandboxes that exist
 * Trust: records are ours, but may quote a sandbox's bytes. What a sandbox wrote is only ever
 *        removed here, never read.
 */
#include "commands.h"

int main(int argc, char **argv)
{
	static const struct sbx_command *const commands[] = {
		&cmd_list,        &cmd_status,      &cmd_delete,         &cmd_recreate, &cmd_prune,
		&cmd_config_save, &cmd_config_list, &cmd_config_restore, NULL,
	};

	return sbx_command_main(argc, argv, commands);
}
