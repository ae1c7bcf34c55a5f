#include "state.h"

static const char *const part_names[] = { "ref", "head", "stash", "tracking", "index", NULL };

SBX_SHAPE(entry, SBX_ENUM(entry, part, part_names), SBX_BYTES(entry, key, .required = true),
          SBX_BYTES(entry, value, .required = true));
SBX_SHAPE(state, SBX_STRUCT_LIST(state, entries, entry), SBX_BYTES_LIST(state, elsewhere));
SBX_SHAPE(change, SBX_ENUM(change, part, part_names), SBX_BYTES(change, key, .required = true),
          SBX_BYTES(change, from), SBX_BYTES(change, to));

void changes_release(struct changes *changes)
{
	SBX_EACH(change, changes)
		change_release(change);
	free(changes->items);
	*changes = (struct changes){ 0 };
}

void changes_add(struct changes *changes, enum part part, const char *key, const char *from,
                 const char *to)
{
	struct change change = { part, sbx_strdup(key), sbx_strdup(from), sbx_strdup(to) };

	*SBX_PUSH(changes) = change;
}

bool changes_touch(const struct changes *changes, enum part part)
{
	SBX_EACH(change, changes)
		if (change->part == part)
			return true;
	return false;
}

void state_add(struct state *state, enum part part, const char *key, const char *value)
{
	*SBX_PUSH(&state->entries) = (struct entry){ part, sbx_strdup(key), sbx_strdup(value) };
}

static int compare(const void *first, const void *second)
{
	const struct entry *a = first, *b = second;

	return a->part != b->part ? (int)a->part - (int)b->part : strcmp(a->key, b->key);
}

static bool is_sorted(const struct state *state)
{
	for (size_t i = 1; i < state->entries.count; i++)
		if (compare(&state->entries.items[i - 1], &state->entries.items[i]) >= 0)
			return false;
	return true;
}

/* Of entries with one key, one stays. */
void state_sort(struct state *state)
{
	struct entry *items = state->entries.items;
	size_t kept = 0;

	if (is_sorted(state))
		return;
	SBX_SORT(&state->entries, compare);
	SBX_EACH(entry, &state->entries) {
		if (kept > 0 && compare(entry, &items[kept - 1]) == 0)
			entry_release(entry);
		else
			items[kept++] = *entry;
	}
	state->entries.count = kept;
}

/* The first entry that does not sort before the key, or NULL. */
static const struct entry *seek(const struct state *state, enum part part, const char *key)
{
	const struct entry wanted = { .part = part, .key = (char *)key };
	size_t low = 0, high = state->entries.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare(&state->entries.items[middle], &wanted) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == state->entries.count || state->entries.items[low].part != part)
		return NULL;
	return &state->entries.items[low];
}

void state_set(struct state *state, enum part part, const char *key, const char *value)
{
	struct entry *entry = (struct entry *)seek(state, part, key);

	sbx_replace(&entry->value, sbx_strdup(value));
	if (value)
		return;
	entry_release(entry);
	memmove(entry, entry + 1,
	        (state->entries.items + --state->entries.count - entry) * sizeof(*entry));
}

const char *state_get(const struct state *state, enum part part, const char *key)
{
	const struct entry *entry = seek(state, part, key);

	return entry && sbx_equal(entry->key, key) ? entry->value : NULL;
}

const char *state_head_commit(const struct state *state)
{
	const char *head = state_get(state, PART_HEAD, "HEAD");

	return symbolic_target(head) ? state_get(state, PART_REF, symbolic_target(head)) : head;
}

const char *state_get_above(const struct state *state, enum part part, const char *key)
{
	SBX_AUTO_FREE char *path = sbx_strdup(key);

	for (;;) {
		const char *value = state_get(state, part, path);
		char *slash = strrchr(path, '/');

		if (value || !slash)
			return value;
		*slash = '\0';
	}
}

bool state_has_below(const struct state *state, enum part part, const char *key)
{
	SBX_AUTO_FREE char *folder = sbx_format("%s/", key);
	const struct entry *below = seek(state, part, folder);

	return below && sbx_after(below->key, folder);
}

void state_list_accepted(const struct state *state, struct state *accepted)
{
	SBX_EACH(entry, &state->entries)
		if (entry->part != PART_INDEX && !sbx_after(entry->key, "refs/sandbox/"))
			state_add(accepted, entry->part, entry->key, entry->value);
}

void state_diff(const struct state *from, const struct state *to, struct changes *changes)
{
	for (size_t i = 0, j = 0; i < from->entries.count || j < to->entries.count;) {
		int order = i == from->entries.count ? 1
		            : j == to->entries.count
		                    ? -1
		                    : compare(&from->entries.items[i], &to->entries.items[j]);
		const struct entry *entry =
			order <= 0 ? &from->entries.items[i] : &to->entries.items[j];
		const char *old = order <= 0 ? from->entries.items[i++].value : NULL;
		const char *new = order >= 0 ? to->entries.items[j++].value : NULL;

		if (!sbx_equal(old, new))
			changes_add(changes, entry->part, entry->key, old, new);
	}
}

bool value_same(enum part part, const char *a, const char *b)
{
	return part == PART_INDEX && a && b ? sbx_equal(a + 1, b + 1) : sbx_equal(a, b);
}

void value_list_objects(enum part part, const char *value, bool skipped_too,
                        struct sbx_strings *ids)
{
	SBX_AUTO(sbx_strings) lines = { 0 };

	if (part == PART_TRACKING || symbolic_target(value))
		return;
	sbx_strings_split(&lines, value, '\n');
	SBX_EACH(line, &lines) {
		const char *id = *line;

		if (part == PART_INDEX) {
			/* The commit of a submodule is in another repository. */
			if ((*id == 'S' && !skipped_too) || is_submodule(id))
				continue;
			id = strchrnul(id + 2, ' ') + 1;
		}
		*SBX_PUSH(ids) = sbx_strndup(id, strcspn(id, " "));
	}
}
