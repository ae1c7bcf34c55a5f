#include "objects.h"

#include "base/path.h"
#include "base/text.h"
#include "copy.h"

/* How much content one run of git may print, beyond its last blob. */
#define BATCH_BYTES (32 * SBX_MIB)

/* Old histories have these flaws, which harm nobody. */
#define STRICT_CHECKS                                                                              \
	"--strict=badDate=ignore,badEmail=ignore,badName=ignore,badTimezone=ignore,"               \
	"missingEmail=ignore,missingNameBeforeEmail=ignore,missingSpaceBeforeDate=ignore,"         \
	"missingSpaceBeforeEmail=ignore,missingTaggerEntry=ignore,zeroPaddedDate=ignore,"          \
	"zeroPaddedFilemode=ignore"

void objects_add_lines(struct sbx_buffer *lines, const char *sign, const struct sbx_strings *ids)
{
	SBX_EACH(id, ids)
		sbx_buffer_addf(lines, "%s%s\n", sign, *id);
}

void objects_add_revisions(struct sbx_buffer *revisions, const char *sign, enum part part,
                           const char *value, bool partial)
{
	SBX_AUTO(sbx_strings) ids = { 0 };

	value_list_objects(part, value, !partial, &ids);
	objects_add_lines(revisions, sign, &ids);
}

void objects_exclude_known(const struct state *user, struct sbx_buffer *revisions)
{
	SBX_EACH(entry, &user->entries)
		if (entry->part != PART_INDEX)
			objects_add_revisions(revisions, "^", entry->part, entry->value, false);
}

static bool has_many_refs(const struct state *user)
{
	return user->entries.count > MANY_REFS && user->entries.items[MANY_REFS].part == PART_REF;
}

void objects_exclude_near(const struct state *user, const struct changes *changes,
                          struct sbx_buffer *revisions)
{
	if (!has_many_refs(user)) {
		objects_exclude_known(user, revisions);
		return;
	}
	objects_add_revisions(revisions, "^", PART_REF, state_head_commit(user), false);
	SBX_EACH(change, changes)
		if (change->part == PART_REF)
			objects_add_revisions(revisions, "^", PART_REF,
			                      state_get(user, PART_REF, change->key), false);
}

/* Returns false if the changes need no object. */
static bool list_needed(const struct repo *repo, const struct state *user,
                        const struct changes *changes, struct sbx_buffer *revisions)
{
	SBX_EACH(change, changes)
		objects_add_revisions(revisions, "", change->part, change->to, repo->partial);
	if (revisions->length == 0)
		return false;
	objects_exclude_near(user, changes, revisions);
	return true;
}

const char *objects_missing_option(const struct repo *repo)
{
	return repo->partial ? "--missing=allow-any" : "--missing=error";
}

/* Sets *pack to a file in the scratch repository, or leaves it NULL if it would be empty. */
static int make_pack(const struct repo *repo, const struct sbx_git *git, const char *scope,
                     const struct sbx_buffer *revisions, char **pack, struct sbx_error *err)
{
	SBX_AUTO_FREE char *base = sbx_path_join(git->gitdir, PACK_PREFIX);
	SBX_AUTO(sbx_buffer) name = { 0 };
	/* Only a pack for the user's repository is worth a search for deltas. */
	const char *window = sbx_equal(scope, "--local") ? "--window=10" : "--window=0";

	if (SBX_GIT(git, revisions, &name, err, "pack-objects", "--quiet", "--non-empty", window,
	            "--delta-base-offset", objects_missing_option(repo), scope ? "--revs" : base,
	            scope, base) < 0)
		return -1;
	if (name.length)
		*pack = sbx_format("%s-%.*s.pack", base, (int)strcspn(name.data, "\n"), name.data);
	return 0;
}

/* The scratch folder may be on another disk. */
static int move_file(const char *path, const char *folder, struct sbx_error *err)
{
	SBX_AUTO_FREE char *source = sbx_path_parent(path);
	SBX_AUTO_FREE char *place = sbx_path_join(folder, sbx_path_name(path));
	SBX_AUTO_FREE char *draft = sbx_path_join(folder, "unfinished");

	if (rename(path, place) == 0)
		return 0;

	SBX_AUTO_FD int from = open(source, O_PATH | O_CLOEXEC);

	if (copy_file(from, sbx_path_name(path), "", draft, SIZE_MAX, err) < 0)
		return -1;
	return rename(draft, place) < 0 ? sbx_fail_errno(err, "create %s", place) : 0;
}

