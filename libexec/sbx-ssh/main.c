/*
 * sbx-ssh - lend a sandbox the keys in the user's SSH agent
 * Input:  prepare: an sbx_ssh_request.  relay: two connections (ssh/ssh.h).
 * Output: prepare: an sbx_ssh_setup.
 * Trust:  the configuration of git and ssh on the host is the user's. The sandbox chooses every
 *         byte on its connection.
 */
#include "parts.h"

static int prepare(const void *given, void *reply, struct sbx_error *err)
{
	const struct sbx_ssh_request *request = given;
	const struct sbx_git git = { .worktree = request->project };

	share_signing(&git, reply);
	return share_remotes(&git, reply, err);
}

int main(int argc, char **argv)
{
	static const struct sbx_verb verbs[] = {
		{ &sbx_ssh_prepare, prepare },
		{ &sbx_ssh_relay, relay },
		{ 0 },
	};

	return sbx_stage_main(argc, argv, verbs);
}
