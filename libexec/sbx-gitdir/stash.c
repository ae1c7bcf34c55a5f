#include "stash.h"

static char *join(const char *newer, const char *older)
{
	return newer || older ? sbx_format("%s%s", newer ?: "", older ?: "") : NULL;
}

char *stash_without(const char *stash, const char *other)
{
	SBX_AUTO(sbx_strings) lines = { 0 };
	SBX_AUTO(sbx_strings) ids = { 0 };
	struct sbx_buffer kept = { 0 };

	sbx_strings_split(&lines, stash, '\n');
	value_list_objects(PART_STASH, other, true, &ids);
	SBX_EACH(line, &lines) {
		SBX_AUTO_FREE char *id = sbx_strndup(*line, strcspn(*line, " "));

		if (!sbx_strings_has(&ids, id))
			sbx_buffer_addf(&kept, "%s\n", *line);
	}
	return kept.data;
}

char *stash_merge(const char *present, const char *from, const char *to)
{
	SBX_AUTO_FREE char *known = join(from, to);
	SBX_AUTO_FREE char *added_since = stash_without(present, known);
	SBX_AUTO_FREE char *dropped_since = stash_without(from, present);
	SBX_AUTO_FREE char *rest = stash_without(to, dropped_since);

	return join(added_since, rest);
}

void list_arrivals(enum part part, const char *from, const char *to, struct sbx_strings *ids)
{
	SBX_AUTO_FREE char *value = part == PART_STASH ? stash_without(to, from) : sbx_strdup(to);

	if (part <= PART_STASH)
		value_list_objects(part, value, true, ids);
}

static int push(const struct repo *repo, const char *line, struct sbx_error *err)
{
	size_t digits = strcspn(line, " ");
	SBX_AUTO_FREE char *id = sbx_strndup(line, digits);
	SBX_AUTO_FREE char *message = sbx_format(
		"%.4000s", line[digits] && line[digits + 1] ? line + digits + 1 : "stash");

	return SBX_GIT(&repo->git, NULL, NULL, err, "update-ref", "--create-reflog", "-m", message,
	               "refs/stash", id);
}

int stash_write(const struct repo *repo, const char *present, const char *wanted,
                struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) old = { 0 };
	SBX_AUTO(sbx_strings) new = { 0 };
	size_t shared = 0;

	sbx_strings_split(&old, present, '\n');
	sbx_strings_split(&new, wanted, '\n');
	while (shared < old.count &&
	       shared < new.count &&sbx_equal(old.items[old.count - 1 - shared],
	                                      new.items[new.count - 1 - shared]))
		shared++;
	if (shared == 0 && old.count > 0 &&
	    SBX_GIT(&repo->git, NULL, NULL, err, "update-ref", "-d", "refs/stash") < 0)
		return -1;
	for (size_t i = shared; shared > 0 && i < old.count; i++)
		if (SBX_GIT(&repo->git, NULL, NULL, err, "reflog", "delete", "--updateref",
		            "--rewrite", "refs/stash@{0}") < 0)
			return -1;
	for (size_t i = new.count - shared; i-- > 0;)
		if (push(repo, new.items[i], err) < 0)
			return -1;
	return 0;
}
