#include "base/path.h"
#include "base/places.h"
#include "base/random.h"
#include "carry.h"
#include "copy.h"
#include "journal.h"
#include "leftovers.h"
#include "nursery.h"
#include "quarantine.h"
#include "session.h"
#include "unsmudged.h"
#include "worktrees.h"

#define STRANDED_FOLDER "stranded"

static const struct sbx_stored stored_result = { &sbx_carried_shape, 1 };

/* A checkout at the end of a run. */
struct ending {
	const char *was; /* its working tree at the start */
	char *top;       /* and now, if a folder above it was renamed */
	struct seed seed;
};

struct endings {
	SBX_LIST(struct ending);
};

static void endings_release(struct endings *endings)
{
	SBX_EACH(ending, endings) {
		free(ending->top);
		seed_release(&ending->seed);
	}
	free(endings->items);
}

/* A checkout whose bundle is gone was dealt with by an earlier call. */
static int load_endings(const struct site *site, const struct session *session,
                        const struct state *found, struct endings *endings, struct sbx_error *err)
{
	SBX_EACH(checkout, &session->checkouts) {
		struct ending *ending = SBX_PUSH(endings);
		const char *moved = state_get(found, PART_INDEX, checkout->identity ?: "");
		SBX_AUTO_FREE char *entry = moved ? sbx_path_join(site->project, moved) : NULL;
		SBX_AUTO_FREE char *bundle = bundle_path(site, checkout->top);

		ending->was = checkout->top;
		ending->top = entry ? sbx_path_parent(entry) : sbx_strdup(checkout->top);
		if (seed_load(&ending->seed, bundle, err) < 0 && err->number != ENOENT)
			return -1;
	}
	return 0;
}

/* Lists paths of the project by their identity. */
static void identify_all(const struct site *site, const struct sbx_strings *paths,
                         struct state *found)
{
	SBX_EACH(path, paths) {
		SBX_AUTO_FREE char *identity = sbx_file_identity(site->root, *path);

		if (identity)
			state_add(found, PART_INDEX, identity, *path);
	}
	state_sort(found);
}

static int quarantine_impostors(const struct site *site, const struct ending *ending,
                                struct sbx_error *err)
{
	int result = 0;

	SBX_EACH(guarded, &ending->seed.guarded) {
		SBX_AUTO_FREE char *was = sbx_path_join(site->project, guarded->path);
		const char *below = sbx_path_within(was, ending->was);
		SBX_AUTO_FREE char *now =
			below ? sbx_path_join(ending->top, below) : sbx_strdup(was);

		if (quarantine_impostor(site, sbx_path_within(now, site->project),
		                        guarded->identity, err) < 0)
			result = -1;
	}
	return result;
}

/* A mask goes wherever the folder above it goes; `secrets` says where that was. */
static void list_masked(const struct site *site, const struct ending *ending,
                        const struct sbx_strings *secrets, struct state *masked)
{
	SBX_AUTO(state) found = { 0 };

	identify_all(site, secrets, &found);
	SBX_EACH(mask, &ending->seed.masked) {
		const char *moved = state_get(&found, PART_INDEX, mask->identity ?: "");
		SBX_AUTO_FREE char *was = sbx_path_join(site->project, mask->path);
		SBX_AUTO_FREE char *now = sbx_path_join(site->project, moved ?: mask->path);

		state_add(masked, PART_INDEX, sbx_path_within(was, ending->was), "");
		if (sbx_path_within(now, ending->top))
			state_add(masked, PART_INDEX, sbx_path_within(now, ending->top), "");
	}
	state_sort(masked);
}

static bool has_entries(const char *bundle, const char *path)
{
	SBX_AUTO_FD int folder = open(bundle, O_PATH | O_CLOEXEC);
	SBX_AUTO(sbx_strings) names = { 0 };
	struct sbx_error ignored;

	return list_beneath(folder, path, &names, &ignored) < 0 || names.count > 0;
}

