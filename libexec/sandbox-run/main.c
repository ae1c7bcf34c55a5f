/*
 * sandbox run, create, connect, exec, start, stop, restart - begin and end stays in a sandbox
 * Trust: it finds the user's credentials and hands them to the supervisor. All that it reads from
 *        the sandbox is relayed as bytes, and filtered where it goes to a terminal.
 */
#include "commands.h"
#include "relay.h"

int main(int argc, char **argv)
{
	static const struct sbx_command *const commands[] = {
		&cmd_run,  &cmd_create,  &cmd_connect, &cmd_exec,   &cmd_start,
		&cmd_stop, &cmd_restart, &cmd_login,   &cmd_logout, NULL,
	};

	int status = sbx_command_main(argc, argv, commands);

	relay_pass_on_interrupt(status);
	return status;
}
