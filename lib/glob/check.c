#include "glob/glob.h"

#include <ctype.h>

#define GLOB_MAX_BYTES 1024

static bool climbs(const char *pattern)
{
	SBX_AUTO(sbx_strings) parts = { 0 };

	sbx_strings_split(&parts, pattern, '/');
	return sbx_strings_has(&parts, "..");
}

static bool has_alternatives(const char *pattern)
{
	const char *brace = strchr(pattern, '{');
	const char *comma = brace ? strchr(brace, ',') : NULL;

	return comma && strchr(comma, '}');
}

static const char *objection(const char *pattern)
{
	bool has_drive = isalpha((unsigned char)pattern[0]) && sbx_after(pattern + 1, ":/");

	if (!pattern[strspn(pattern, "./")])
		return "names no file; write a name or a glob, such as *.pem";
	if (strchr(pattern, '\\'))
		return "has a backslash; separate folders with /";
	if (*pattern == '/' || *pattern == '~' || has_drive)
		return "is not relative to the project; write it as in config/*.key";
	if (climbs(pattern))
		return "leaves the project with '..'";
	if (*pattern == '!')
		return "starts with '!', but a glob cannot be negated";
	if (has_alternatives(pattern))
		return "has alternatives in braces; write one glob for each";
	return NULL;
}

int sbx_glob_check(const char *pattern, struct sbx_error *err)
{
	if (strlen(pattern) > GLOB_MAX_BYTES)
		return sbx_fail(err, "bad_value", "a glob has at most %d bytes", GLOB_MAX_BYTES);

	const char *reason = objection(pattern);

	return reason ? sbx_fail(err, "bad_value", "'%s' %s", pattern, reason) : 0;
}