/* Moves a folder to where it keeps the sandbox from being deleted unasked. Returns that path. */
static char *keep(const struct site *site, const char *path, struct sbx_error *err)
{
	SBX_AUTO_FREE char *name = sbx_random_hex(8);
	SBX_AUTO_FREE char *folder = sbx_path_join(site->folder, STRANDED_FOLDER);
	SBX_AUTO_FREE char *kept = sbx_path_join(folder, name);

	if (sbx_folder_make(folder, err) < 0)
		return NULL;
	if (chmod(path, 0700) == 0 && rename(path, kept) == 0)
		return sbx_format("%s/" STRANDED_FOLDER "/%s", site->outside, name);
	sbx_fail_errno(err, "keep %s", path);
	return NULL;
}

static int strand(const struct site *site, const char *bundle, struct sbx_error *err)
{
	SBX_AUTO_FREE char *kept = keep(site, bundle, err);

	if (!kept)
		return -1;
	sbx_strings_addf(site->notices,
	                 "the sandbox's git directory is kept in %s/git; run no git there, and see "
	                 "'man sandbox-git' to get commits out",
	                 kept);
	return 0;
}

/* The sandbox may have removed its own clone, or the user may have moved theirs away. */
static int strand_orphans(const struct site *site, struct sbx_error *err)
{
	if (!nursery_has_orphans(site))
		return 0;

	SBX_AUTO_FREE char *nursery = sbx_path_join(site->folder, SBX_GIT_NURSERY);
	SBX_AUTO_FREE char *kept = keep(site, nursery, err);

	if (!kept)
		return -1;
	sbx_strings_addf(site->notices,
	                 "a repository came into the project and left it during the run; its .git "
	                 "is kept in %s, and the sandbox could write its config and hooks",
	                 kept);
	return 0;
}

static int end_checkout(struct site *site, struct ending *ending, const struct sbx_strings *secrets,
                        const struct sbx_strings *pointers, struct sbx_error *err)
{
	SBX_AUTO_FREE char *bundle = bundle_path(site, ending->was);
	SBX_AUTO(state) masked = { 0 };
	SBX_AUTO(repo) repo = { 0 };
	SBX_AUTO(intake) intake = { .private = -1 };

	if (!ending->seed.identity)
		return sbx_tree_remove(AT_FDCWD, bundle, err);
	if (seed_retire(&ending->seed, site, bundle))
		return 0;
	list_masked(site, ending, secrets, &masked);
	if (repo_reopen(&repo, site, ending->top, ending->seed.identity, err) == 0 &&
	    intake_read(&intake, &repo, bundle, err) == 0 &&
	    carry_out(&repo, &intake, &masked, &ending->seed.read_only, CARRY_ALL, NULL, err) ==
	            0) {
		unsmudged_tell(&repo, &intake);
		if (leftovers_keep(&repo, &intake, pointers, bundle, err) < 0)
			return -1;
		if (!has_entries(bundle, "git/modules"))
			return !intake.changes.count && seed_reuse(&ending->seed, site, bundle)
			               ? 0
			               : seed_discard(bundle, err);
		sbx_strings_addf(site->notices, "submodules cloned inside %s are not carried out",
		                 ending->top);
		return strand(site, bundle, err);
	}
	if (sbx_equal(err->code, "busy") || site_went_astray(site, err))
		return -1;
	sbx_strings_addf(site->notices, "the sandbox's git work was not carried to %s: %s",
	                 ending->top, err->message);
	return has_entries(bundle, "git/objects") ? strand(site, bundle, err)
	                                          : seed_discard(bundle, err);
}

/* Sets apart the .git files of the sandbox's own worktrees, which are harmless. */
static void sort_repositories(const struct site *site, const struct session *session,
                              const struct sbx_gitdir_request *request,
                              struct sbx_strings *pointers, struct sbx_strings *others)
{
	SBX_AUTO(sbx_strings) paths = { 0 };

	list_repositories(request, &paths);
	SBX_EACH(path, &paths)
		if (is_new(site, session, *path))
			sbx_strings_add(is_own_worktree(session, site->root, *path) ? pointers
			                                                            : others,
			                *path);
}

