/*
 * sandbox run - start a sandbox and stand in for the process in it
 * Trust: it finds the user's credentials and hands them to the supervisor. All that it reads from
 *        the sandbox is relayed as bytes, and filtered where it goes to a terminal.
 */
#include "commands.h"

int main(int argc, char **argv)
{
	return sbx_command_main(argc, argv, (const struct sbx_command *const[]){ &cmd_run, NULL });
}
