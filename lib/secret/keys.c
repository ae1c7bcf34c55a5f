/* A false find refuses every request that quotes it, so a value must earn its place. */
#include "secret/keys.h"

#include "base/text.h"

#include <ctype.h>

#define SPACE " \t\r"
#define QUOTES "\"'`"
#define BETWEEN_WORDS SPACE QUOTES ",;:=@<>(){}[]\\&?#"
#define NAME_MAX_BYTES 128
#define MIN_TURNS 4
#define BYTES_A_TURN 6
/* From here on a name that says "secret" vouches for a value that does not look random. */
#define VOUCHED_MIN_BYTES 20
#define MIN_DISTINCT_BYTES 10
/* The base64 that every unencrypted OpenSSH key starts with. */
#define OPENSSH_PREAMBLE "b3BlbnNzaC1rZXktdjEAAAAA"

enum naming {
	NAMED_PUBLIC,
	NAMED_OTHERWISE,
	NAMED_SECRET, /* or not at all, as in a file that holds one token */
};

static const char *const public_marks[] = { "public", "publishable", "fingerprint", NULL };
static const char *const public_endings[] = {
	"id", "name", "host", "model", "version", "hash", "sha", "path", "arn", "bucket", NULL,
};
static const char *const secret_marks[] = {
	"key", "token", "secret", "pass", "pwd", "auth", "credential", "salt", NULL,
};

static bool has_mark(const char *name, const char *const *marks)
{
	while (*marks && !strcasestr(name, *marks))
		marks++;
	return *marks;
}

static enum naming judge_name(const char *text, size_t length)
{
	SBX_AUTO_FREE char *name = sbx_strndup(text, length = SBX_MIN(length, NAME_MAX_BYTES));

	for (const char *const *end = public_endings; *end; end++)
		if (length >= strlen(*end) && !strcasecmp(name + length - strlen(*end), *end))
			return NAMED_PUBLIC;
	if (has_mark(name, public_marks))
		return NAMED_PUBLIC;
	return has_mark(name, secret_marks) ? NAMED_SECRET : NAMED_OTHERWISE;
}

/* Words have a capital before small letters, but seldom the reverse or a digit among them. */
static bool is_turn(uint8_t a, uint8_t b)
{
	return isalnum(a) && isalnum(b) &&
	       (!isdigit(a) != !isdigit(b) || (islower(a) && isupper(b)));
}

bool sbx_key_looks_random(const char *text, size_t length)
{
	size_t turns = 0;

	for (size_t i = 1; i < length; i++)
		turns += is_turn(text[i - 1], text[i]);
	return length >= SBX_KEY_MIN_BYTES && turns >= MIN_TURNS && turns * BYTES_A_TURN >= length;
}

static bool is_varied(const char *word)
{
	bool seen[UINT8_MAX + 1] = { 0 };
	size_t distinct = 0;

	for (const uint8_t *at = (const uint8_t *)word; *at; seen[*at++] = true)
		distinct += !seen[*at];
	return distinct >= MIN_DISTINCT_BYTES && strpbrk(word, "0123456789");
}

static void consider(const char *text, size_t length, enum naming naming, struct sbx_strings *keys)
{
	if (length < SBX_KEY_MIN_BYTES || naming == NAMED_PUBLIC)
		return;

	SBX_AUTO_FREE char *word = sbx_strndup(text, length);
	/* Commits, checksums and UUIDs look like this, and are in every second request. */
	bool is_hex = !word[strspn(word, "0123456789abcdefABCDEF-")];
	bool is_place = strchr("/.~$", *word) || strstr(word, "://");
	bool is_vouched = length >= VOUCHED_MIN_BYTES && is_varied(word) && !is_place;

	if (sbx_after(word, OPENSSH_PREAMBLE) || strcasestr(word, "example"))
		return;
	if (sbx_key_looks_random(word, length) ? naming == NAMED_SECRET || !is_hex
	                                       : naming == NAMED_SECRET && is_vouched)
		*SBX_PUSH(keys) = SBX_TAKE(word);
}

/* Its host is no secret, however random; a segment of its path may be, as in a webhook. */
static void consider_url(const char *word, size_t length, struct sbx_strings *keys)
{
	SBX_AUTO_FREE char *url = sbx_strndup(word, length);
	SBX_AUTO(sbx_strings) parts = { 0 };

	sbx_strings_split(&parts, url, '/');
	if (parts.count > 1 && word[length] == '@')
		return;
	for (size_t i = word[length] != '@'; i < parts.count; i++)
		consider(parts.items[i], strlen(parts.items[i]), NAMED_OTHERWISE, keys);
}

/* A password may hold any of the bytes that part words. */
static void consider_value(const char *rest, struct sbx_strings *keys)
{
	rest += strspn(rest, SPACE QUOTES);
	if (!*rest || !strchr(":=", *rest))
		return;
	rest += 1 + strspn(rest + 1, SPACE QUOTES);

	size_t length = strcspn(rest, SPACE QUOTES "\\");

	if (!memmem(rest, length, "://", 3))
		consider(rest, length, NAMED_SECRET, keys);
}

/* Each word is judged by the one before it, which in most formats is its name. */
static void search_line(const char *line, struct sbx_strings *keys)
{
	enum naming naming = NAMED_SECRET;
	bool has_value = false;
	size_t length;

	for (const char *at = line; *(at += strspn(at, BETWEEN_WORDS)); at += length) {
		const char *before = at > line ? at - 1 : " ";

		at += *before == '\\'; /* the n of \n */
		length = strcspn(at, BETWEEN_WORDS);

		bool is_name = at[length] == '=' && !strchr(BETWEEN_WORDS, at[length + 1]);

		if (*before == '@' || sbx_after(at, "//"))
			consider_url(at, length, keys);
		else if (at[length] == '@' && *before == ':')
			consider(at, length, NAMED_SECRET, keys);
		else if (!is_name && (at > line || sbx_key_looks_random(at, length) || !at[length]))
			consider(at, length, naming, keys);
		naming = judge_name(at, length);
		if (naming == NAMED_SECRET && !has_value)
			consider_value(at + length, keys);
		has_value |= naming == NAMED_SECRET;
	}
}

void sbx_keys_find(const char *text, struct sbx_strings *keys)
{
	SBX_AUTO(sbx_strings) lines = { 0 };
	bool is_public = false;

	sbx_strings_split(&lines, sbx_after(text, SBX_BYTE_ORDER_MARK) ?: text, '\n');
	SBX_EACH(line, &lines) {
		const char *label = strstr(*line, "-----BEGIN ");

		is_public |= label && !strstr(label, "PRIVATE");
		if (!is_public)
			search_line(*line, keys);
		is_public &= !strstr(*line, "-----END ");
	}
}
