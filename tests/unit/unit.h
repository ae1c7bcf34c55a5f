/* cmocka, with what it needs included first. */
#pragma once

#include "base/base.h"

#include <setjmp.h>

#include <cmocka.h>

#define TEST(name) static void name(SBX_UNUSED void **state)

#define assert_contains(text, part)                                                                \
	do {                                                                                       \
		if (!strstr(text, part))                                                           \
			fail_msg("'%s' is not in '%s'", part, text);                               \
	} while (0)
