#include "base/path.h"
#include "copy.h"
#include "sow.h"

#define LIST_MAX_BYTES (16 * SBX_MIB)
#define GLOBAL_ATTRIBUTES "info/global-attributes"

static int write_stash(const struct sowing *sowing, const char *stash, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) lines = { 0 };
	SBX_AUTO(sbx_buffer) log = { 0 };
	int digits = (int)strcspn(stash, " ");
	SBX_AUTO_FREE char *newest = sbx_format("%.*s\n", digits, stash);

	sbx_strings_split(&lines, stash, '\n');
	for (size_t i = lines.count; i-- > 0;) {
		const char *line = lines.items[i];

		sbx_buffer_addf(&log, "%.*s %.*s sandbox <sandbox> 1 +0000\t%s\n", digits,
		                i + 1 < lines.count ? lines.items[i + 1] : NO_OBJECT, digits, line,
		                line + digits + 1);
	}
	if (put_text(sowing->private, "refs/stash", newest, err) < 0)
		return -1;
	return put_file(sowing->private, "logs/refs/stash", log.data, log.length, err);
}

/* Whatever the user's repository keeps its refs in, the private one keeps them in files. */
static int write_refs(const struct sowing *sowing, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) packed = { 0 };

	SBX_EACH(entry, &sowing->base.entries) {
		SBX_AUTO_FREE char *line = sbx_format("%s\n", entry->value);

		if (entry->part == PART_REF && !symbolic_target(entry->value))
			sbx_buffer_addf(&packed, "%s %s\n", entry->value, entry->key);
		else if (entry->part <= PART_HEAD &&
		         put_text(sowing->private, entry->key, line, err) < 0)
			return -1;
		if (entry->part == PART_STASH && write_stash(sowing, entry->value, err) < 0)
			return -1;
	}
	return put_file(sowing->private, "packed-refs", packed.data, packed.length, err);
}

/* Git does without such a file when it cannot read it, and so do we. */
static void append_list(struct sbx_buffer *text, const char *folder, const char *name)
{
	SBX_AUTO_FREE char *path = sbx_path_join(folder, name);
	struct sbx_error ignored;

	if (sbx_file_read(AT_FDCWD, path, LIST_MAX_BYTES, text, &ignored) == 0)
		sbx_buffer_add_text(text, "\n");
}

/* In the project, it could be a link that an earlier sandbox left. */
static void append_global_list(struct sbx_buffer *text, struct sowing *sowing, const char *path)
{
	sbx_strings_add(&sowing->seed->sources.paths, path);
	if (!sbx_path_within(path, sowing->repo->site->project))
		append_list(text, path, "");
}

static int put_list(const struct sowing *sowing, const char *name, const struct sbx_buffer *text,
                    struct sbx_error *err)
{
	return text->length ? put_file(sowing->private, name, text->data, text->length, err) : 0;
}

static int write_info(struct sowing *sowing, struct sbx_error *err)
{
	const struct repo *repo = sowing->repo;
	SBX_AUTO_FREE char *global = config_ignore_file(&repo->config, repo->top);
	SBX_AUTO(sbx_buffer) excludes = { 0 };
	SBX_AUTO(sbx_buffer) attributes = { 0 };
	SBX_AUTO(sbx_buffer) sparse = { 0 };

	append_global_list(&excludes, sowing, global);
	append_list(&excludes, repo->common, "info/exclude");
	sbx_buffer_add_text(&excludes, sowing->excludes.data ?: "");
	append_list(&attributes, repo->common, "info/attributes");
	append_list(&sparse, repo->gitdir, "info/sparse-checkout");
	sparse_amend_patterns(sowing, &sparse);
	if (put_file(sowing->private, "info/exclude", excludes.data, excludes.length, err) < 0 ||
	    put_list(sowing, "info/attributes", &attributes, err) < 0)
		return -1;
	return put_list(sowing, "info/sparse-checkout", &sparse, err);
}

