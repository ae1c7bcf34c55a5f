#include "terminal/screen.h"
#include "unit.h"

#define BAD "\xef\xbf\xbd"

/* The result must not depend on how the bytes arrive, so each case is fed in every chunk size. */
static void assert_filtered(enum sbx_screen_kind kind, const char *input, const char *expected)
{
	size_t length = strlen(input);

	for (size_t chunk = 1; chunk <= length; chunk += 1 + chunk / 16) {
		SBX_AUTO(sbx_screen) screen = { .kind = kind };
		struct sbx_buffer out = { 0 };

		for (size_t at = 0; at < length; at += chunk)
			sbx_screen_filter(&screen, input + at, SBX_MIN(chunk, length - at), &out);

		SBX_AUTO_FREE char *shown = sbx_buffer_take(&out);

		assert_string_equal(shown, expected);
	}
}

TEST(drawing_passes)
{
	static const char drawing[] =
		"caf\xc3\xa9 \xf0\x9f\x98\x80\r\n\033[2J\033[1;31m\033[?25l\033[6n"
		"\033]0;title\a\033]8;;https://example.org\033\\\033]11;?\a\033(0";

	assert_filtered(SBX_SCREEN_FULL, drawing, drawing);
}

TEST(what_reaches_past_the_screen_is_dropped)
{
	static const char *const dropped[] = {
		"\033]52;c;?\a",                /* read the clipboard */
		"\033]52;c;cm0gLXJmIH4K\033\\", /* set it */
		"\033]052;c;?\a",
		"\033]1337;File=name=eA==:eA==\a",      /* save a file */
		"\033P@kitty-cmd{}\033\\",              /* remote control */
		"\033_Ga=T,t=f;L2V0Yy9wYXNzd2Q=\033\\", /* open a file */
		"\033[21t",                             /* type the title */
		"\033[5i",
		"\033]9;7;calc\a",
		"\033]10;#000000\a",
		"\033]0;x\302\234\302\23552;c;?\a", /* a string that ends early on some terminals */
		"\xc2\x9d",
		"\005",
		"\033%@",
	};

	for (size_t i = 0; i < SBX_COUNT(dropped); i++) {
		SBX_AUTO_FREE char *input = sbx_format("a%sb", dropped[i]);

		assert_filtered(SBX_SCREEN_FULL, input, "ab");
	}
}

TEST(dropping_one_thing_never_assembles_another)
{
	assert_filtered(SBX_SCREEN_FULL, "\033\005]52;c;?\a", "]52;c;?\a");
	assert_filtered(SBX_SCREEN_FULL, "\033\033[5i]52;c;?\a", "]52;c;?\a");
}

TEST(an_endless_string_is_skipped_to_its_end)
{
	SBX_AUTO_FREE char *input = sbx_format("a\033]52;c;%020000d\033[1mb", 0);

	assert_filtered(SBX_SCREEN_FULL, input, "a\033[1mb");
}

TEST(text_keeps_only_its_colours)
{
	assert_filtered(SBX_SCREEN_TEXT, "\033[32mok\033[m\t\033[2A\033]0;t\a\b\xff.\n",
	                "\033[32mok\033[m\t" BAD BAD BAD BAD ".\n");
}

static void assert_undone(const char *input, const char *leaving, const char *resuming)
{
	SBX_AUTO(sbx_screen) screen = { .kind = SBX_SCREEN_FULL };
	SBX_AUTO(sbx_buffer) out = { 0 };

	sbx_screen_filter(&screen, input, strlen(input), &out);
	sbx_buffer_release(&out);
	sbx_screen_leave(&screen, &out);
	assert_string_equal(out.data ?: "", leaving);
	sbx_buffer_release(&out);
	sbx_screen_resume(&screen, &out);
	assert_string_equal(out.data ?: "", resuming);
}

TEST(only_modes_still_set_are_undone)
{
	assert_undone("\033[?1049;2004h\033[?25l\033[>1u\033[?1000h\033[?1000l",
	              "\033[<1u\033[?1049l\033[?25h\033[?2004l",
	              "\033[?1049h\033[?25l\033[?2004h\033[>1u");
	assert_undone("\033[>1u\033[>3u\033[>3u\033[<u", "\033[<2u", "\033[>3u\033[>3u");
	assert_undone("\033[>1u\033[?1049h", "\033[?1049l\033[<1u", "\033[>1u\033[?1049h");
	assert_undone("\033[=5u", "\033[=0u", "\033[=5u");
	assert_undone("\033[>4;2m\033=", "\033[>4m\033>", "\033[>4;2m\033=");
	assert_undone("\033[2;9r\033[5 q\033(0", "\0337\033[r\0338\033[0 q\033(B\017\033[m", "");
	assert_undone("\033[>1u\033[<9u\033[>4;2m\033[>4m\033[2;9r\033[r\033=\033>\033[>q", "", "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(drawing_passes),
		cmocka_unit_test(what_reaches_past_the_screen_is_dropped),
		cmocka_unit_test(dropping_one_thing_never_assembles_another),
		cmocka_unit_test(an_endless_string_is_skipped_to_its_end),
		cmocka_unit_test(text_keeps_only_its_colours),
		cmocka_unit_test(only_modes_still_set_are_undone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
