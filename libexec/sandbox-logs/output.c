#include "logs.h"

#include "record/record.h"

#define CHUNK_BYTES (64 * SBX_KIB)

static int print_rest(struct output *output, int log, struct sbx_error *err)
{
	bool is_terminal = isatty(STDOUT_FILENO);
	char bytes[CHUNK_BYTES];
	ssize_t length = 0;

	while (log >= 0 && !ferror(stdout) && (length = read(log, bytes, sizeof(bytes))) > 0) {
		SBX_AUTO(sbx_buffer) shown = { 0 };

		if (is_terminal)
			sbx_screen_filter(&output->screen, bytes, length, &shown);
		else
			fwrite(bytes, 1, length, stdout);
		if (shown.length)
			fwrite(shown.data, 1, shown.length, stdout);
	}
	return length < 0 ? sbx_fail_errno(err, "read the log") : 0;
}

static bool is_same_file(int a, int b)
{
	struct stat first, second;

	return fstat(a, &first) == 0 && fstat(b, &second) == 0 && first.st_ino == second.st_ino;
}

int output_begin(struct output *output, int64_t lines, struct sbx_error *err)
{
	SBX_AUTO_FD int older = -1;

	if (open_log(output->sandbox, SBX_OUTPUT_LOG, &output->log, err) < 0 ||
	    open_log(output->sandbox, SBX_OUTPUT_LOG ".1", &older, err) < 0 ||
	    seek_last_lines(output->log, &lines, NULL, NULL, err) < 0)
		return -1;
	if (is_same_file(older, output->log))
		return 0;
	return seek_last_lines(older, &lines, NULL, NULL, err) < 0 ? -1
	                                                           : print_rest(output, older, err);
}

int output_catch_up(struct output *output, struct sbx_error *err)
{
	SBX_AUTO_FD int newest = -1;

	/* In this order: once there is a new log, nothing more is written to the old. */
	if (open_log(output->sandbox, SBX_OUTPUT_LOG, &newest, err) < 0 ||
	    print_rest(output, output->log, err) < 0)
		return -1;
	if (newest < 0 || is_same_file(newest, output->log))
		return 0;
	sbx_close(&output->log);
	output->log = sbx_take_fd(&newest);
	return print_rest(output, output->log, err);
}

void output_release(struct output *output)
{
	SBX_AUTO(sbx_buffer) reset = { 0 };

	sbx_screen_leave(&output->screen, &reset);
	if (reset.length)
		fputs(reset.data, stdout);
	sbx_screen_release(&output->screen);
	output->screen = (struct sbx_screen){ 0 };
	sbx_close(&output->log);
}
