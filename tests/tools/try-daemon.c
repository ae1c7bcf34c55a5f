/*
 * try-daemon free|offline|online FOLDER - do what a daemon may and may not, and print the outcomes
 *
 * Unless it is free, it is confined to reading FOLDER. The current folder must hold a file "other".
 */
#include "confine/daemon.h"

#include <fcntl.h>
#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>

static void show(const char *what, bool worked)
{
	printf("%s=%s ", what, worked ? "yes" : "no");
}

static void *resolve(void *result)
{
	struct addrinfo *found;

	*(int *)result = getaddrinfo("localhost", "80", NULL, &found);
	return NULL;
}

static bool resolves_in_a_thread(void)
{
	pthread_t thread;
	int result = -1;

	return pthread_create(&thread, NULL, resolve, &result) == 0 &&
	       pthread_join(thread, NULL) == 0 && result == 0;
}

int main(int argc, char **argv)
{
	SBX_AUTO(sbx_strings) readable = { 0 };
	pid_t parent = getppid();
	struct sbx_error err;

	if (argc != 3)
		return SBX_EXIT_USAGE;
	sbx_strings_split(&readable, "/etc /usr /missing", ' ');
	sbx_strings_add(&readable, argv[2]);

	struct sbx_daemon_rights rights = { readable, .network = sbx_equal(argv[1], "online") };

	if (!sbx_equal(argv[1], "free") && sbx_confine_daemon(&rights, &err) < 0)
		sbx_bug(err.message);
	show("resolve", resolves_in_a_thread());
	show("granted", open(argv[2], O_RDONLY) >= 0);
	show("internet", socket(AF_INET, SOCK_STREAM, 0) >= 0);
	show("read", open("other", O_RDONLY) >= 0);
	show("write", open("other", O_WRONLY) >= 0);
	show("chmod", chmod("other", 0600) == 0);
	show("unix", socket(AF_UNIX, SOCK_STREAM, 0) >= 0);
	show("signal", kill(parent, 0) == 0);
	fflush(stdout);
	execl("/bin/echo", "echo", "exec=yes", NULL);
	puts("exec=no");
	return 0;
}
