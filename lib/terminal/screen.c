#include "terminal/screen.h"

#include "base/text.h"

#define ESC '\033'
#define SHIFT_OUT '\016' /* to the other character set */
#define CSI "\033["
#define REPLACEMENT "\xef\xbf\xbd"
#define SEQUENCE_MAX_BYTES (4 * SBX_KIB)
#define KEYBOARD_MAX_DEPTH 64
#define ALTERNATE_SCREENS 0x7 /* the first three of `modes` */

/* Modes that a shell would suffer from. The alternate screens are left first. */
// clang-format off
static const struct {
	int number;
	bool usually_on;
	bool standard; /* and so written without the question mark of DEC's private ones */
} modes[] = {
	{ 1049 }, { 1047 }, { 47 }, { 1 }, { 5 }, { 6 }, { 7, true }, { 9 }, { 25, true }, { 69 },
	{ 1000 }, { 1002 }, { 1003 }, { 1004 }, { 1005 }, { 1006 }, { 1007 }, { 1015 }, { 1016 },
	{ 2004 }, { 2026 }, { 2031 }, { 2048 },
	{ 2, .standard = true }, { 4, .standard = true }, { 12, true, .standard = true },
	{ 20, .standard = true },
};
// clang-format on

/* Operating system commands that may pass: titles, links, notifications and prompt marks. */
static const int harmless_commands[] = { 0, 1, 2, 8, 9, 99, 133, 777 };
/* Colours may be asked about but not set: text in the colour of its background is hidden. */
static const int colour_commands[] = { 4, 10, 11, 12 };
/* Window operations that only report a size or keep a title. */
static const int harmless_window_operations[] = { 14, 16, 18, 22, 23 };

#define IS_AMONG(number, table) is_among(number, table, SBX_COUNT(table))

static bool is_among(long number, const int *table, size_t count)
{
	while (count--)
		if (table[count] == number)
			return true;
	return false;
}

static bool is_between(char byte, char first, char last)
{
	return byte >= first && byte <= last;
}

static void track_modes(struct sbx_screen *screen, const char *parameters, bool on)
{
	bool standard = *parameters != '?';
	const char *numbers = parameters + !standard;

	for (char *end;; numbers = end + 1) {
		long number = strtol(numbers, &end, 10);

		for (size_t i = 0; i < SBX_COUNT(modes); i++) {
			if (modes[i].number != number || modes[i].standard != standard)
				continue;
			screen->changed_modes &= ~(1U << i);
			screen->changed_modes |= (uint32_t)(on != modes[i].usually_on) << i;
		}
		if (*end != ';')
			return;
	}
}

static int small_number(const char *text, int max)
{
	long number = strtol(text, NULL, 10);

	return (int)SBX_MAX(0, SBX_MIN(number, max));
}

static bool is_alternate(const struct sbx_screen *screen)
{
	return screen->changed_modes & ALTERNATE_SCREENS;
}

static void track_keyboard(struct sbx_keyboard *keyboard, const char *parameters)
{
	int number = small_number(parameters + 1, KEYBOARD_MAX_DEPTH);

	if (*parameters == '>' || *parameters == '=')
		keyboard->flags = number;
	if (*parameters == '>' && keyboard->depth < KEYBOARD_MAX_DEPTH)
		keyboard->depth++;
	if (*parameters == '<') {
		keyboard->depth -= SBX_MIN(keyboard->depth, SBX_MAX(number, 1));
		keyboard->flags *= keyboard->depth > 0;
	}
}

/* `parameters` runs up to and including `final`. */
static bool admit_control_sequence(struct sbx_screen *screen, const char *parameters, char final)
{
	bool is_plain = parameters[strspn(parameters, "0123456789;:")] == final;

	screen->styled |= final == 'm' && is_plain;
	if (screen->kind == SBX_SCREEN_TEXT)
		return is_plain && (final == 'm' || final == 'K');
	if (final == 'h' || final == 'l')
		track_modes(screen, parameters, final == 'h');
	else if (final == 'u' && !is_plain)
		track_keyboard(&screen->keyboards[is_alternate(screen)], parameters);
	else if (final == 'm' && sbx_after(parameters, ">4"))
		screen->other_keys = parameters[2] == ';' ? small_number(parameters + 3, 3) : 0;
	else if (final == 'r' && is_plain)
		screen->margins = *parameters != 'r';
	else if (final == 'q' && *parameters != '>')
		screen->cursor_shape = true;
	else if (final == 't')
		return IS_AMONG(strtol(parameters, NULL, 10), harmless_window_operations);
	return final != 'i'; /* which pipes the screen to a printer command */
}

