/*
 * sbx-pull - bring the work in a sandbox's copy back to the project, a branch or a patch
 * Input:  one request of workspace/pull.h.  Output: its reply.
 * Trust:  the sandbox chose every name and byte in the copy, and may still be changing them. They
 *         are read only through a snapshot, and git sees only files that we laid out from that.
 */
#include "pull.h"

int main(int argc, char **argv)
{
	static const struct sbx_verb verbs[] = {
		{ &sbx_pull_survey, run_survey }, { &sbx_pull_apply, run_apply },
		{ &sbx_pull_revert, run_revert }, { &sbx_pull_branch, run_branch },
		{ &sbx_pull_patch, run_patch },   { 0 },
	};

	return sbx_stage_main(argc, argv, verbs);
}
