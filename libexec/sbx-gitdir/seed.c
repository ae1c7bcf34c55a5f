#include "seed.h"

#include "base/digest.h"
#include "base/path.h"
#include "base/sorted.h"
#include "copy.h"
#include "leftovers.h"

#define BUNDLE_NAME_DIGITS 16

// clang-format off
SBX_SHAPE(seed,
	SBX_STRUCT(seed, sources, stamp),
	SBX_STRUCT(seed, untouched, stamp),
	SBX_STRUCT(seed, beside_index, stamp),
	SBX_BYTES(seed, identity),
	SBX_STRUCT_LIST(seed, mounts, sbx_mount),
	SBX_STRUCT_LIST(seed, masked, landmark, .sparse = true),
	SBX_STRUCT_LIST(seed, guarded, landmark, .sparse = true),
	SBX_BYTES_LIST(seed, read_only, .sparse = true),
	SBX_BOOL(seed, includes_project, .sparse = true),
	SBX_BOOL(seed, vetted, .sparse = true),
	SBX_BYTES_LIST(seed, notices, .sparse = true),
	SBX_BYTES_LIST(seed, gitdirs),
	SBX_BYTES_LIST(seed, covered, .sparse = true));
// clang-format on

static const struct sbx_stored stored_seed = { &seed_shape, 1 };
const struct sbx_stored stored_base = { &state_shape, 1 };

char *bundle_name(const char *top)
{
	char *name = sbx_digest_hex(top, strlen(top));

	name[BUNDLE_NAME_DIGITS] = '\0';
	return name;
}

char *bundle_path(const struct site *site, const char *top)
{
	SBX_AUTO_FREE char *name = bundle_name(top);

	return sbx_path_join(site->folder, name);
}

int seed_load(struct seed *seed, const char *bundle, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_path_join(bundle, "seed.json");

	return sbx_stored_load(&stored_seed, path, seed, err);
}

/* All that a seed depends on, besides files. */
static char *describe_context(const struct site *site, const struct sbx_strings *secrets)
{
	const struct sbx_strings *lists[] = { secrets, &site->request->denied,
		                              &site->request->read_only, &site->request->masks,
		                              &site->request->unmask };
	SBX_AUTO_FREE char *variables = config_context();
	struct sbx_buffer text = { 0 };

	sbx_buffer_addf(&text, "%s\n%s%s\n", SBX_VERSION, variables, site->project);
	for (size_t i = 0; i < SBX_COUNT(lists); i++) {
		SBX_AUTO_FREE char *joined = sbx_strings_join(lists[i], "//");

		sbx_buffer_addf(&text, "%s///", joined);
	}
	return sbx_buffer_take(&text);
}

int seed_save(const struct seed *seed, const char *bundle, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_path_join(bundle, "seed.json");

	return sbx_stored_save(&stored_seed, path, seed, SBX_ATOMIC_ONLY, err);
}

bool seed_can_be_steered(const struct seed *seed)
{
	SBX_EACH(gitdir, &seed->covered)
		if (strchr(*gitdir, '/'))
			return true;
	return seed->includes_project;
}

int seed_plant(struct seed *seed, struct site *site, const char *top,
               const struct sbx_strings *secrets, struct sbx_error *err)
{
	SBX_AUTO_FREE char *bundle = bundle_path(site, top);
	SBX_AUTO_FREE char *spare = sbx_path_join(site->cache, sbx_path_name(bundle));
	SBX_AUTO_FREE char *context = describe_context(site, secrets);

	if (rename(spare, bundle) < 0 || seed_load(seed, bundle, err) < 0 ||
	    !stamp_holds(&seed->sources, AT_FDCWD, context)) {
		seed_release(seed);
		if (sow(seed, site, top, bundle, secrets, context, err) < 0)
			return -1;
	}
	return leftovers_return(site, top, bundle, err);
}

bool seed_retire(const struct seed *seed, const struct site *site, const char *bundle)
{
	SBX_AUTO_FREE char *spare = sbx_path_join(site->cache, sbx_path_name(bundle));
	SBX_AUTO_FD int folder = open(bundle, O_PATH | O_CLOEXEC);
	struct sbx_error ignored;

	if (!stamp_holds(&seed->untouched, folder, ""))
		return false;
	return rename(bundle, spare) == 0 || sbx_tree_remove(AT_FDCWD, bundle, &ignored) == 0;
}

/* Without its seed, what is left of a bundle is never read again. */
int seed_discard(const char *bundle, struct sbx_error *err)
{
	SBX_AUTO_FREE char *seed = sbx_path_join(bundle, "seed.json");

	return sbx_tree_remove(AT_FDCWD, seed, err) < 0 ? -1
	                                                : sbx_tree_remove(AT_FDCWD, bundle, err);
}

bool seed_has_only_new_index(const struct seed *seed, int bundle)
{
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error ignored;

	if (!stamp_holds(&seed->beside_index, bundle, "") ||
	    list_beneath(bundle, "git", &names, &ignored) < 0)
		return false;
	SBX_EACH(name, &names) {
		SBX_AUTO_FREE char *path = sbx_path_join("git", *name);

		if (!sbx_sorted_has(&seed->untouched.paths, path))
			return false;
	}
	return true;
}

bool seed_reuse(struct seed *seed, const struct site *site, const char *bundle)
{
	SBX_AUTO_FD int folder = open(bundle, O_PATH | O_CLOEXEC);
	struct sbx_error ignored;

	if (!seed_has_only_new_index(seed, folder) ||
	    sbx_tree_remove(folder, "git/index", &ignored) < 0 ||
	    copy_file(folder, "index", bundle, "git/index", SIZE_MAX, &ignored) <= 0 ||
	    fchmodat(folder, "git", 0700, 0) < 0 || stamp_backdate(folder, "git") < 0)
		return false;
	stamp_seal(&seed->untouched, folder, "", 0);
	return seed_save(seed, bundle, &ignored) == 0 && seed_retire(seed, site, bundle);
}
