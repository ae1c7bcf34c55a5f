#include "unit.h"

#include "workspace/tokens.h"

#include <ctype.h>

#define TEXT_BYTES 300

/* The shortest format, in two parts so that this file holds no token. */
static const char prefix[] = "AKIA", rest[] = "Q3ZJ7XW9PL2MK0RT";

static bool is_found(size_t offset, char filler, char before)
{
	char text[TEXT_BYTES + 1] = { 0 };

	memset(text, filler, TEXT_BYTES);
	text[offset - 1] = before;
	snprintf(text + offset, sizeof(text) - offset, "%s%s", prefix, rest);
	text[offset + 20] = ' ';
	return sbx_text_has_token(text, TEXT_BYTES);
}

static void a_token_is_found_at_every_offset(SBX_UNUSED void **state)
{
	for (size_t offset = 1; offset + 20 < TEXT_BYTES; offset++) {
		assert_true(is_found(offset, ' ', ' '));
		assert_true(is_found(offset, 'x', '='));
	}
}

static void the_end_of_a_longer_word_is_no_token(SBX_UNUSED void **state)
{
	for (size_t offset = 1; offset + 20 < TEXT_BYTES; offset++)
		for (int byte = 0; byte < 256; byte++)
			assert_int_equal(is_found(offset, ' ', (char)byte),
			                 !(isalnum(byte) || byte == '_' || byte == '-'));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_token_is_found_at_every_offset),
		cmocka_unit_test(the_end_of_a_longer_word_is_no_token),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
