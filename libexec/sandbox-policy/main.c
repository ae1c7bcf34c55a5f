/*
 * sandbox policy, sandbox pack - look at policy, and change the user's own
 * Trust: a sandbox may have written any file in the project, so their text is only ever shown
 *        escaped.
 */
#include "commands.h"

int main(int argc, char **argv)
{
	// clang-format off
	static const struct sbx_command *const commands[] = {
		&show_command,
		&explain_command,
		&check_command,
		&suggest_command,
		&allow_command,
		&block_command,
		&trust_command,
		&import_command,
		&export_command,
		&schema_command,
		&pack_list_command,
		&pack_show_command,
		&pack_validate_command,
		NULL,
	};
	// clang-format on

	return sbx_command_main(argc, argv, commands);
}
