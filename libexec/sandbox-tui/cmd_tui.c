/* sandbox tui */
#include "commands.h"
#include "signals.h"
#include "view.h"

#include <signal.h>

/* A flood of events is drawn this often, and so is a flood of writes heard. */
#define FRAME_MS 40

enum slot {
	SLOT_KEYS,
	SLOT_SIGNALS,
	SLOT_FOLDERS,
	SLOT_COUNT
};

/* Nobody sees an ask meanwhile, so none should wait for us. */
static void suspend(void)
{
	screen_leave();
	watch_stop();
	raise(SIGSTOP);
	if (!terminal_is_lent())
		screen_resume();
	watch_start();
	note_change(NULL);
}

/* Returns the signal if it ends us, or else 0. */
static int take_signal(int signal)
{
	bool is_from_keyboard = signal == SIGINT || signal == SIGQUIT;

	asks_disturb();
	if (signal == SIGTSTP)
		suspend();
	else if (signal == SIGWINCH && !terminal_is_lent())
		screen_reset();
	else if (is_from_keyboard && terminal_awaits_enter())
		terminal_take_back();
	else if (signal != SIGWINCH && !(is_from_keyboard && terminal_is_lent()))
		return signal;
	return 0;
}

static void take_keys(void)
{
	int key;

	if (terminal_awaits_enter())
		terminal_take_back();
	else
		while (!terminal_is_lent() && !frame_has_quit() && (key = screen_key()))
			frame_take_key(key);
}

/* Returns true if it has drawn, or has nothing to draw on. */
static bool draw_if_due(void)
{
	static int64_t due_ms;

	if (now_ms() < due_ms) {
		wake_at(due_ms);
		return false;
	}
	due_ms = now_ms() + FRAME_MS;
	if (!terminal_is_lent())
		frame_draw();
	return true;
}

/* Returns the signal that ended it, or 0. */
static int serve(int signals)
{
	int folders = watch_start(), ending = 0;

	sandboxes_start();
	while (!ending && !frame_has_quit()) {
		bool is_drawn = draw_if_due();
		bool has_keys = !terminal_is_lent() || terminal_awaits_enter();
		struct pollfd slots[SLOT_COUNT] = {
			[SLOT_KEYS] = { has_keys ? STDIN_FILENO : -1, POLLIN },
			[SLOT_SIGNALS] = { signals, POLLIN },
			[SLOT_FOLDERS] = { is_drawn ? folders : -1, POLLIN },
		};

		jobs_poll(slots, SLOT_COUNT, take_timeout_ms());
		if (slots[SLOT_FOLDERS].revents)
			watch_take_changes();
		if (slots[SLOT_SIGNALS].revents)
			ending = take_signal(signals_next(signals));
		else if (slots[SLOT_KEYS].revents & ~POLLIN)
			ending = SIGHUP;
		else if (slots[SLOT_KEYS].revents)
			take_keys();
	}
	return ending;
}

/* A change would die of its closed pipe. Another signal gives up on it. */
static void finish_changes(int signals)
{
	struct pollfd slot = { signals, POLLIN };
	const struct job *job = job_find(JOB_CHANGE);

	if (job)
		sbx_line(stderr, SBX_DIM, "Waiting for %s", job->title);
	jobs_hand_over(JOB_CHANGE, job_print);
	while (job_find(JOB_CHANGE) || job_find(JOB_TERMINAL)) {
		jobs_poll(&slot, 1, -1);

		int signal = signals_next(signals);

		if (signal == SIGINT || signal == SIGTERM)
			return;
	}
}

static int run(SBX_UNUSED const void *flags, SBX_UNUSED const struct sbx_arguments *arguments,
               struct sbx_error *err)
{
	SBX_AUTO_FD int signals = signals_open(
		(const int[]){ SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH, 0 }, err);

	if (signals < 0 || screen_open(err) < 0)
		return -1;

	int ending = serve(signals);

	screen_leave();
	terminal_signal(ending);
	jobs_signal(JOB_LOOK, SIGTERM);
	finish_changes(signals);
	return ending ? 128 + ending : SBX_EXIT_OK;
}

const struct sbx_command cmd_tui = {
	.name = "tui",
	.usage = "",
	.summary = "Watch, answer and look after every sandbox on one screen",
	.examples = (const char *const[]){ "sandbox tui", NULL },
	.options = (const struct sbx_option[]){ { 0 } },
	.run = run,
};
