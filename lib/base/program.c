#include "base/program.h"

#include "base/base.h"

#include <fcntl.h>
#include <signal.h>

void sbx_program_init(void)
{
	/* A file that we open must never land on a closed standard stream. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
			sbx_bug("cannot open /dev/null");
	signal(SIGPIPE, SIG_IGN);
	/* Were it ignored, the kernel would reap our children and we could not wait for them. */
	signal(SIGCHLD, SIG_DFL);
}
