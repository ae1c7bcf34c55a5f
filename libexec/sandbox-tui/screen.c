#include "screen.h"

#include "base/text.h"
#include "cli/table.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <time.h>
#include <wchar.h>

#define ESCAPE_DELAY_MS 25
#define GAP 2

static attr_t attributes[SBX_CYAN + 1] = { [SBX_BOLD] = A_BOLD, [SBX_DIM] = A_DIM };

static void choose_colours(void)
{
	static const short colours[] = {
		[SBX_RED] = COLOR_RED,
		[SBX_GREEN] = COLOR_GREEN,
		[SBX_YELLOW] = COLOR_YELLOW,
		[SBX_CYAN] = COLOR_CYAN,
	};

	if (*(getenv("NO_COLOR") ?: "") || start_color() == ERR || use_default_colors() == ERR)
		return;
	for (int style = SBX_RED; style <= SBX_CYAN; style++) {
		init_pair(style, colours[style], -1);
		attributes[style] = COLOR_PAIR(style);
	}
}

static void leave_and_die(int number)
{
	screen_leave();
	signal(number, SIG_DFL);
	raise(number);
}

int screen_open(struct sbx_error *err)
{
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
		sbx_fail(err, "usage", "the dashboard needs a terminal");
		return sbx_hint(err, "a script can use 'sandbox list' and 'sandbox activity'");
	}
	/* Like every command, we write UTF-8 whatever the locale. */
	if (!setlocale(LC_CTYPE, "") || !sbx_equal(nl_langinfo(CODESET), "UTF-8"))
		setlocale(LC_CTYPE, "C.UTF-8");
	use_tioctl(true);
	use_env(false);
	if (!newterm(NULL, stdout, stdin) || !tigetstr("cup")) {
		screen_leave();
		sbx_fail(err, "usage", "cannot draw on a terminal of the type '%s'",
		         getenv("TERM") ?: "");
		return sbx_hint(err, "set TERM to one that this machine knows, such as xterm");
	}
	signal(SIGABRT, leave_and_die);
	signal(SIGSEGV, leave_and_die);
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	typeahead(-1); /* or a key could put off a frame that counts as seen */
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	choose_colours();
	return 0;
}

void screen_leave(void)
{
	// NOLINTBEGIN(bugprone-signal-handler): after a crash, it is the last chance for the
	// terminal
	if (stdscr && !isendwin())
		endwin();
	// NOLINTEND(bugprone-signal-handler)
}

void screen_resume(void)
{
	/* After `bg`, this stops us until `fg`. */
	tcdrain(STDIN_FILENO);
	def_shell_mode();
	flushinp();
}

void screen_reset(void)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
		resize_term(size.ws_row, size.ws_col);
	clearok(curscr, true);
}

void screen_ring(void)
{
	if (!isendwin())
		beep();
}

int screen_key(void)
{
	static const int keys[][2] = {
		{ KEY_UP, UP },
		{ KEY_DOWN, DOWN },
		{ KEY_LEFT, LEFT },
		{ KEY_RIGHT, RIGHT },
		{ KEY_PPAGE, PAGE_UP },
		{ KEY_NPAGE, PAGE_DOWN },
		{ KEY_HOME, HOME },
		{ KEY_END, END },
		{ KEY_ENTER, ENTER },
		{ KEY_BTAB, UP },
		{ KEY_BACKSPACE, BACKSPACE },
	};
	wint_t key;
	int kind = get_wch(&key);

	if (kind == ERR)
		return NO_KEY;
	if (kind == OK)
		return key == '\b' || key == 0x7f ? BACKSPACE : (int)key ?: OTHER_KEY;
	for (size_t i = 0; i < SBX_COUNT(keys); i++)
		if (keys[i][0] == (int)key)
			return keys[i][1];
	return OTHER_KEY;
}

struct area screen_begin(void)
{
	if (isendwin()) {
		screen_reset();
		refresh();
	}
	erase();
	return (struct area){ 0, LINES };
}

void screen_show(void)
{
	refresh();
}

int screen_width(void)
{
	return COLS;
}