int objects_pack_into(const struct repo *repo, const struct sbx_git *git, const char *scope,
                      const struct sbx_buffer *revisions, const char *folder, struct sbx_error *err)
{
	SBX_AUTO_FREE char *pack = NULL;

	if (make_pack(repo, git, scope, revisions, &pack, err) < 0)
		return -1;
	if (!pack)
		return 0;

	SBX_AUTO_FREE char *stem = sbx_strndup(pack, strlen(pack) - strlen(".pack"));
	SBX_AUTO_FREE char *index = sbx_format("%s.idx", stem);
	SBX_AUTO_FREE char *promise = sbx_format("%s.promisor", sbx_path_name(stem));

	if (move_file(pack, folder, err) < 0 ||
	    (repo->partial && put_text(folder, promise, "", err) < 0))
		return -1;
	return move_file(index, folder, err);
}

int objects_list_pack(const struct repo *repo, const char *index, struct sbx_strings *ids,
                      struct sbx_error *err)
{
	SBX_AUTO(mapping) file = { 0 };
	SBX_AUTO(sbx_buffer) lines = { 0 };

	if (mapping_open(&file, index, err) < 0 ||
	    SBX_GIT(&repo->git, &file.bytes, &lines, err, "show-index",
	            repo->sha256 ? "--object-format=sha256" : "--object-format=sha1") < 0)
		return -1;
	SBX_GIT_EACH(line, &lines, '\n') {
		strsep(&line, " ");
		sbx_strings_add(ids, strsep(&line, " ") ?: "");
	}
	return 0;
}

int objects_receive(const struct repo *repo, const char *path, bool trusted, struct sbx_error *err)
{
	SBX_AUTO(mapping) pack = { 0 };
	/* The strict checks include that every object which these name is present. */
	const char *checks = repo->partial ? "--fsck-objects" : STRICT_CHECKS;

	if (mapping_open(&pack, path, err) < 0)
		return -1;
	return SBX_GIT(&repo->git, &pack.bytes, NULL, err, "index-pack", "--stdin",
	               trusted ? "--fix-thin" : checks, repo->partial ? "--promisor" : NULL);
}

int objects_check(const struct repo *repo, const struct state *user, const struct changes *changes,
                  struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) revisions = { 0 };

	if (!list_needed(repo, user, changes, &revisions))
		return 0;
	return SBX_GIT(&repo->git, &revisions, NULL, err, "rev-list", "--objects", "--quiet",
	               repo->partial ? "--missing=allow-promisor" : "--missing=error", "--stdin");
}

static int import(const struct repo *repo, const struct state *user, const struct sbx_git *from,
                  const struct changes *changes, const char *scope, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) revisions = { 0 };
	SBX_AUTO_FREE char *pack = NULL;

	if (!list_needed(repo, user, changes, &revisions))
		return 0;
	if (make_pack(repo, from, scope, &revisions, &pack, err) < 0 ||
	    (pack && objects_receive(repo, pack, false, err) < 0))
		return -1;
	return objects_check(repo, user, changes, err);
}

/* The sandbox's own objects are enough, unless the user's `git gc` has dropped some that it
 * borrowed. */
int objects_import(const struct repo *repo, const struct state *user, const struct sbx_git *from,
                   const struct changes *changes, struct sbx_error *err)
{
	return import(repo, user, from, changes, "--local", err) == 0
	               ? 0
	               : import(repo, user, from, changes, "--no-local", err);
}

void objects_exclude_staying(const struct state *user, const struct changes *changes, bool exactly,
                             struct sbx_buffer *revisions)
{
	const char *head = exactly || !has_many_refs(user) ? NULL : state_head_commit(user);
	SBX_AUTO(state) changed = { 0 };

	SBX_EACH(change, changes) {
		state_add(&changed, change->part, change->key, "");
		/* The stash comes and goes too easily to be relied on. */
		if (change->part <= PART_HEAD)
			objects_add_revisions(revisions, "^", change->part, change->to, false);
	}
	state_sort(&changed);
	SBX_EACH(entry, &user->entries)
		if (entry->part == PART_REF && !state_get(&changed, PART_REF, entry->key) &&
		    (!head || sbx_equal(entry->value, head)))
			objects_add_revisions(revisions, "^", PART_REF, entry->value, false);
}

