#include "wire/errand.h"

#include <fnmatch.h>

static bool matches(const char *pattern, char *const *argv)
{
	SBX_AUTO(sbx_strings) words = { 0 };

	sbx_strings_split(&words, pattern, ' ');
	SBX_EACH(word, &words) {
		if (!word[1] && sbx_equal(*word, "*"))
			return true;
		if (!*argv || fnmatch(*word, *argv++, 0) != 0)
			return false;
	}
	return !*argv;
}

bool sbx_host_command_matches(const struct sbx_strings *patterns, char *const *argv)
{
	SBX_EACH(pattern, patterns)
		if (matches(*pattern, argv))
			return true;
	return false;
}
