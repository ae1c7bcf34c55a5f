/*
 * Secrets by identity. A sandbox cannot touch a masked file, but it can rename the folder above it,
 * so the store remembers the inode of each secret and where it has been.
 */
#include "secrets.h"

#include "json/stored.h"

#include <search.h>

#define MEMORY "secrets.json"
#define MAX_PATHS 16
#define MAX_LOST 1024

// clang-format off
SBX_SHAPE(known_secret,
	SBX_TEXT(known_secret, identity, .required = true),
	SBX_BYTES_LIST(known_secret, paths, .required = true),
	SBX_BOOL(known_secret, by_content, .sparse = true),
	SBX_BOOL(known_secret, by_link, .sparse = true),
	SBX_BOOL(known_secret, smuggled, .sparse = true));
SBX_SHAPE(memory, SBX_STRUCT_LIST(memory, secrets, known_secret));
// clang-format on

static const struct sbx_stored stored_memory = { &memory_shape, 1 };

static const char *latest_path(const struct known_secret *secret)
{
	return secret->paths.items[secret->paths.count - 1];
}

/* Inode numbers are used again, so the time of birth goes with them. */
static char *identity_of(const struct node *node)
{
	return sbx_format("%016llx-%llx", (unsigned long long)node->facts.stamp.inode,
	                  (unsigned long long)node->facts.stamp.born_ns);
}

static void note_place(struct finder *finder, struct known_secret *secret, struct node *node)
{
	SBX_AUTO_FREE char *path = node_path(node);
	struct sbx_strings *paths = &secret->paths;

	secret->node = node;
	node->secret = secret;
	node_unsettle(node);
	if (sbx_equal(latest_path(secret), path))
		return;
	if (paths->count == MAX_PATHS) {
		free(paths->items[1]);
		memmove(&paths->items[1], &paths->items[2], --paths->count * sizeof(char *));
	}
	secret->smuggled = sbx_globs_cover(finder->unmask, path);
	sbx_strings_add(paths, path);
	finder->learned = true;
}

struct sighting {
	uint64_t inode;
	struct known_secret *secret;
};

static int compare_sightings(const void *a, const void *b)
{
	uint64_t first = ((const struct sighting *)a)->inode,
		 second = ((const struct sighting *)b)->inode;

	return (first > second) - (first < second);
}

/* Of several with one inode number, the last was learned last, and only it can still exist. */
static void *index_by_inode(struct memory *memory)
{
	void *index = NULL;

	SBX_EACH(secret, &memory->secrets) {
		struct sighting *fresh = sbx_alloc(sizeof(*fresh)), **slot;

		*fresh = (struct sighting){ strtoull(secret->identity, NULL, 16), secret };
		if (!(slot = tsearch(fresh, &index, compare_sightings)))
			sbx_bug("out of memory");
		(*slot)->secret = secret;
		if (*slot != fresh)
			free(fresh);
	}
	return index;
}

static bool is_same_file(const struct known_secret *secret, const struct node *node)
{
	SBX_AUTO_FREE char *identity = identity_of(node);

	return sbx_equal(secret->identity, identity);
}

static void locate_known(struct finder *finder)
{
	struct node *root = &finder->scan->root;
	void *index = index_by_inode(&finder->memory);

	/* First where they were, so that a second name for a file is not taken for a move. */
	SBX_EACH(secret, &finder->memory.secrets) {
		struct node *node = node_at(root, latest_path(secret));

		if (node && is_same_file(secret, node))
			note_place(finder, secret, node);
	}
	for (struct node *node = node_next(root); index && node; node = node_next(node)) {
		struct sighting key = { node->facts.stamp.inode };
		struct sighting **found = tfind(&key, &index, compare_sightings);

		if (found && !(*found)->secret->node && is_same_file((*found)->secret, node))
			note_place(finder, (*found)->secret, node);
	}
	tdestroy(index, free);
	/* An editor saves a file as a new one under the old name. */
	SBX_EACH(secret, &finder->memory.secrets) {
		struct node *node = secret->node ? NULL : node_at(root, latest_path(secret));

		if (node && !node->secret && !node_is(node, S_IFLNK)) {
			sbx_replace(&secret->identity, identity_of(node));
			note_place(finder, secret, node);
			finder->learned = true;
		}
	}
}

static bool still_applies(const struct finder *finder, const struct known_secret *secret)
{
	const char *origin = secret->paths.items[0];
	uint32_t flags = secret->node->facts.flags;

	if (sbx_globs_cover(finder->unmask, origin) ||
	    (!secret->smuggled && is_unmasked(finder, secret->node)))
		return false;
	return secret->by_link || sbx_globs_cover(finder->masks, origin) ||
	       (secret->by_content && ((flags & NODE_HAS_TOKEN) || !(flags & NODE_SEARCHED)));
}

void known_find(struct finder *finder)
{
	locate_known(finder);
	SBX_EACH(secret, &finder->memory.secrets) {
		if (secret->node && still_applies(finder, secret))
			secret->node->facts.flags |= NODE_SECRET;
		for (size_t i = 0; secret->node && i + 1 < secret->paths.count; i++)
			sbx_strings_add(&finder->vacated, secret->paths.items[i]);
	}
	sbx_strings_sort_unique(&finder->vacated);
}

void known_add(struct finder *finder, struct node *node)
{
	struct known_secret *secret = SBX_PUSH(&finder->memory.secrets);

	secret->identity = identity_of(node);
	*SBX_PUSH(&secret->paths) = node_path(node);
	secret->by_content = node->facts.flags & NODE_HAS_TOKEN;
	secret->by_link =
		!secret->by_content && !sbx_globs_cover(finder->masks, latest_path(secret));
	secret->node = node;
	finder->learned = true;
}

int known_load(struct finder *finder, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_store_note(finder->scan->store, MEMORY);

	if (sbx_stored_load(&stored_memory, path, &finder->memory, err) < 0 &&
	    err->number != ENOENT)
		return -1;
	SBX_EACH(secret, &finder->memory.secrets)
		if (!secret->paths.count)
			return sbx_fail(err, "damaged", "%s lists a secret without a path", path);
	return 0;
}

/* One that this walk did not find may be out of its sight only, so the latest are kept. */
int known_save(struct finder *finder, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_store_note(finder->scan->store, MEMORY);
	struct memory kept = { 0 };
	size_t lost = 0;

	SBX_EACH(secret, &finder->memory.secrets)
		lost += !secret->node;
	SBX_EACH(secret, &finder->memory.secrets)
		if (secret->node || lost-- <= MAX_LOST)
			*SBX_PUSH(&kept.secrets) = *secret;

	int result = sbx_stored_save(&stored_memory, path, &kept, SBX_DURABLE, err);

	free(kept.secrets.items);
	return result;
}
