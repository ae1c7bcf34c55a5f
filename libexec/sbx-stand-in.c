/*
 * sbx-stand-in - take the place of a program that must run on the host, from inside the sandbox
 * Input:  the name and the arguments that it was called with.
 * Output: what sbx-errand sends. A command that is none of host_commands runs inside instead.
 * Trust:  none is put in it; sbx-errand checks everything again.
 */
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/socket.h"
#include "wire/errand.h"

#include <signal.h>
#include <sys/socket.h>

static int connection = -1;
static volatile sig_atomic_t last_signal;

static int refuse(const char *name, const char *why)
{
	dprintf(STDERR_FILENO, "sandbox: %s: %s\n", name, why);
	return SBX_ERRAND_REFUSED;
}

static char *find_inside(const char *name)
{
	SBX_AUTO(sbx_strings) folders = { 0 };

	sbx_strings_split(&folders, getenv("PATH"), ':');
	SBX_EACH(folder, &folders) {
		SBX_AUTO_FREE char *program = sbx_program_find(name, *folder);
		SBX_AUTO_FREE char *real = program ? realpath(program, NULL) : NULL;

		if (real && !sbx_path_within(real, SBX_STAND_INS))
			return SBX_TAKE(program);
	}
	return NULL;
}

static int run_inside(char **argv, const struct sbx_strings *patterns)
{
	const char *name = argv[0];
	SBX_AUTO_FREE char *program = find_inside(name);
	SBX_AUTO_FREE char *list = sbx_strings_join(patterns, ", ");

	if (program) {
		argv[0] = program; /* some find their files by it */
		execv(program, argv);
		return refuse(name, strerror(errno));
	}
	dprintf(STDERR_FILENO, "sandbox: there is no %s in here, and the host runs only: %s\n",
	        name, list);
	return SBX_ERRAND_NOT_FOUND;
}

// NOLINTBEGIN(bugprone-signal-handler): it takes errno for a call that is not safe
static void forward(int signal)
{
	int usual_errno = errno;

	last_signal = signal;
	send(connection, &(char){ (char)signal }, 1, MSG_DONTWAIT | MSG_NOSIGNAL);
	errno = usual_errno;
}
// NOLINTEND(bugprone-signal-handler)

static void catch_signals(void)
{
	static const int signals[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP };

	for (size_t i = 0; i < SBX_COUNT(signals); i++)
		if (signal(signals[i], forward) == SIG_IGN)
			signal(signals[i], SIG_IGN);
}

/* A shell stops its script only if the program has really died of the signal. */
static int leave_with(int status)
{
	if (last_signal && status == 128 + last_signal) {
		signal(last_signal, SIG_DFL);
		raise(last_signal);
	}
	return status;
}

static int relay(const char *name)
{
	static unsigned char packet[SBX_ERRAND_PACKET_BYTES];
	ssize_t length;

	/* A signal that the other side never read resets the connection, ahead of what it sent. */
	while ((length = sbx_socket_receive(connection, packet, sizeof(packet), NULL)) > 1 ||
	       (length < 0 && errno == ECONNRESET)) {
		if (length < 0)
			continue;
		if (*packet == SBX_REPLY_STATUS)
			return leave_with(packet[1]);
		if (sbx_write_all(*packet, packet + 1, length - 1) < 0 && *packet == SBX_REPLY_OUT)
			return refuse(name, "its output cannot be written");
	}
	return refuse(name, "the host gave no answer");
}

static int run_outside(char **argv)
{
	SBX_AUTO_FD int folder = open(SBX_ERRAND_FOLDER, O_PATH | O_CLOEXEC);
	SBX_AUTO_FREE char *here = getcwd(NULL, 0);
	SBX_AUTO(sbx_buffer) request = { 0 };

	sbx_buffer_add(&request, here ?: "", strlen(here ?: "") + 1);
	for (char **word = argv; *word; word++)
		sbx_buffer_add(&request, *word, strlen(*word) + 1);
	if (request.length > SBX_ERRAND_PACKET_BYTES)
		return refuse(argv[0], "that is too long to show to the user");
	connection = sbx_socket_connect(folder, SBX_ERRAND_SOCKET);
	if (connection < 0 || sbx_socket_send(connection, request.data, request.length, NULL) < 0)
		return refuse(argv[0], "the host cannot be reached");
	catch_signals();
	return relay(argv[0]);
}

int main(int argc, char **argv)
{
	SBX_AUTO(sbx_strings) patterns = { 0 };
	SBX_AUTO(sbx_buffer) text = { 0 };
	struct sbx_error err;

	if (argc < 1)
		return SBX_EXIT_USAGE;
	argv[0] = (char *)sbx_path_name(argv[0]);
	if (sbx_equal(argv[0], SBX_LINK_OPENER))
		return run_outside(argv);
	if (sbx_file_read(AT_FDCWD, SBX_HOST_COMMANDS, SBX_MIB, &text, &err) < 0)
		return refuse(argv[0], "this is no sandbox with host_commands");
	sbx_strings_split(&patterns, text.data, '\n');
	return sbx_host_command_matches(&patterns, argv) ? run_outside(argv)
	                                                 : run_inside(argv, &patterns);
}
