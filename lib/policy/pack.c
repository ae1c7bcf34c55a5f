#include "policy/pack.h"

#include "base/file.h"
#include "base/path.h"
#include "base/places.h"
#include "base/text.h"

#define MAX_ANCESTORS 4
#define PACK_FILE "pack.yaml"

/* In the order of search, so that no pack can stand in for a more trusted one. */
static const struct shelf {
	enum sbx_place place;
	const char *name;
	enum sbx_owner owner;
} shelves[] = {
	{ SBX_PLACE_PACKS, "policy", SBX_OWNER_ANY },
	{ SBX_PLACE_ADMIN, "packs", SBX_OWNER_ROOT },
	{ SBX_PLACE_CONFIG, "packs", SBX_OWNER_USER },
};

static char *path_on(const struct shelf *shelf, const char *name)
{
	SBX_AUTO_FREE char *below = sbx_format("%s/%s/" PACK_FILE, shelf->name, name);

	return sbx_place(shelf->place, below);
}

int sbx_pack_folders(struct sbx_strings *folders, struct sbx_error *err)
{
	for (size_t i = 0; i < SBX_COUNT(shelves); i++) {
		SBX_AUTO_FREE char *shelf = sbx_place(shelves[i].place, shelves[i].name);
		SBX_AUTO(sbx_strings) names = { 0 };

		if (sbx_folder_list(AT_FDCWD, shelf, &names, err) < 0)
			return -1;
		SBX_EACH(name, &names)
			if (!strchr(*name, '.'))
				*SBX_PUSH(folders) = sbx_path_join(shelf, *name);
	}
	return 0;
}

static int refuse_name(const struct sbx_pack_reference *reference, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) folders = { 0 };
	SBX_AUTO(sbx_strings) names = { 0 };

	if (sbx_pack_folders(&folders, err) < 0)
		return -1;
	SBX_EACH(folder, &folders)
		sbx_strings_add(&names, sbx_path_name(*folder));

	const char *nearest = sbx_text_nearest((const char *const *)names.items, reference->text);

	sbx_fail(err, "no_pack", "there is no pack called %s", reference->text);
	if (reference->owner == SBX_OWNER_ROOT)
		return sbx_hint(err,
		                "a pack that the administrator names goes in /etc/sandbox/packs");
	if (nearest)
		return sbx_hint(err, "did you mean %s?", nearest);
	return sbx_hint(err, "'sandbox pack list' shows those that there are");
}

/* `expected` is the name that the pack was found by, or NULL. */
static int check_heading(const struct sbx_layer *layer, const char *expected, struct sbx_error *err)
{
	const struct sbx_entry *name = sbx_layer_value(layer, "name");

	if (!name || !sbx_layer_value(layer, "version")) {
		sbx_fail(err, "bad_value", "%s:1: %s: is required", layer->path,
		         name ? "version" : "name");
		return sbx_hint(err, "a pack starts with 'version: 1' and 'name: NAME'");
	}
	if (expected && !sbx_equal(name->text, expected))
		return sbx_fail(err, "bad_value", "%s:%d: name: must be %s, like its folder",
		                layer->path, name->whence.line, expected);

	SBX_AUTO_FREE char *built_in = path_on(&shelves[0], name->text);

	if (!sbx_equal(layer->path, built_in) && access(built_in, F_OK) == 0)
		return sbx_fail(err, "bad_value", "%s:%d: name: %s is taken by a built-in pack",
		                layer->path, name->whence.line, name->text);
	return 0;
}

static int read_named(const struct sbx_pack_reference *reference, struct sbx_layer_file file,
                      struct sbx_layers *chain, struct sbx_error *err)
{
	SBX_AUTO_FREE char *name = sbx_clean_name(reference->text, err);

	if (!name)
		return sbx_fail(err, "no_pack", "%s", err->message);
	for (size_t i = 0; i < SBX_COUNT(shelves); i++) {
		SBX_AUTO_FREE char *path = path_on(&shelves[i], name);

		if (reference->owner == SBX_OWNER_ROOT && shelves[i].owner == SBX_OWNER_USER)
			continue;
		file.path = path;
		file.owner = shelves[i].owner;

		int found = sbx_layers_read(chain, &file, err);

		if (found)
			return found < 0
			               ? -1
			               : check_heading(&chain->items[chain->count - 1], name, err);
	}
	return refuse_name(reference, err);
}

static int read_one(const struct sbx_pack_reference *reference, struct sbx_layers *chain,
                    struct sbx_error *err)
{
	struct sbx_layer_file file = { NULL, SBX_SOURCE_PACK, SBX_IN_PACK, reference->owner,
		                       reference->project };
	const char *text = reference->text, *in_home = sbx_after(text, "~/");
	struct stat status;

	if (!strpbrk(text, "/."))
		return read_named(reference, file, chain, err);

	SBX_AUTO_FREE char *path =
		in_home ? sbx_place(SBX_PLACE_HOME, in_home)
			: sbx_path_join(*text == '/' ? "" : reference->folder, text);

	if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
		sbx_replace(&path, sbx_path_join(path, PACK_FILE));
	file.path = path;

	int found = sbx_layers_read(chain, &file, err);

	if (found == 0)
		return sbx_fail(err, "no_pack", "there is no pack at %s", path);
	return found < 0 ? -1 : check_heading(&chain->items[chain->count - 1], NULL, err);
}

int sbx_pack_load(const struct sbx_pack_reference *reference, struct sbx_layers *chain,
                  struct sbx_error *err)
{
	if (read_one(reference, chain, err) < 0)
		return -1;

	const struct sbx_layer *child = &chain->items[chain->count - 1];
	const struct sbx_entry *extends = sbx_layer_value(child, "extends");

	if (!extends)
		return 0;

	SBX_AUTO_FREE char *folder = sbx_path_parent(child->path);
	SBX_AUTO_FREE char *whence = sbx_whence_spell(&extends->whence);
	struct sbx_pack_reference parent = { extends->text, folder, reference->owner,
		                             reference->project };

	if (chain->count > MAX_ANCESTORS)
		return sbx_fail(err, "bad_value",
		                "%s: extends: a circle, or more than %d ancestors", whence,
		                MAX_ANCESTORS);

	size_t loaded = chain->count;

	if (sbx_pack_load(&parent, chain, err) < 0)
		return chain->count == loaded ? sbx_prefix(err, "%s: extends", whence) : -1;
	return 0;
}

const char *sbx_pack_name(const struct sbx_layers *chain)
{
	return sbx_layer_value(chain->items, "name")->text;
}

char *sbx_pack_digest(const struct sbx_layers *chain)
{
	SBX_AUTO(sbx_layer) digests = { 0 };

	SBX_EACH(layer, chain) {
		SBX_AUTO_FREE char *digest = sbx_layer_digest(layer);

		sbx_buffer_addf(&digests.text, "%s\n", digest);
	}
	return sbx_layer_digest(chain->count == 1 ? chain->items : &digests);
}
