#include "relay.h"

#include "base/clock.h"
#include "base/file.h"
#include "keys.h"
#include "notice.h"
#include "paste.h"

#include <signal.h>
#include <sys/signalfd.h>

/* How long a program gets to notice a size, and how long if it draws nothing. */
#define REDRAW_MS 50
#define LATE_REDRAW_MS 10000

enum slot {
	SLOT_IN,
	SLOT_OUT,
	SLOT_ERRORS,
	SLOT_SIGNALS,
	SLOT_CHANNEL,
	SLOT_NOTICES,
	SLOT_COUNT
};
#define PUMP_COUNT SLOT_SIGNALS

struct relay {
	const struct relay_request *request;
	int channel, signals;
	sigset_t usual_mask;
	struct sbx_streams *streams;
	struct pump pumps[PUMP_COUNT];
	struct sbx_screen screens[PUMP_COUNT];
	struct notices notices;
	struct termios modes; /* the shell's, while the terminal is `raw` */
	bool raw;
	bool suspending, interrupted, detaching;
	bool typed_interrupt; /* the last key was Ctrl-C */
	int64_t kill_at_ms;
	int64_t widen_at_ms; /* until then, or until it draws, the program has a column less */
};

/* Whom an interrupt has yet to reach: us, our whole job (0), or nobody (-1). */
static pid_t owed_interrupt = -1;

bool relay_has_terminal(void)
{
	return isatty(STDOUT_FILENO) && tcgetpgrp(STDIN_FILENO) == getpgrp();
}

static void emit(struct relay *relay, enum slot slot,
                 void (*sequence)(const struct sbx_screen *, struct sbx_buffer *))
{
	SBX_AUTO(sbx_buffer) bytes = { 0 };

	sequence(&relay->screens[slot], &bytes);
	/* A terminal that has hung up needs no restoring. */
	SBX_UNUSED int ignored = sbx_write_all((int)slot, bytes.data, bytes.length);
}

static void copy_size(const struct relay *relay)
{
	struct winsize size;

	if (relay->streams->terminal < 0 || ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) < 0)
		return;
	size.ws_col -= relay->widen_at_ms && size.ws_col > 1;
	ioctl(relay->streams->terminal, TIOCSWINSZ, &size);
}

static void widen(struct relay *relay)
{
	if (!relay->widen_at_ms)
		return;
	relay->widen_at_ms = 0;
	copy_size(relay);
}

static void take_terminal(struct relay *relay)
{
	/* After `bg`, this stops us until `fg`, as it would any program that wants the terminal. */
	if (relay->streams->terminal < 0 || tcdrain(STDIN_FILENO) < 0 ||
	    tcgetattr(STDIN_FILENO, &relay->modes) < 0)
		return;

	struct termios raw = relay->modes;

	cfmakeraw(&raw);
	relay->raw = tcsetattr(STDIN_FILENO, TCSADRAIN, &raw) == 0;
	emit(relay, SLOT_OUT, sbx_screen_resume);
	copy_size(relay);
}

static void return_terminal(struct relay *relay)
{
	widen(relay);
	notices_leave(&relay->notices);
	emit(relay, SLOT_OUT, sbx_screen_leave);
	emit(relay, SLOT_ERRORS, sbx_screen_leave);
	/* Unread input may be the terminal's replies to the sandbox, which the shell must not get.
	 */
	if (relay->raw)
		tcsetattr(STDIN_FILENO, TCSAFLUSH, &relay->modes);
	relay->raw = false;
}

static void forward(const struct relay *relay, int signal)
{
	struct sbx_error gone; /* which the channel then reports */
	SBX_UNUSED int ignored = sbx_init_signal(relay->channel, signal, &gone);
}

/* Both the shell and the kernel send the signal, and the second must not stop the handover. */
static void detach_for_hangup(struct relay *relay)
{
	signal(SIGHUP, SIG_IGN);
	relay->detaching = true;
}

static void on_signal(struct relay *relay)
{
	struct signalfd_siginfo caught;

	if (read(relay->signals, &caught, sizeof(caught)) != sizeof(caught))
		return;

	int signal = (int)caught.ssi_signo;
	/* One Ctrl-C may only cancel a step; a second one means it. */
	bool ends =
		signal == SIGTERM || signal == SIGHUP || (signal == SIGINT && relay->interrupted);

	if (signal == SIGWINCH)
		copy_size(relay);
	else if (signal == SIGHUP && relay->raw && relay->request->detach_on_hangup)
		detach_for_hangup(relay);
	else if (signal != SIGTTIN)
		forward(relay, signal);
	relay->suspending |= signal == SIGTSTP;
	relay->interrupted |= signal == SIGINT;
	if (ends && !relay->kill_at_ms)
		relay->kill_at_ms = sbx_clock_ms(CLOCK_MONOTONIC) + SBX_GRACE_MS;
}