static int end_session(struct site *site, const struct session *session,
                       const struct sbx_gitdir_request *request, struct sbx_error *err)
{
	SBX_AUTO(endings) endings = { 0 };
	SBX_AUTO(state) found = { 0 };
	SBX_AUTO(sbx_strings) repositories = { 0 };
	SBX_AUTO(sbx_strings) pointers = { 0 };
	struct sbx_error failure;
	int64_t state;
	int result = 0;

	/* These come first: the others may rename a folder above them. */
	SBX_EACH(path, &request->too_deep)
		if (is_new(site, session, *path))
			result |= quarantine_unsearched(site, *path, &failure);
	sort_repositories(site, session, request, &pointers, &repositories);
	result |= quarantine_new(site, session, &repositories, &failure);
	identify_all(site, &request->repositories, &found);
	if (load_endings(site, session, &found, &endings, err) < 0)
		return -1;
	SBX_EACH(guarded, &session->guarded)
		result |= quarantine_impostor(site, guarded->path, guarded->identity, &failure);
	SBX_EACH(ending, &endings)
		result |= quarantine_impostors(site, ending, &failure);
	if (result < 0) {
		*err = failure;
		return sbx_hint(err, "run no git in the project until you have removed it");
	}
	if (site_become_owner(site, err) < 0 || journal_settle(site, &state, err) < 0 ||
	    strand_orphans(site, err) < 0)
		return -1;
	SBX_EACH(ending, &endings)
		if (end_checkout(site, ending, &request->secrets, &pointers, err) < 0)
			return -1;
	/* Those that no worktree has claimed. */
	return pointers.count ? quarantine_new(site, session, &pointers, err) : 0;
}

static int repeat_result(struct site *site, struct sbx_carried *reply, struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_path_join(site->folder, RESULT_FILE);
	int64_t state;

	if (sbx_stored_load(&stored_result, path, reply, err) == 0)
		return 0;
	if (err->number != ENOENT || site_become_owner(site, err) < 0 ||
	    journal_settle(site, &state, err) < 0)
		return -1;
	return journal_report(site, state, reply, err);
}

static int conclude(struct site *site, const struct session *session, struct sbx_carried *reply,
                    struct sbx_error *err)
{
	SBX_AUTO_FREE char *result = sbx_path_join(site->folder, RESULT_FILE);
	SBX_AUTO_FREE char *path = sbx_path_join(site->folder, SESSION_FILE);

	if (journal_report(site, session->state, reply, err) < 0)
		return -1;
	if ((reply->notices.count || !sbx_equal(reply->before, reply->after)) &&
	    sbx_stored_save(&stored_result, result, reply, SBX_ATOMIC_ONLY, err) < 0)
		return -1;
	return sbx_tree_remove(AT_FDCWD, path, err);
}

static void note_worktrees(const struct site *site, const struct session *session,
                           struct sbx_carried *reply)
{
	SBX_AUTO_FREE char *home = sbx_place(SBX_PLACE_HOME, "");
	SBX_AUTO(sbx_strings) outside = { 0 };

	worktrees_list_outside(site, session, &outside);
	SBX_EACH(folder, &outside)
		if (!worktree_tell_if_fleeting(*folder, site->notices) &&
		    sbx_path_within(*folder, home))
			sbx_strings_add(&reply->worktrees, *folder);
	SBX_EACH(folder, &reply->worktrees)
		sbx_strings_addf(
			site->notices,
			"the worktree %s is in the sandbox's home: your repository gets its "
			"commits, and uncommitted work stays there; see 'man sandbox-git'",
			*folder);
}

int finish(struct site *site, const struct sbx_gitdir_request *request, struct sbx_carried *reply,
           struct sbx_error *err)
{
	SBX_AUTO_FREE char *path = sbx_path_join(site->folder, STRANDED_FOLDER);
	SBX_AUTO(session) session = { 0 };

	/* `prepare` may be the caller. */
	site->notices = site->notices ?: &reply->notices;
	if (session_load(&session, site->folder, err) < 0) {
		if (err->number != ENOENT || repeat_result(site, reply, err) < 0)
			return -1;
	} else {
		note_worktrees(site, &session, reply);
		if (end_session(site, &session, request, err) < 0 ||
		    conclude(site, &session, reply, err) < 0)
			return -1;
	}
	reply->stranded = access(path, F_OK) == 0;
	return 0;
}
