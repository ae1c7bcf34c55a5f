/* sandbox helper - run one stage from a script */
#include "cli/command.h"
#include "stage/stage.h"

static int run_helper(SBX_UNUSED const void *flags, const struct sbx_arguments *arguments,
                      struct sbx_error *err)
{
	char **words = arguments->words.items;
	const char *stage = sbx_after(words[0], "sbx-");
	SBX_AUTO_FREE char *program = sbx_stage_locate(stage ? stage : words[0], err);

	if (!program)
		return -1;
	execv(program, (char *[]){ program, words[1], NULL });
	return sbx_fail_errno(err, "run %s", program);
}

static const struct sbx_command helper = {
	.name = "helper",
	.usage = "STAGE [VERB]",
	.summary = "Run one stage, with JSON on stdin and stdout",
	.examples = (const char *const[]){ "echo '{}' | sandbox helper policy-resolve", NULL },
	.min_words = 1,
	.max_words = 2,
	.run = run_helper,
};

int main(int argc, char **argv)
{
	return sbx_command_main(argc, argv, (const struct sbx_command *const[]){ &helper, NULL });
}
