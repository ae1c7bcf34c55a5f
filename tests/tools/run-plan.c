/*
 * run-plan PLAN [--then MOUNTS | --terminal SCRIPT] COMMAND... - drive a runtime with no supervisor
 *
 * Starts the sandbox that the JSON file PLAN describes. Adds the mounts in the file MOUNTS, or runs
 * SCRIPT on a terminal until it ends or stops, and hangs up. Then runs the command with no input,
 * even if a mount failed.
 * The runtime's replies and any error go to stderr, as JSON. SANDBOX_RUNTIME chooses the runtime.
 */
#include "base/file.h"
#include "base/program.h"
#include "init/client.h"
#include "runtime/runtime.h"

static int call(const struct sbx_call *verb, const char *path, int handle, struct sbx_error *err)
{
	static void *request, *reply;
	const char *runtime = getenv("SANDBOX_RUNTIME") ?: SBX_NATIVE_RUNTIME;
	SBX_AUTO(sbx_buffer) text = { 0 };
	SBX_AUTO(sbx_stage) stage = { 0 };

	request = sbx_alloc(verb->request->size);
	reply = sbx_alloc(verb->reply->size);
	if (sbx_file_read(AT_FDCWD, path, SBX_JSON_MAX_BYTES, &text, err) < 0 ||
	    sbx_shape_parse(verb->request, text.data, text.length, request, err) < 0 ||
	    sbx_runtime_stage_start(&stage, runtime, verb, &(struct sbx_fds){ { handle }, 1 },
	                            err) < 0)
		return -1;
	sbx_stage_send(&stage, request);
	if (sbx_stage_receive(&stage, reply, err) < 0)
		return -1;
	return sbx_shape_write(verb->reply, reply, STDERR_FILENO, err);
}

static int start(const char *plan, int *pidfd, struct sbx_error *err)
{
	SBX_AUTO(sbx_fds) listeners = { 0 };
	int ends[2];

	if (sbx_socket_pair(ends) < 0)
		return sbx_fail_errno(err, "make the control socket");

	int started = call(&sbx_runtime_start, plan, ends[1], err);

	close(ends[1]);
	return started < 0 || sbx_init_await(ends[0], &listeners, pidfd, err) < 0 ? -1 : ends[0];
}

static int run(int control, char **argv, struct sbx_error *err)
{
	static struct sbx_process process = { .umask = 022 };
	SBX_AUTO_FD int channel = sbx_init_open_channel(control, err);
	SBX_AUTO(sbx_buffer) out = { 0 };
	struct sbx_streams streams;

	for (; *argv; argv++)
		sbx_strings_add(&process.argv, *argv);
	sbx_strings_add(&process.environment, "PATH=/usr/bin:/usr/sbin");
	if (channel < 0 || sbx_init_spawn(channel, &process, &streams, err) < 0)
		return -1;

	struct sbx_child child = { .in = streams.in, .out = streams.out, .errors = streams.errors };

	if (sbx_child_exchange(&child, NULL, 0, &out, &out, SBX_MIB, err) < 0)
		return -1;
	if (sbx_write_all(STDOUT_FILENO, out.data, out.length) < 0)
		return sbx_fail_errno(err, "write the output");
	return sbx_init_progress(channel).status;
}

static int run_on_terminal(int control, char *script, struct sbx_error *err)
{
	struct sbx_process process = {
		.argv = { (char *[]){ "/bin/sh", "-c", script }, 3 },
		.terminal = true,
		.terminal_errors = true,
	};
	SBX_AUTO_FD int channel = sbx_init_open_channel(control, err);
	struct sbx_streams streams;

	if (channel < 0 || sbx_init_spawn(channel, &process, &streams, err) < 0)
		return -1;

	struct sbx_progress progress = sbx_init_progress(channel);

	printf("%s %d\n", progress.state == SBX_PROCESS_STOPPED ? "stopped" : "exited",
	       progress.status);
	fflush(stdout);
	sbx_close(&streams.terminal);
	return 0;
}

static void show_error(const struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) document = { 0 };

	sbx_stage_print_error(err, &document);
	fputs(document.data, stderr);
}

static int run_plan(char **argv, struct sbx_error *err)
{
	bool mounts = sbx_equal(argv[2], "--then"), terminal = sbx_equal(argv[2], "--terminal");
	int pidfd, control = start(argv[1], &pidfd, err);

	if (control < 0 || (terminal && run_on_terminal(control, argv[3], err) < 0))
		return -1;
	if (mounts && call(&sbx_runtime_mount, argv[3], pidfd, err) < 0)
		show_error(err);

	int status = run(control, argv + (mounts || terminal ? 4 : 2), err);

	return status < 0 || sbx_init_stop(control, pidfd, 0, err) < 0 ? -1 : status;
}

int main(int argc, char **argv)
{
	struct sbx_error err;
	int status;

	sbx_program_init();
	if (argc < 3)
		return SBX_EXIT_USAGE;
	if ((status = run_plan(argv, &err)) >= 0)
		return status;
	show_error(&err);
	return sbx_error_status(&err);
}