static void on_notice(struct relay *relay)
{
	if (relay->raw)
		notice_to_terminal(&relay->notices, &relay->pumps[SLOT_OUT]);
	else
		notice_to_stderr(&relay->notices, &relay->pumps[SLOT_ERRORS]);
}

/* Returns false if we were told to end while a reader was not reading. */
static bool drain(struct relay *relay)
{
	for (enum slot slot = SLOT_OUT; slot <= SLOT_ERRORS; slot++) {
		while (!pump_drain(&relay->pumps[slot], relay->signals,
		                   sbx_clock_until_ms(relay->kill_at_ms))) {
			if (sbx_clock_until_ms(relay->kill_at_ms) == 0)
				return false;
			on_signal(relay);
		}
	}
	return true;
}

/* The process has stopped, so we do too, and the user's shell takes over until `fg`. */
static void suspend(struct relay *relay)
{
	sigset_t stop;

	drain(relay);
	return_terminal(relay);
	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	/* Ctrl-Z would have reached the whole job, the script that started us included. */
	kill(relay->suspending ? getpid() : 0, SIGTSTP);
	sigprocmask(SIG_UNBLOCK, &stop, NULL);
	sigprocmask(SIG_BLOCK, &stop, NULL);
	relay->suspending = false;
	take_terminal(relay);
	forward(relay, SIGCONT);
}

static int catch_signals(struct relay *relay, struct sbx_error *err)
{
	/* With SIGTTIN blocked, a job in the background reads an end of file and is not stopped. */
	static const int signals[] = {
		SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGTSTP, SIGUSR1, SIGUSR2, SIGWINCH, SIGTTIN,
	};
	struct sigaction action;
	sigset_t caught;

	sigemptyset(&caught);
	for (size_t i = 0; i < SBX_COUNT(signals); i++)
		if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&caught, signals[i]); /* so that nohup keeps its meaning */
	sigprocmask(SIG_BLOCK, &caught, &relay->usual_mask);
	relay->signals = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
	return relay->signals < 0 ? sbx_fail_errno(err, "catch signals") : 0;
}

static void connect_output(struct relay *relay, enum slot slot, int *end)
{
	pump_init(&relay->pumps[slot], *end, (int)slot, end,
	          isatty((int)slot) ? &relay->screens[slot] : NULL);
}

static void connect_streams(struct relay *relay, bool no_input)
{
	struct sbx_streams *streams = relay->streams;
	const int ends[] = { streams->terminal, streams->in, streams->out, streams->errors };

	for (size_t i = 0; i < SBX_COUNT(ends); i++)
		if (ends[i] >= 0)
			fcntl(ends[i], F_SETFL, O_NONBLOCK);
	if (no_input)
		sbx_close(&streams->in);
	connect_output(relay, SLOT_ERRORS, &streams->errors);
	if (streams->terminal < 0) {
		pump_init(&relay->pumps[SLOT_IN], STDIN_FILENO, streams->in, &streams->in, NULL);
		connect_output(relay, SLOT_OUT, &streams->out);
		return;
	}
	relay->screens[SLOT_OUT].kind = SBX_SCREEN_FULL;
	pump_init(&relay->pumps[SLOT_IN], STDIN_FILENO, streams->terminal, NULL, NULL);
	pump_init(&relay->pumps[SLOT_OUT], streams->terminal, STDOUT_FILENO, NULL,
	          &relay->screens[SLOT_OUT]);
}

static void look_at_keys(struct relay *relay)
{
	const struct relay_request *request = relay->request;
	struct sbx_buffer *typed = &relay->pumps[SLOT_IN].pending;
	struct sbx_error err;

	if (!relay->raw || !typed->length)
		return;
	if (request->paste_into &&
	    paste_image(request->paste_into, &relay->screens[SLOT_OUT], typed, &err) < 0) {
		sbx_prefix(&err, "no image was pasted");
		notice_of_our_own(&relay->notices, &relay->pumps[SLOT_OUT], err.message);
	}
	relay->detaching |= request->detachable && keys_have_control(typed, '\\');
	relay->typed_interrupt = (cc_t)typed->data[typed->length - 1] == relay->modes.c_cc[VINTR];
}

