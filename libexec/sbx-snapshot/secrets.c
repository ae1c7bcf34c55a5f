/*
 * Secrets, by name, by content and by identity. A sandbox cannot touch a masked file, but it can
 * rename the folder above it, so the store remembers the inode of each secret and where it has
 * been.
 */
#include "scan.h"

#include "base/path.h"
#include "glob/glob.h"
#include "store/sorted.h"
#include "json/stored.h"

#include <search.h>

#define MEMORY "secrets.json"
#define MAX_PATHS 16
#define MAX_LOST 1024

struct known_secret {
	char *identity;
	struct sbx_strings paths; /* the first that it had, and the latest few */
	bool by_content;
	bool by_link;  /* through another name, which a sandbox may be able to remove */
	bool smuggled; /* moved to where `unmask` already applied, which therefore does not count */
	struct node *node; /* where this walk found it */
};
SBX_SHAPED(known_secret)

struct memory {
	struct {
		SBX_LIST(struct known_secret);
	} secrets;
};
SBX_SHAPED(memory)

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

struct finder {
	struct scan *scan;
	struct sbx_globs *masks, *unmask;
	struct sbx_globs
		*path_masks; /* in a generated folder a name alone is no sign: cacert.pem */
	struct memory memory;
	struct nodes links;         /* symbolic links with a secret's name */
	struct sbx_strings vacated; /* paths that a secret has been moved away from */
	bool learned;
};

static const char *latest_path(const struct known_secret *secret)
{
	return secret->paths.items[secret->paths.count - 1];
}

static bool is_unmasked(const struct finder *finder, const struct node *node)
{
	SBX_AUTO_FREE char *path = node_path(node);

	return sbx_globs_cover(finder->unmask, path);
}

static bool is_named(const struct finder *finder, struct node *node, const char *path)
{
	bool generated =
		(node->facts.flags & NODE_IN_GENERATED) || (node->facts.marks & SBX_GENERATED);

	if (!node->naming.is_tried || node->naming.as_generated != generated)
		node->naming = (struct naming){
			true, generated,
			sbx_globs_match(generated ? finder->path_masks : finder->masks, path) >= 0
		};
	return node->naming.matches;
}

static void find_by_name_and_content(struct finder *finder, struct node *folder,
                                     struct sbx_buffer *path, bool in_secret)
{
	size_t folder_bytes = path->length;

	SBX_EACH(node, folder) {
		path->length = folder_bytes;
		sbx_buffer_add_text(path, node->name);

		bool named = in_secret || is_named(finder, node, path->data);

		if ((named || (node->facts.flags & NODE_HAS_TOKEN)) &&
		    !sbx_globs_cover(finder->unmask, path->data)) {
			node->facts.flags |= NODE_SECRET;
			if (node_is(node, S_IFLNK) && !in_secret)
				*SBX_PUSH(&finder->links) = node;
		}
		if (named)
			node->is_settled = false;
		if (node->count && !node->is_settled) {
			sbx_buffer_add_text(path, "/");
			find_by_name_and_content(finder, node, path, named);
		}
	}
}

static struct node *node_at(struct node *node, const char *path)
{
	SBX_AUTO(sbx_strings) names = { 0 };

	sbx_strings_split(&names, path, '/');
	for (size_t i = 0; node && i < names.count; i++)
		node = node_child(node, names.items[i]);
	return node;
}

static void mark_tree(const struct finder *finder, struct node *node)
{
	node_unsettle(node);
	if (!is_unmasked(finder, node))
		node->facts.flags |= NODE_SECRET;
	SBX_EACH(child, node)
		mark_tree(finder, child);
}

