#include "pager.h"

#include "base/list.h"
#include "cli/output.h"

#include <signal.h>

int pager_open(struct pager *pager, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) argv = { 0 };

	pager->stream = stdout;
	sbx_strings_split(&argv, getenv("PAGER") ? getenv("PAGER") : "less", ' ');
	if (!isatty(STDOUT_FILENO) || !argv.count)
		return 0;

	SBX_AUTO_FREE char *program = *argv.items[0] == '/'
	                                      ? sbx_strdup(argv.items[0])
	                                      : sbx_program_find(argv.items[0], getenv("PATH"));
	struct sbx_spawn spawn = {
		.program = program,
		.argv = (const char *const *)argv.items,
		.directory = "/", /* away from whatever the sandbox left in the project */
		.in = SBX_STREAM_PIPE,
		.out = SBX_STREAM_INHERIT,
		.errors = SBX_STREAM_INHERIT,
	};

	if (!program)
		return 0;
	setenv("LESS", "FRX",
	       0); /* as git has it: keep colours, and quit if one screen is enough */
	if (sbx_child_start(&pager->child, &spawn, err) < 0)
		return -1;
	signal(SIGINT, SIG_IGN);
	pager->stream = fdopen(sbx_take_fd(&pager->child.in), "w");
	if (!pager->stream)
		sbx_bug("out of memory");
	sbx_output_treat_as_terminal(pager->stream);
	return 0;
}

void pager_release(struct pager *pager)
{
	if (pager->child.pid > 0) {
		fclose(pager->stream);
		sbx_child_wait(&pager->child);
	}
}
