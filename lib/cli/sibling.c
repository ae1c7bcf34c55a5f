#include "cli/sibling.h"

#include "base/places.h"
#include "base/process.h"

#include <signal.h>

int sbx_run_sibling(const char *command, const char *word, const char *flag, struct sbx_error *err)
{
	SBX_AUTO_FREE char *file = sbx_format("sandbox-%s", command);
	SBX_AUTO_FREE char *program = sbx_place(SBX_PLACE_LIBEXEC, file);
	SBX_AUTO(sbx_child) child = { 0 };
	struct sbx_spawn spawn = {
		.program = program,
		.argv = (const char *[]){ program, word, flag, NULL },
		.out = SBX_STREAM_STDERR,
		.errors = SBX_STREAM_INHERIT,
	};

	if (sbx_child_start(&child, &spawn, err) < 0)
		return -1;

	/* Ctrl-C belongs to the pager while that runs. */
	sighandler_t usual = signal(SIGINT, SIG_IGN);
	int status = sbx_child_wait(&child);

	signal(SIGINT, usual);
	return status;
}