/* A link cannot be masked, and what it stands for may lie in the project under a plain name. */
static void follow_links(struct finder *finder)
{
	const char *project = finder->scan->request->project;

	SBX_EACH(link, &finder->links) {
		SBX_AUTO_FREE char *relative = node_path(*link);
		SBX_AUTO_FREE char *path = sbx_path_join(project, relative);
		SBX_AUTO_FREE char *target = realpath(path, NULL);
		const char *inside = target ? sbx_path_within(target, project) : NULL;
		struct node *node = inside && *inside ? node_at(&finder->scan->root, inside) : NULL;

		(*link)->facts.flags &= ~NODE_SECRET;
		if (node && !(node->facts.marks & SBX_GENERATED))
			mark_tree(finder, node);
	}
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

static void find_by_identity(struct finder *finder)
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

/* At the end of a run, only what the sandbox could not see is kept from its review and undo. */
static bool was_hidden(const struct finder *finder, const struct node *node)
{
	struct baseline *baseline = finder->scan->baseline;
	SBX_AUTO_FREE char *path = node_path(node);
	const struct sbx_entry *then = baseline_entry(baseline, path);
	struct sbx_entry now = node_entry(node);

	if (sbx_entry_equal(then, &now) || (then->mode & now.mode & SBX_UNCOVERED))
		return then->mode & SBX_SECRET;
	for (size_t i = 0; node->secret && i + 1 < node->secret->paths.count; i++)
		if (baseline_hid(baseline, node->secret->paths.items[i]))
			return true;
	if (sbx_sorted_has(&finder->vacated, path) &&
	    !(node->secret && node->secret->paths.count > 1 && baseline_hid(baseline, path)))
		return false;
	return baseline_hid(baseline, path) || baseline_masked(baseline, path);
}

static void mark_and_learn(struct finder *finder)
{
	struct nodes fresh = { 0 };

	for (struct node *node = &finder->scan->root; node; node = node_next(node)) {
		if (!(node->facts.flags & NODE_SECRET))
			continue;
		if (!node_is(node, S_IFDIR))
			node->facts.marks |= SBX_SECRET_LIKE;
		if (!node_is(node, S_IFDIR) &&
		    (!finder->scan->baseline || was_hidden(finder, node)))
			node->facts.marks |= SBX_SECRET;
		if (node->secret && !node->secret->by_content &&
		    (node->facts.flags & NODE_HAS_TOKEN))
			node->secret->by_content = finder->learned = true;
		if (!node->secret && !node_is(node, S_IFLNK))
			*SBX_PUSH(&fresh) = node;
	}
	SBX_EACH(node, &fresh) {
		struct known_secret *secret = SBX_PUSH(&finder->memory.secrets);

		secret->identity = identity_of(*node);
		*SBX_PUSH(&secret->paths) = node_path(*node);
		secret->by_content = (*node)->facts.flags & NODE_HAS_TOKEN;
		secret->by_link =
			!secret->by_content && !sbx_globs_cover(finder->masks, latest_path(secret));
		secret->node = *node;
		finder->learned = true;
	}
	free(fresh.items);
}

/* One that this walk did not find may be out of its sight only, so the latest are kept. */
static int save(struct finder *finder, const char *path, struct sbx_error *err)
{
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

static int find(struct finder *finder, struct sbx_error *err)
{
	struct scan *scan = finder->scan;
	SBX_AUTO_FREE char *file = scan->store ? sbx_store_note(scan->store, MEMORY) : NULL;
	SBX_AUTO(sbx_buffer) path = { 0 };

	if (file && sbx_stored_load(&stored_memory, file, &finder->memory, err) < 0 &&
	    err->number != ENOENT)
		return -1;
	SBX_EACH(secret, &finder->memory.secrets)
		if (!secret->paths.count)
			return sbx_fail(err, "damaged", "%s lists a secret without a path", file);
	find_by_name_and_content(finder, &scan->root, &path, false);
	follow_links(finder);
	find_by_identity(finder);
	links_examine(scan);
	mark_and_learn(finder);
	return file && finder->learned ? save(finder, file, err) : 0;
}

int secrets_find(struct scan *scan, struct sbx_error *err)
{
	const struct sbx_take_request *request = scan->request;
	SBX_AUTO(sbx_strings) with_folder = { 0 };

	if (!request->masks.count && !request->holder)
		return 0;
	SBX_EACH(mask, &request->masks)
		if (strchr(*mask, '/') && !sbx_after(*mask, "**/*"))
			sbx_strings_add(&with_folder, *mask);

	struct finder finder = { scan, sbx_globs_new(&request->masks),
		                 sbx_globs_new(&request->unmask), sbx_globs_new(&with_folder) };
	int result = find(&finder, err);

	sbx_globs_free(finder.masks);
	sbx_globs_free(finder.unmask);
	sbx_globs_free(finder.path_masks);
	memory_release(&finder.memory);
	sbx_strings_release(&finder.vacated);
	free(finder.links.items);
	return result;
}