static bool admit_command(const char *text, size_t length)
{
	char *rest;
	long number = strtol(text, &rest, 10);
	uint32_t codepoint;

	/* Where terminals differ on what ends a string, they would differ on what follows it. */
	for (size_t at = 0, size; at < length; at += size) {
		size = sbx_utf8_next(text + at, length - at, &codepoint);
		if (size == 0 || codepoint < ' ' || (codepoint >= 0x7f && codepoint <= 0x9f))
			return false;
	}
	if (!is_between(*text, '0', '9') || *rest != ';')
		return false;
	if (IS_AMONG(number, colour_commands))
		return text[length - 1] == '?' && strspn(text, "0123456789;?") == length;
	/* Of ConEmu's numbered extensions, one of which runs a program, only progress passes. */
	if (number == 9 && is_between(rest[1], '0', '9'))
		return sbx_after(rest, ";4;");
	return IS_AMONG(number, harmless_commands);
}

/* Each scanner returns the size of what starts at `at`, or 0 if more must come first. */

static size_t scan_string(const struct sbx_screen *screen, const char *at, bool *admitted)
{
	size_t length = strcspn(at + 2, "\a\033");
	const char *end = at + 2 + length;

	if (!*end || (*end == ESC && !end[1]))
		return 0;
	if (*end == ESC && end[1] != '\\')
		return end - at;
	*admitted =
		screen->kind == SBX_SCREEN_FULL && at[1] == ']' && admit_command(at + 2, length);
	return end - at + (*end == ESC ? 2 : 1);
}

static size_t scan_control_sequence(struct sbx_screen *screen, const char *at, bool *admitted)
{
	const char *end = at + 2;

	while (is_between(*end, ' ', '?'))
		end++;
	if (!is_between(*end, '@', '~'))
		return *end ? end - at : 0;
	*admitted = admit_control_sequence(screen, at + 2, *end);
	return end + 1 - at;
}

static size_t scan_escape(struct sbx_screen *screen, const char *at, bool *admitted)
{
	const char *end = at + 1;

	if (*end == '[')
		return scan_control_sequence(screen, at, admitted);
	if (*end && strchr("]PX^_k", *end))
		return scan_string(screen, at, admitted);
	while (is_between(*end, ' ', '/'))
		end++;
	if (!is_between(*end, '0', '~'))
		return *end ? end - at : 0;
	/* ESC % leaves UTF-8, after which ordinary letters hold control codes. */
	*admitted = screen->kind == SBX_SCREEN_FULL && at[1] != '%';
	if (*admitted && (at[1] == '=' || at[1] == '>'))
		screen->keypad = at[1] == '=';
	screen->styled |= *admitted && at[1] == '(';
	return end + 1 - at;
}

static size_t pass_character(struct sbx_screen *screen, const char *at, size_t left,
                             struct sbx_buffer *out)
{
	const char *controls =
		screen->kind == SBX_SCREEN_FULL ? "\a\b\t\n\v\f\r\016\017" : "\t\n\r";
	uint32_t codepoint;
	size_t size = sbx_utf8_next(at, left, &codepoint), whole = 1;

	while (whole < left && (at[whole] & 0xc0) == 0x80)
		whole++;
	if (size == 0 && whole == left && left < 4 && (unsigned char)*at >= 0xc2)
		return 0;
	screen->styled |= *at == SHIFT_OUT && screen->kind == SBX_SCREEN_FULL;
	if (size && (codepoint > 0x9f || is_between(*at, ' ', '~') || strchr(controls, *at)))
		sbx_buffer_add(out, at, size);
	else if (size == 0 || screen->kind == SBX_SCREEN_TEXT)
		sbx_buffer_add_text(out, REPLACEMENT);
	return SBX_MAX(size, 1);
}

