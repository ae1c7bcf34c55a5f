#include "adopt.h"

#include "base/path.h"
#include "base/sorted.h"
#include "copy.h"
#include "objects.h"
#include "stage/progress.h"

/* Copying a smaller pack is quicker than finding out whether a link will do. */
#define PACK_MIN_BYTES (256 * SBX_KIB)
/* Loose objects are linked anew for each bundle, so fewer than this are better packed once. */
#define LOOSE_MIN_BYTES (16 * SBX_MIB)

/* What the user's repository offers, and what of that is taken. */
struct stock {
	int objects;
	struct sbx_strings packs;            /* below `objects`, without their ending */
	struct sbx_strings loose;            /* ids */
	struct sbx_buffer lines;             /* the history, as git pack-objects reads it */
	struct sbx_strings history, adopted; /* ids, sorted */
};

static void stock_release(struct stock *stock)
{
	sbx_close(&stock->objects);
	sbx_strings_release(&stock->packs);
	sbx_strings_release(&stock->loose);
	sbx_buffer_release(&stock->lines);
	sbx_strings_release(&stock->history);
	sbx_strings_release(&stock->adopted);
}

static int open_objects(const struct repo *repo)
{
	SBX_AUTO_FREE char *objects = sbx_path_join(repo->common, "objects");

	return open(objects, O_PATH | O_CLOEXEC);
}

static size_t size_of(int at, const char *path)
{
	struct stat status;

	return fstatat(at, path, &status, AT_SYMLINK_NOFOLLOW) == 0 ? status.st_size : 0;
}

/* What cannot be listed is copied. */
static void list_offers(struct stock *stock, bool with_loose)
{
	SBX_AUTO(sbx_strings) packs = { 0 };
	SBX_AUTO(sbx_strings) loose = { 0 };
	struct sbx_error ignored;
	size_t loose_bytes = 0;

	if (FIND(stock->objects, "pack", &packs, &ignored, PACK_PREFIX "-*.pack") < 0 ||
	    (with_loose && FIND(stock->objects, "", &loose, &ignored, HEX HEX, HEX "*") < 0))
		return;
	SBX_EACH(path, &packs)
		if (size_of(stock->objects, *path) >= PACK_MIN_BYTES)
			*SBX_PUSH(&stock->packs) =
				sbx_strndup(*path, strlen(*path) - strlen(".pack"));
	for (size_t i = 0; i < loose.count && loose_bytes < LOOSE_MIN_BYTES; i++)
		loose_bytes += size_of(stock->objects, loose.items[i]);
	for (size_t i = 0; i < loose.count && loose_bytes >= LOOSE_MIN_BYTES; i++)
		sbx_strings_addf(&stock->loose, "%.2s%s", loose.items[i],
		                 sbx_path_name(loose.items[i]));
}

static int read_history(struct stock *stock, const struct sbx_git *git,
                        const struct sbx_buffer *revisions, struct sbx_error *err)
{
	if (SBX_GIT(git, revisions, &stock->lines, err, "rev-list", "--objects", "--stdin") < 0)
		return -1;
	for (const char *line = stock->lines.data; line && *line; line = strchr(line, '\n') + 1)
		*SBX_PUSH(&stock->history) = sbx_strndup(line, strcspn(line, " \n"));
	sbx_strings_sort_unique(&stock->history);
	return 0;
}

static bool link_part(const struct stock *stock, const char *stem, const char *ending,
                      const char *shelf)
{
	SBX_AUTO_FREE char *path = sbx_format("%s%s", stem, ending);
	SBX_AUTO_FREE char *shelved = sbx_path_join(shelf, sbx_path_name(path));

	return linkat(stock->objects, path, AT_FDCWD, shelved, 0) == 0;
}

static void adopt_pack(const struct adoption *adoption, struct stock *stock, const char *stem)
{
	SBX_AUTO_FREE char *index = sbx_format("%s/objects/%s.idx", adoption->repo->common, stem);
	SBX_AUTO(sbx_strings) ids = { 0 };
	struct sbx_error ignored;

	if (objects_list_pack(adoption->repo, index, &ids, &ignored) < 0)
		return;
	SBX_EACH(id, &ids)
		if (!sbx_sorted_has(&stock->history, *id))
			return;
	if (link_part(stock, stem, ".pack", adoption->shelf) &&
	    link_part(stock, stem, ".idx", adoption->shelf))
		sbx_strings_add_all(&stock->adopted, &ids);
}

static int pack_the_rest(const struct adoption *adoption, struct stock *stock,
                         struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) rest = { 0 };

	sbx_strings_sort_unique(&stock->adopted);
	SBX_GIT_EACH(line, &stock->lines, '\n') {
		SBX_AUTO_FREE char *id = sbx_strndup(line, strcspn(line, " "));

		if (!sbx_sorted_has(&stock->adopted, id))
			sbx_buffer_addf(&rest, "%s\n", line);
	}
	return rest.length ? objects_pack_into(adoption->repo, adoption->scratch, NULL, &rest,
	                                       adoption->shelf, err)
	                   : 0;
}

int adopt_history(const struct adoption *adoption, const struct sbx_buffer *revisions,
                  struct sbx_error *err)
{
	const struct repo *repo = adoption->repo;
	SBX_AUTO(stock) stock = { open_objects(repo) };

	list_offers(&stock, adoption->loose);
	if (!stock.packs.count && !stock.loose.count)
		return 0;
	sbx_progress_announce("reading the repository's history, once");
	if (repo->partial || !repo_may_link(repo))
		return 0;
	if (read_history(&stock, adoption->scratch, revisions, err) < 0)
		return -1;
	SBX_EACH(id, &stock.loose) {
		if (!sbx_sorted_has(&stock.history, *id))
			continue;
		sbx_strings_add(adoption->loose, *id);
		sbx_strings_add(&stock.adopted, *id);
	}
	SBX_EACH(stem, &stock.packs)
		adopt_pack(adoption, &stock, *stem);
	return pack_the_rest(adoption, &stock, err) < 0 ? -1 : 1;
}

int adopt_loose(const struct repo *repo, const struct sbx_strings *ids, const char *lent,
                struct sbx_error *err)
{
	SBX_AUTO_FD int from = ids->count ? open_objects(repo) : -1;
	SBX_AUTO_FD int to = ids->count ? open(lent, O_PATH | O_CLOEXEC) : -1;

	SBX_EACH(id, ids) {
		const char folder[] = { (*id)[0], (*id)[1], '\0' };
		SBX_AUTO_FREE char *path = sbx_path_join(folder, *id + strlen(folder));

		if (id == ids->items || !sbx_after(id[-1], folder))
			mkdirat(to, folder, 0700);
		if (linkat(from, path, to, path, 0) < 0 && errno != EEXIST)
			return sbx_fail_errno(err, "lend the object %s", *id);
	}
	return 0;
}