static void list_orphaned(const struct repo *repo, const struct state *user,
                          const struct changes *changes, bool exactly, struct sbx_buffer *revisions)
{
	SBX_EACH(change, changes)
		objects_add_revisions(revisions, "", change->part, change->from, repo->partial);
	if (revisions->length)
		objects_exclude_staying(user, changes, exactly, revisions);
}

int objects_list_orphans(const struct repo *repo, const struct state *user,
                         const struct changes *changes, struct state *orphans,
                         struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) revisions = { 0 };
	SBX_AUTO(sbx_buffer) ids = { 0 };

	list_orphaned(repo, user, changes, true, &revisions);
	if (revisions.length && SBX_GIT(&repo->git, &revisions, &ids, err, "rev-list", "--objects",
	                                "--filter=tree:0", "--no-object-names", "--stdin") < 0)
		return -1;
	SBX_GIT_EACH(id, &ids, '\n')
		state_add(orphans, PART_REF, id, "");
	state_sort(orphans);
	return 0;
}

int objects_keep(const struct repo *repo, const struct state *user, const struct changes *changes,
                 const char *pack, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) revisions = { 0 };
	SBX_AUTO_FREE char *made = NULL;
	struct sbx_git git;

	list_orphaned(repo, user, changes, false, &revisions);
	if (revisions.length == 0)
		return 0;

	SBX_AUTO_FREE char *scratch = repo_make_scratch(repo, &git, err);
	SBX_AUTO(mapping) content = { 0 };

	if (!scratch || make_pack(repo, &git, "--no-local", &revisions, &made, err) < 0)
		return -1;
	if (!made)
		return 0;
	if (mapping_open(&content, made, err) < 0)
		return -1;
	return sbx_file_replace(AT_FDCWD, pack, content.bytes.data, content.bytes.length, 0600,
	                        SBX_DURABLE, err);
}

/* Those that are to be read have a length, and the others -1. */
static int read_batch(const struct repo *repo, char *const *ids, const int64_t *lengths,
                      size_t count, blob_visitor *visit, void *context, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) wanted = { 0 };
	SBX_AUTO(sbx_buffer) blobs = { 0 };
	size_t cursor = 0;

	for (size_t i = 0; i < count; i++)
		if (lengths[i] >= 0)
			sbx_buffer_addf(&wanted, "%s\n", ids[i]);
	if (wanted.length && SBX_GIT(&repo->git, &wanted, &blobs, err, "cat-file", "--batch=.") < 0)
		return -1;
	for (size_t i = 0; i < count; i++) {
		char *content = NULL;

		if (lengths[i] >= 0) {
			if (!sbx_equal(sbx_git_next(&blobs, &cursor, '\n'), ".") ||
			    cursor + lengths[i] >= blobs.length)
				return sbx_fail(err, "git", "git cannot read the object %s",
				                ids[i]);
			content = blobs.data + cursor;
			content[lengths[i]] = '\0';
			cursor += lengths[i] + 1;
		}
		if (visit(context, ids[i], content, SBX_MAX(lengths[i], 0), err) < 0)
			return -1;
	}
	return 0;
}

int objects_read_blobs(const struct repo *repo, const struct sbx_strings *ids, size_t max_bytes,
                       blob_visitor *visit, void *context, struct sbx_error *err)
{
	SBX_AUTO_FREE int64_t *lengths = sbx_resize(NULL, ids->count + 1, sizeof(*lengths));
	SBX_AUTO(sbx_buffer) wanted = { 0 };
	SBX_AUTO(sbx_buffer) lines = { 0 };
	size_t cursor = 0, first = 0, bytes = 0;

	objects_add_lines(&wanted, "", ids);
	if (ids->count && SBX_GIT(&repo->git, &wanted, &lines, err, "cat-file",
	                          "--batch-check=%(objecttype) %(objectsize)") < 0)
		return -1;
	for (size_t i = 0; i < ids->count; i++) {
		const char *size = sbx_after(sbx_git_next(&lines, &cursor, '\n') ?: "", "blob ");

		if (!size || !sbx_text_to_int(size, 0, (int64_t)max_bytes, &lengths[i]))
			lengths[i] = -1;
		bytes += lengths[i] + 1;
		if (bytes < BATCH_BYTES && i + 1 < ids->count)
			continue;
		if (read_batch(repo, ids->items + first, lengths + first, i + 1 - first, visit,
		               context, err) < 0)
			return -1;
		first = i + 1;
		bytes = 0;
	}
	return 0;
}