static size_t pass_next(struct sbx_screen *screen, const char *at, size_t left,
                        struct sbx_buffer *out)
{
	bool admitted = false;
	size_t size = 0;

	if (screen->skipping) {
		size = strcspn(at, "\a\033");
		screen->skipping = size == left;
		if (size)
			return size;
	}
	while (is_between(at[size], ' ', '~'))
		size++;
	if (size == 0 && *at != ESC)
		return pass_character(screen, at, left, out);
	if (size == 0)
		size = scan_escape(screen, at, &admitted);
	if (size == 0 && left > SEQUENCE_MAX_BYTES) {
		screen->skipping = true;
		return left - (at[left - 1] == ESC);
	}
	if (*at != ESC || admitted)
		sbx_buffer_add(out, at, size);
	else if (size && screen->kind == SBX_SCREEN_TEXT)
		sbx_buffer_add_text(out, REPLACEMENT);
	return size;
}

void sbx_screen_filter(struct sbx_screen *screen, const char *bytes, size_t length,
                       struct sbx_buffer *out)
{
	struct sbx_buffer *pending = &screen->pending;
	size_t done = 0, size = 1;

	/* Terminals ignore NUL. Without it, the scanners can take the buffer as a string. */
	for (size_t at = 0; at < length; at += size + 1) {
		size = strnlen(bytes + at, length - at);
		sbx_buffer_add(pending, bytes + at, size);
	}
	while (done < pending->length &&
	       (size = pass_next(screen, pending->data + done, pending->length - done, out)))
		done += size;
	sbx_buffer_consume(pending, done);
}

static void switch_modes(const struct sbx_screen *screen, bool to_usual, struct sbx_buffer *out)
{
	for (size_t i = 0; i < SBX_COUNT(modes); i++)
		if (screen->changed_modes & 1U << i)
			sbx_buffer_addf(out, CSI "%s%d%c", modes[i].standard ? "" : "?",
			                modes[i].number,
			                modes[i].usually_on == to_usual ? 'h' : 'l');
}

static void leave_keyboard(const struct sbx_keyboard *keyboard, struct sbx_buffer *out)
{
	if (keyboard->depth)
		sbx_buffer_addf(out, CSI "<%du", keyboard->depth);
	else if (keyboard->flags)
		sbx_buffer_add_text(out, CSI "=0u");
}

static void resume_keyboard(const struct sbx_keyboard *keyboard, struct sbx_buffer *out)
{
	for (int i = 0; i < keyboard->depth; i++)
		sbx_buffer_addf(out, CSI ">%du", keyboard->flags);
	if (!keyboard->depth && keyboard->flags)
		sbx_buffer_addf(out, CSI "=%du", keyboard->flags);
}

void sbx_screen_leave(const struct sbx_screen *screen, struct sbx_buffer *out)
{
	if (is_alternate(screen))
		leave_keyboard(&screen->keyboards[1], out);
	if (screen->other_keys)
		sbx_buffer_add_text(out, CSI ">4m");
	if (screen->margins) /* which homes the cursor, so that is saved and restored */
		sbx_buffer_add_text(out, "\0337" CSI "r\0338");
	switch_modes(screen, true, out);
	leave_keyboard(&screen->keyboards[0], out);
	if (screen->keypad)
		sbx_buffer_add_text(out, "\033>");
	if (screen->cursor_shape)
		sbx_buffer_add_text(out, CSI "0 q");
	if (screen->styled)
		sbx_buffer_add_text(out, screen->kind == SBX_SCREEN_FULL ? "\033(B\017" CSI "m"
		                                                         : CSI "m");
}

void sbx_screen_resume(const struct sbx_screen *screen, struct sbx_buffer *out)
{
	resume_keyboard(&screen->keyboards[0], out);
	switch_modes(screen, false, out);
	if (is_alternate(screen))
		resume_keyboard(&screen->keyboards[1], out);
	if (screen->other_keys)
		sbx_buffer_addf(out, CSI ">4;%dm", screen->other_keys);
	if (screen->keypad)
		sbx_buffer_add_text(out, "\033=");
}

void sbx_screen_release(struct sbx_screen *screen)
{
	sbx_buffer_release(&screen->pending);
}
