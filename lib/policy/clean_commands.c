/* The entries of host_commands. */
#include "policy/setting.h"

#include "wire/errand.h"

#include <ctype.h>

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._+-"
#define NAME_MAX_BYTES 64

/* What is wrong with them, or NULL. */
static const char *find_fault(const struct sbx_strings *words)
{
	const char *name = words->count ? words->items[0] : "";

	if (!isalnum((unsigned char)*name) || name[strspn(name, NAME_BYTES)] ||
	    strlen(name) > NAME_MAX_BYTES)
		return "start with a program's name as it is on your PATH, as in 'docker compose *'";
	if (sbx_equal(name, SBX_LINK_OPENER))
		return "open_links sees to that program";
	SBX_EACH(word, words)
		if (strpbrk(*word, "\"'|;&<>`"))
			return "no shell reads it, so write one command without quotes; ? matches a space";
	return NULL;
}

char *sbx_clean_host_command(const char *written, struct sbx_error *err)
{
	SBX_AUTO_FREE char *line = sbx_strdup(written);
	SBX_AUTO(sbx_strings) words = { 0 };

	for (char *space; (space = strpbrk(line, "\t\r\n"));)
		*space = ' ';
	sbx_strings_split(&words, line, ' ');

	const char *fault = find_fault(&words);

	if (!fault)
		return sbx_strings_join(&words, " ");
	sbx_fail(err, "bad_value", "'%.80s' is no host command: %s", written, fault);
	return NULL;
}