static int wait_for_exit(struct relay *relay, struct sbx_error *err)
{
	for (;;) {
		int left_ms = sbx_clock_until_ms(relay->kill_at_ms);
		struct pollfd slots[SLOT_COUNT] = {
			[SLOT_SIGNALS] = { relay->signals, POLLIN },
			[SLOT_CHANNEL] = { relay->channel, POLLIN },
			[SLOT_NOTICES] = { relay->notices.fd, POLLIN },
		};

		if (left_ms == 0) {
			forward(relay, SIGKILL);
			return 128 + SIGKILL;
		}
		for (size_t i = 0; i < PUMP_COUNT; i++)
			slots[i] = pump_wish(&relay->pumps[i]);
		if (left_ms < 0)
			left_ms = sbx_clock_until_ms(relay->widen_at_ms);
		if (SBX_RETRY(poll(slots, SLOT_COUNT, left_ms)) < 0)
			return sbx_fail_errno(err, "wait for the sandbox");
		if (slots[SLOT_OUT].revents || sbx_clock_until_ms(relay->widen_at_ms) == 0)
			widen(relay);
		for (size_t i = 0; i < PUMP_COUNT; i++)
			if (slots[i].revents)
				pump_move(&relay->pumps[i]);
		if (slots[SLOT_SIGNALS].revents)
			on_signal(relay);
		if (slots[SLOT_NOTICES].revents)
			on_notice(relay);
		if (slots[SLOT_IN].revents & POLLIN)
			look_at_keys(relay);
		if (relay->detaching)
			return RELAY_DETACHED;
		if (!slots[SLOT_CHANNEL].revents)
			continue;

		struct sbx_progress progress = sbx_init_progress(relay->channel);

		if (progress.state == SBX_PROCESS_EXITED)
			return progress.status;
		if (relay->raw || relay->suspending)
			suspend(relay);
	}
}

static void relay_release(struct relay *relay)
{
	for (size_t i = 0; i < PUMP_COUNT; i++) {
		pump_release(&relay->pumps[i]);
		sbx_screen_release(&relay->screens[i]);
	}
	/* A signal that came too late for the process was not meant for what follows it. */
	for (struct signalfd_siginfo late; read(relay->signals, &late, sizeof(late)) > 0;)
		;
	sbx_close(&relay->signals);
	sigprocmask(SIG_SETMASK, &relay->usual_mask, NULL);
}

/* A program draws its whole screen again when the size changes, so for a moment it does. */
static void prepare_redraw(struct relay *relay, const char *modes)
{
	SBX_AUTO(sbx_buffer) only_tracked = { 0 };
	struct winsize outer, inner;

	sbx_screen_filter(&relay->screens[SLOT_OUT], modes, strlen(modes), &only_tracked);
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &outer) < 0 ||
	    ioctl(relay->streams->terminal, TIOCGWINSZ, &inner) < 0 || inner.ws_col != outer.ws_col)
		return;
	relay->widen_at_ms = sbx_clock_ms(CLOCK_MONOTONIC) + LATE_REDRAW_MS;
	copy_size(relay);
	poll(NULL, 0, REDRAW_MS);
}

static char *remember_modes(const struct relay *relay)
{
	struct sbx_buffer modes = { 0 };

	sbx_screen_resume(&relay->screens[SLOT_OUT], &modes);
	return sbx_buffer_take(&modes);
}

int relay_process(struct handle *handle, const struct relay_request *request, struct sbx_error *err)
{
	SBX_AUTO(relay) relay = { request, handle->channel, -1, .streams = &handle->streams,
		                  .notices = { handle->notices, request->sandbox } };

	if (catch_signals(&relay, err) < 0 ||
	    (!handle->modes && relay_spawn(handle, request, err) < 0))
		return -1;
	connect_streams(&relay, request->no_input);
	if (handle->modes)
		prepare_redraw(&relay, handle->modes);
	take_terminal(&relay);

	int status = wait_for_exit(&relay, err);

	if (!drain(&relay) && status == 0)
		status = 128 + SIGKILL;
	return_terminal(&relay);
	if (status == RELAY_DETACHED)
		sbx_replace(&handle->modes, remember_modes(&relay));
	if (relay.typed_interrupt || relay.interrupted)
		owed_interrupt = relay.typed_interrupt ? 0 : getpid();

	int failure = relay.pumps[SLOT_OUT].failure;

	return failure ? sbx_fail(err, "output_lost", "cannot write the command's output: %s",
	                          strerror(failure))
	               : status;
}

void relay_pass_on_interrupt(int status)
{
	if (owed_interrupt >= 0 && status == 128 + SIGINT)
		kill(owed_interrupt, SIGINT);
}
