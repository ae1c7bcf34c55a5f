#include "logs.h"

#include "record/record.h"

#include <sys/mman.h>

int open_log(const char *sandbox, const char *name, int *log, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_sandbox_path(sandbox, name);

	*log = open(path, O_RDONLY | O_CLOEXEC);
	return *log < 0 && errno != ENOENT ? sbx_fail_errno(err, "read %s", path) : 0;
}

int seek_last_lines(int log, int64_t *wanted, line_test *counts, const void *context,
                    struct sbx_error *err)
{
	off_t size = log < 0 ? 0 : lseek(log, 0, SEEK_END), start = size;

	if (size == 0)
		return 0;

	char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, log, 0);

	if (text == MAP_FAILED)
		return sbx_fail_errno(err, "read the log");
	while (*wanted > 0 && start > 0) {
		const char *newline = memrchr(text, '\n', start - 1);
		off_t end = start;

		start = newline ? newline + 1 - text : 0;
		*wanted -= !counts || counts(text + start, end - start, context);
	}
	munmap(text, size);
	return lseek(log, start, SEEK_SET) < 0 ? sbx_fail_errno(err, "read the log") : 0;
}