struct area area_take_top(struct area *area, int height)
{
	struct area taken = { area->top, SBX_MIN(height, area->height) };

	area->top += taken.height;
	area->height -= taken.height;
	return taken;
}

struct area area_take_bottom(struct area *area, int height)
{
	height = SBX_MIN(height, area->height);
	area->height -= height;
	return (struct area){ area->top + area->height, height };
}

/* ncurses would draw a blank for a character that the C library does not know. */
char *screen_escape(const char *bytes, size_t length)
{
	SBX_AUTO(sbx_buffer) safe = { 0 };
	struct sbx_buffer shown = { 0 };
	uint32_t codepoint;

	sbx_text_escape(&safe, bytes, length);
	for (size_t at = 0, size; at < safe.length; at += size) {
		size = sbx_utf8_next(safe.data + at, safe.length - at, &codepoint);
		if (wcwidth((wchar_t)codepoint) >= 0)
			sbx_buffer_add(&shown, safe.data + at, size);
		else
			for (size_t i = 0; i < size; i++)
				sbx_buffer_addf(&shown, "\\x%02x", (uint8_t)safe.data[at + i]);
	}
	return sbx_buffer_take(&shown);
}

struct pen pen_take(struct area *area)
{
	struct area row = area_take_top(area, 1);

	return (struct pen){ row.top, 1, row.height ? COLS - 1 : 0 };
}

void pen_select(struct pen *pen)
{
	pen->is_selected = true;
	if (pen->column <= pen->end)
		mvhline(pen->row, pen->column - 1, ' ' | A_REVERSE, pen->end - pen->column + 2);
}

void pen_put(struct pen *pen, enum sbx_style style, const char *format, ...)
{
	va_list arguments;

	if (pen->column >= pen->end)
		return;
	va_start(arguments, format);
	SBX_AUTO_FREE char *text = sbx_vformat(format, arguments);
	va_end(arguments);

	SBX_AUTO_FREE char *shown = screen_escape(text, strlen(text));
	size_t room = pen->end - pen->column, bytes, width = sbx_measure(shown, room, &bytes);
	bool is_cut = shown[bytes];

	if (is_cut)
		sbx_measure(shown, room - 1, &bytes);
	attrset((int)(pen->is_selected ? A_REVERSE : attributes[style]));
	mvaddnstr(pen->row, pen->column, shown, (int)bytes);
	addstr(is_cut ? "…" : "");
	attrset(A_NORMAL);
	pen->column += (int)(is_cut ? room : width);
}

void pen_cell(struct pen *pen, int width, enum sbx_style style, const char *text)
{
	struct pen cell = *pen;

	cell.end = SBX_MIN(pen->end, pen->column + abs(width));
	if (width < 0)
		cell.column += SBX_MAX(0, -width - (int)sbx_width(text));
	pen_put(&cell, style, "%s", text);
	pen->column += abs(width) + GAP;
}

void pen_clock(struct pen *pen, int64_t time_ms)
{
	time_t seconds = time_ms / 1000;
	const struct tm *local = localtime(&seconds);
	char clock[16] = "";

	if (local)
		strftime(clock, sizeof(clock), "%T", local);
	pen_cell(pen, (int)strlen(clock), SBX_DIM, clock);
}

void draw_rule(struct area *area, const char *format, ...)
{
	struct pen pen = pen_take(area);
	va_list arguments;

	va_start(arguments, format);
	SBX_AUTO_FREE char *title = sbx_vformat(format, arguments);
	va_end(arguments);

	pen_put(&pen, SBX_DIM, "─");
	pen_put(&pen, SBX_BOLD, " %s ", title);
	while (pen.column < pen.end)
		pen_put(&pen, SBX_DIM, "─");
}

void draw_placeholder(struct area area, const char *text)
{
	area_take_top(&area, SBX_MAX(0, area.height - 1) / 2);

	struct pen pen = pen_take(&area);

	pen.column = SBX_MAX(1, (COLS - (int)sbx_width(text)) / 2);
	pen_put(&pen, SBX_DIM, "%s", text);
}
