/*
 * Most paths match nothing, so a set is a filter in front of its patterns. Each pattern is filed
 * under one run of bytes that any path it matches must hold. One pass over a path then tells which
 * patterns are worth trying.
 */
#include "glob/glob.h"

#include "base/path.h"

#include <fnmatch.h>
#include <limits.h>

#define RUN_BYTES 4
#define HASH_BITS 16
#define SLOTS 256

/* Pattern N is bit N % 64. */
typedef uint64_t candidates;

struct glob {
	struct sbx_strings parts;
	bool any_depth;
};

struct sbx_globs {
	SBX_LIST(struct glob);
	bool takes_backups;
	candidates always; /* those with no run to be filed under */
	candidates by_run[SLOTS];
	uint64_t is_filed[(1 << HASH_BITS) / 64]; /* a bit for each hash */
};

/* Setting one bit folds letter case. It merges some other bytes too, which a filter may do. */
static uint32_t roll(uint32_t run, char byte)
{
	return run << CHAR_BIT | (uint8_t)byte | 0x20;
}

static size_t hash(uint32_t run)
{
	return run * 0x9e3779b1 >> (32 - HASH_BITS);
}

static candidates bit_of(size_t position)
{
	return (candidates)1 << position % 64;
}

/* Finds the last run of plain bytes in a part, taking it to have a slash at either end. */
static bool find_run(const char *part, uint32_t *found)
{
	uint32_t run = roll(0, '/');
	size_t length = 1;
	bool any = false;

	for (const char *at = part; *at != '['; at++) {
		run = roll(run, *at ? *at : (char)'/');
		length = *at == '*' || *at == '?' ? 0 : length + 1;
		if (length >= RUN_BYTES) {
			*found = run;
			any = true;
		}
		if (!*at)
			break;
	}
	return any;
}

static void add(struct sbx_globs *globs, const char *pattern)
{
	SBX_AUTO(sbx_strings) written = { 0 };
	candidates bit = bit_of(globs->count);
	struct glob *glob = SBX_PUSH(globs);
	bool has_run = false;
	uint32_t run = 0;

	sbx_strings_split(&written, pattern, '/');
	glob->any_depth = written.count == 1;
	SBX_EACH(part, &written) {
		if (strcmp(*part, ".") == 0)
			continue;
		has_run |= find_run(*part, &run);
		sbx_strings_add(&glob->parts, *part);
	}
	if (has_run) {
		globs->is_filed[hash(run) / 64] |= bit_of(hash(run));
		globs->by_run[hash(run) % SLOTS] |= bit;
	} else {
		globs->always |= bit;
	}
}

struct sbx_globs *sbx_globs_new(const struct sbx_strings *patterns)
{
	struct sbx_globs *globs = sbx_alloc(sizeof(*globs));

	SBX_EACH(pattern, patterns)
		add(globs, *pattern);
	return globs;
}

struct sbx_globs *sbx_globs_new_masks(const struct sbx_strings *patterns)
{
	struct sbx_globs *globs = sbx_globs_new(patterns);

	globs->takes_backups = true;
	return globs;
}

static const char *next_name(const char *path)
{
	path = strchrnul(path, '/');
	return *path ? path + 1 : path;
}

static bool first_name_matches(const char *part, const char *path, int flags)
{
	char name[NAME_MAX + 1];
	size_t length = SBX_MIN(strcspn(path, "/"), NAME_MAX);

	memcpy(name, path, length);
	name[length] = '\0';
	return fnmatch(part, name, flags | FNM_NOESCAPE) == 0;
}

/* Only the latest "**" is ever gone back to, so the work is at most parts times names. */
bool sbx_glob_match_parts(const struct sbx_strings *parts, const char *path, int flags)
{
	const char *retry_path = NULL;
	size_t retry_part = 0;

	for (size_t i = 0; i < parts->count || *path;) {
		if (i < parts->count && sbx_equal(parts->items[i], "**")) {
			retry_part = ++i;
			retry_path = path;
		} else if (i < parts->count && *path &&
		           first_name_matches(parts->items[i], path, flags)) {
			i++;
			path = next_name(path);
		} else if (retry_path && *retry_path) {
			i = retry_part;
			path = retry_path = next_name(retry_path);
		} else {
			return false;
		}
	}
	return true;
}

static candidates filed_under(const struct sbx_globs *globs, uint32_t run)
{
	size_t place = hash(run);

	return globs->is_filed[place / 64] & bit_of(place) ? globs->by_run[place % SLOTS] : 0;
}

static candidates candidates_for(const struct sbx_globs *globs, const char *path)
{
	candidates found = globs->always;
	uint32_t run = roll(0, '/');

	for (; *path; path++) {
		run = roll(run, *path);
		found |= filed_under(globs, run);
	}
	return found | filed_under(globs, roll(run, '/'));
}

static int match_as_named(const struct sbx_globs *globs, const char *path)
{
	candidates worth_trying = candidates_for(globs, path);

	for (size_t i = 0; worth_trying && i < globs->count; i++) {
		const struct glob *glob = &globs->items[i];

		if ((worth_trying & bit_of(i)) &&
		    sbx_glob_match_parts(&glob->parts, glob->any_depth ? sbx_path_name(path) : path,
		                         FNM_CASEFOLD))
			return (int)i;
	}
	return -1;
}

/* Vim puts no second dot before a name that has one. */
static const struct backup {
	const char *prefix, *suffix;
} backups[] = {
	{ "", "~" },     { "#", "#" },    { "", ".bak" }, { "", ".backup" }, { "", ".old" },
	{ "", ".orig" }, { "", ".save" }, { "", ".swp" }, { ".", ".swp" },
};

/* The path that `path` is such a copy of, or NULL. The caller frees it. */
static char *original_of(const char *path, size_t length, const struct backup *backup)
{
	size_t suffix_length = strlen(backup->suffix);
	const char *end = path + length - SBX_MIN(length, suffix_length);

	if (*end != *backup->suffix || strcasecmp(end, backup->suffix) != 0)
		return NULL;

	const char *name = sbx_path_name(path), *stem = sbx_after(name, backup->prefix);

	return stem && stem < end
	               ? sbx_format("%.*s%.*s", (int)(name - path), path, (int)(end - stem), stem)
	               : NULL;
}

int sbx_globs_match(const struct sbx_globs *globs, const char *path)
{
	int position = match_as_named(globs, path);
	size_t length = strlen(path);

	for (size_t i = 0; globs->takes_backups && position < 0 && i < SBX_COUNT(backups); i++) {
		SBX_AUTO_FREE char *original = original_of(path, length, &backups[i]);

		position = original ? match_as_named(globs, original) : -1;
	}
	return position;
}

bool sbx_globs_cover(const struct sbx_globs *globs, const char *path)
{
	SBX_AUTO_FREE char *parent = sbx_path_parent(path);

	return sbx_globs_match(globs, path) >= 0 || (*parent && sbx_globs_cover(globs, parent));
}

void sbx_globs_free(struct sbx_globs *globs)
{
	if (!globs)
		return;
	SBX_EACH(glob, globs)
		sbx_strings_release(&glob->parts);
	free(globs->items);
	free(globs);
}
