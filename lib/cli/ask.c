#include "cli/ask.h"

#include "cli/output.h"

#include <ctype.h>
#include <poll.h>
#include <signal.h>
#include <termios.h>

bool sbx_can_ask(void)
{
	return isatty(STDIN_FILENO) && isatty(STDERR_FILENO) &&
	       tcgetpgrp(STDIN_FILENO) == getpgrp();
}

/* A signal can come once the question shows and before the read has begun. */
static volatile sig_atomic_t was_interrupted;

static void interrupt_read(SBX_UNUSED int signal)
{
	was_interrupted = true;
}

/* No signal gets between the look at the flag and the wait. */
static bool await_answer(void)
{
	sigset_t all, usual;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &usual);
	if (!was_interrupted)
		ppoll(&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, NULL, &usual);
	sigprocmask(SIG_SETMASK, &usual, NULL);
	return !was_interrupted;
}

static int ask_once(const char *question, char *answer, size_t capacity)
{
	/* A sandbox can make the terminal type replies to its queries; they are no answer. */
	tcflush(STDIN_FILENO, TCIFLUSH);
	sbx_put(stderr, SBX_BOLD, "%s ", question);

	ssize_t length = await_answer() ? read(STDIN_FILENO, answer, capacity - 1) : -1;

	if (length <= 0) {
		sbx_end_line(stderr);
		return -1;
	}
	answer[length] = '\0';
	return tolower((unsigned char)answer[strspn(answer, " \t")]);
}

int sbx_ask(const char *letters, const char *format, ...)
{
	static const int signals[] = { SIGINT, SIGHUP, SIGTERM };
	struct sigaction interrupt = { .sa_handler = interrupt_read }, saved[SBX_COUNT(signals)];
	char answer[256];
	va_list arguments;
	int letter;

	va_start(arguments, format);
	SBX_AUTO_FREE char *question = sbx_vformat(format, arguments);
	va_end(arguments);

	fflush(stdout);
	was_interrupted = false;
	for (size_t i = 0; i < SBX_COUNT(signals); i++)
		sigaction(signals[i], &interrupt, &saved[i]);
	do
		letter = ask_once(question, answer, sizeof(answer));
	while (letter >= 0 && letter != '\n' && !(letter && strchr(letters, letter)));
	for (size_t i = 0; i < SBX_COUNT(signals); i++)
		sigaction(signals[i], &saved[i], NULL);
	return letter == '\n' ? letters[0] : letter;
}

int sbx_confirm(struct sbx_error *err, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	SBX_AUTO_FREE char *question = sbx_vformat(format, arguments);
	va_end(arguments);

	int answer = sbx_ask("ny", "%s [y/N]", question);

	return answer == 'y' ? 0
	                     : sbx_fail(err, answer < 0 ? "interrupted" : "declined",
	                                "nothing was changed");
}
