#include "objects.h"

#include "base/path.h"
#include "copy.h"

/* Old histories have these flaws, which harm nobody. */
#define STRICT_CHECKS                                                                              \
	"--strict=badDate=ignore,badEmail=ignore,badName=ignore,badTimezone=ignore,"               \
	"missingEmail=ignore,missingNameBeforeEmail=ignore,missingSpaceBeforeDate=ignore,"         \
	"missingSpaceBeforeEmail=ignore,missingTaggerEntry=ignore,zeroPaddedDate=ignore,"          \
	"zeroPaddedFilemode=ignore"

/* A partial clone lacks the blobs that it has not checked out. */
static void add_revisions(struct sbx_buffer *revisions, const char *sign, enum part part,
                          const char *value, bool partial)
{
	SBX_AUTO(sbx_strings) ids = { 0 };

	value_list_objects(part, value, !partial, &ids);
	SBX_EACH(id, &ids)
		sbx_buffer_addf(revisions, "%s%s\n", sign, *id);
}

void objects_exclude_known(const struct state *user, struct sbx_buffer *revisions)
{
	SBX_EACH(entry, &user->entries)
		if (entry->part != PART_INDEX)
			add_revisions(revisions, "^", entry->part, entry->value, false);
}

/* Returns false if the changes need no object. */
static bool list_needed(const struct repo *repo, const struct state *user,
                        const struct changes *changes, struct sbx_buffer *revisions)
{
	SBX_EACH(change, changes)
		add_revisions(revisions, "", change->part, change->to, repo->partial);
	if (revisions->length == 0)
		return false;
	objects_exclude_known(user, revisions);
	return true;
}

static const char *missing_option(const struct repo *repo)
{
	return repo->partial ? "--missing=allow-any" : "--missing=error";
}

/* Sets *pack to a file in the scratch repository, or leaves it NULL if it would be empty. */
static int make_pack(const struct repo *repo, const struct sbx_git *git, const char *scope,
                     const struct sbx_buffer *revisions, char **pack, struct sbx_error *err)
{
	SBX_AUTO_FREE char *base = sbx_path_join(git->gitdir, "made");
	SBX_AUTO(sbx_buffer) name = { 0 };

	if (SBX_GIT(git, revisions, &name, err, "pack-objects", "--quiet", "--revs", "--non-empty",
	            "--delta-base-offset", scope, missing_option(repo), base) < 0)
		return -1;
	if (name.length)
		*pack = sbx_format("%s-%.*s.pack", base, (int)strcspn(name.data, "\n"), name.data);
	return 0;
}

static int receive(const struct repo *repo, const char *path, bool trusted, struct sbx_error *err)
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

int objects_import(const struct repo *repo, const struct state *user, const struct sbx_git *from,
                   const struct changes *changes, struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) revisions = { 0 };
	SBX_AUTO_FREE char *pack = NULL;

	if (!list_needed(repo, user, changes, &revisions))
		return 0;
	if (make_pack(repo, from, "--local", &revisions, &pack, err) < 0 ||
	    (pack && receive(repo, pack, false, err) < 0))
		return -1;
	return objects_check(repo, user, changes, err);
}

static void list_orphaned(const struct repo *repo, const struct state *user,
                          const struct changes *changes, struct sbx_buffer *revisions)
{
	SBX_AUTO(state) changed = { 0 };

	SBX_EACH(change, changes) {
		add_revisions(revisions, "", change->part, change->from, repo->partial);
		state_add(&changed, change->part, change->key, "");
	}
	if (revisions->length == 0)
		return;
	state_sort(&changed);
	/* The stash comes and goes too easily to be relied on. */
	SBX_EACH(change, changes)
		if (change->part <= PART_HEAD)
			add_revisions(revisions, "^", change->part, change->to, false);
	SBX_EACH(entry, &user->entries)
		if (entry->part == PART_REF && !state_get(&changed, PART_REF, entry->key))
			add_revisions(revisions, "^", PART_REF, entry->value, false);
}

int objects_list_orphans(const struct repo *repo, const struct state *user,
                         const struct changes *changes, struct state *orphans,
                         struct sbx_error *err)
{
	SBX_AUTO(sbx_buffer) revisions = { 0 };
	SBX_AUTO(sbx_buffer) ids = { 0 };

	list_orphaned(repo, user, changes, &revisions);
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

	list_orphaned(repo, user, changes, &revisions);
	if (revisions.length == 0)
		return 0;

	SBX_AUTO_FREE char *scratch = repo_make_scratch(repo, &git, err);
	SBX_AUTO_FD int folder = scratch ? open(scratch, O_PATH | O_CLOEXEC) : -1;

	if (!scratch || make_pack(repo, &git, "--no-local", &revisions, &made, err) < 0)
		return -1;
	return made && copy_file(folder, sbx_path_name(made), "", pack, SIZE_MAX, err) < 0 ? -1 : 0;
}

int objects_bring_back(const struct repo *repo, const char *pack, struct sbx_error *err)
{
	return receive(repo, pack, true, err);
}