/* They rank below the project's, so they cannot join info/attributes, which ranks above. */
static int share_attributes(struct sowing *sowing, const char *place, struct sbx_buffer *config,
                            struct sbx_error *err)
{
	SBX_AUTO_FREE char *global =
		config_attributes_file(&sowing->repo->config, sowing->repo->top);
	SBX_AUTO_FREE char *shared = sbx_path_join(place, GLOBAL_ATTRIBUTES);
	SBX_AUTO(sbx_buffer) text = { 0 };

	append_global_list(&text, sowing, global);
	if (text.length)
		config_print("core.attributesFile", shared, config);
	return put_list(sowing, GLOBAL_ATTRIBUTES, &text, err);
}

static int write_config(struct sowing *sowing, const char *place, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) text = { 0 };
	const struct repo *repo = sowing->repo;

	sbx_buffer_addf(&text, "[core]\n\trepositoryformatversion = %d\n\tbare = false\n",
	                repo->sha256 || repo->partial ||
	                        config_get(&repo->config, "extensions.objectformat"));
	config_print_clean(&repo->config, &text);
	/* Or else a sandbox that lacks the program would commit the large files themselves. */
	if (config_get(&repo->config, "filter.lfs.*"))
		config_print("filter.lfs.required", "true", &text);
	if (sparse_configure(sowing, &text, err) < 0 ||
	    share_attributes(sowing, place, &text, err) < 0)
		return -1;
	return put_file(sowing->private, "config", text.data, text.length, err);
}

static void lend(struct sowing *sowing, const char *inside, const char *name, const char *source)
{
	SBX_AUTO_FREE char *target = sbx_path_join(inside, name);

	sbx_mounts_add(&sowing->seed->mounts, SBX_MOUNT_READ_ONLY, target, source)->owned = true;
}

/* Git LFS looks for its own objects beside each folder that git borrows from. */
static int borrow_objects(struct sowing *sowing, const char *inside, struct sbx_error *err)
{
	SBX_AUTO_FREE char *users = sbx_path_join(sowing->repo->common, LARGE);
	SBX_AUTO_FREE char *large = sbx_path_join(sowing->bundle, LARGE);
	SBX_AUTO_FREE char *alternates = sbx_format("%s/objects\n", inside);

	lend(sowing, inside, "objects", LENT);
	if (access(users, F_OK) == 0) {
		lend(sowing, inside, LARGE, LARGE);
		if (sbx_folder_make(large, err) < 0)
			return -1;
	}
	return repo_borrow(sowing->repo, sowing->private, alternates, err);
}

/* Returns where the sandbox finds it. The caller frees that. */
static char *mount_private(struct sowing *sowing, const char *inside)
{
	const struct repo *repo = sowing->repo;
	struct sbx_mounts *mounts = &sowing->seed->mounts;
	SBX_AUTO_FREE char *entry = sbx_path_join(repo->top, ".git");
	SBX_AUTO_FREE char *apart = sbx_path_join(inside, "git");
	bool in_place =
		sbx_equal(entry, repo->gitdir) || !sbx_path_within(entry, repo->site->project);

	sbx_mounts_add(mounts, SBX_MOUNT_WRITABLE, in_place ? entry : apart, "git")->owned = true;
	if (!in_place)
		sbx_mounts_add(mounts, SBX_MOUNT_TEXT, entry, NULL)->text =
			sbx_format("gitdir: %s\n", apart);
	return sbx_strdup(in_place ? entry : apart);
}

static void cover(struct sowing *sowing, const char *gitdir)
{
	const char *relative = sbx_path_within(gitdir, sowing->repo->site->project);

	if (relative)
		sbx_strings_add(&sowing->seed->covered, relative);
}

int sow_layout(struct sowing *sowing, struct sbx_error *err)
{
	SBX_AUTO_FREE char *inside = sbx_path_join(INSIDE, sbx_path_name(sowing->bundle));
	SBX_AUTO_FREE char *place = mount_private(sowing, inside);

	cover(sowing, sowing->repo->common);
	if (borrow_objects(sowing, inside, err) < 0 || write_refs(sowing, err) < 0 ||
	    write_config(sowing, place, err) < 0)
		return -1;
	return write_info(sowing, err);
}
