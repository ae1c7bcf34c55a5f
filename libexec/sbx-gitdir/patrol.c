/* What `prepare` and `finish` do about secrets and repositories, for those that appear between. */
#include "base/path.h"
#include "base/random.h"
#include "committed.h"
#include "copy.h"
#include "nursery.h"
#include "quarantine.h"
#include "session.h"

#define EXCLUDES_MAX_BYTES (64 * SBX_MIB)

/* One working tree in which secrets have appeared. */
struct beat {
	struct site *site;
	struct sbx_gitdir *reply;
	const char *top;
	char *bundle;
	struct seed seed;
	struct repo repo;
	struct sbx_buffer excludes;
};

static void beat_release(struct beat *beat)
{
	free(beat->bundle);
	seed_release(&beat->seed);
	repo_release(&beat->repo);
	sbx_buffer_release(&beat->excludes);
}

/* What was there at the start is under a cover, so a change to it is the user's. */
static int quarantine_unexpected(const struct site *site, const struct landmarks *guarded,
                                 struct sbx_error *err)
{
	int result = 0;

	SBX_EACH(landmark, guarded)
		if (!landmark->identity || sbx_after(landmark->identity, "link "))
			result |=
				quarantine_impostor(site, landmark->path, landmark->identity, err);
	return result;
}

static int quarantine(const struct site *site, const struct session *session,
                      const struct sbx_gitdir_request *request, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) suspects = { 0 };
	SBX_AUTO(sbx_strings) repositories = { 0 };

	list_repositories(request, &repositories);
	SBX_EACH(path, &repositories)
		if (is_new(site, session, *path) && !is_own_worktree(session, site->root, *path) &&
		    !nursery_take(site, *path))
			sbx_strings_add(&suspects, *path);

	int result = quarantine_new(site, session, &suspects, err);

	SBX_EACH(checkout, &session->checkouts) {
		SBX_AUTO_FREE char *bundle = bundle_path(site, checkout->top);
		SBX_AUTO(seed) seed = { 0 };

		if (seed_load(&seed, bundle, err) < 0 ||
		    quarantine_unexpected(site, &seed.guarded, err) < 0)
			result = -1;
	}
	return result | quarantine_unexpected(site, &session->guarded, err);
}

/* Returns false if HEAD has no such file, or its content cannot be had. */
static bool show_committed(struct beat *beat, const char *target)
{
	SBX_AUTO_FREE char *unique = sbx_random_hex(8);
	SBX_AUTO_FREE char *shown = sbx_path_join("shown", unique);
	SBX_AUTO_FREE char *blob = sbx_format("HEAD:%s", sbx_path_within(target, beat->top));
	SBX_AUTO_FREE char *source =
		sbx_format("%s/%s/%s", beat->site->outside, sbx_path_name(beat->bundle), shown);
	SBX_AUTO(sbx_buffer) content = { 0 };
	struct sbx_error ignored;

	if (SBX_GIT(&beat->repo.git, NULL, &content, &ignored, "cat-file", "blob", blob) != 0 ||
	    put_file(beat->bundle, shown, content.data, content.length, &ignored) < 0)
		return false;

	struct sbx_mount *mount =
		sbx_mounts_add(&beat->reply->mounts, SBX_MOUNT_READ_ONLY, target, source);

	mount->owned = mount->optional = true;
	sbx_strings_add(&beat->reply->masked, sbx_path_within(target, beat->site->project));
	return true;
}

static void judge(struct beat *beat, const char *secret, bool may_ask_git)
{
	SBX_AUTO_FREE char *target = sbx_path_join(beat->site->project, secret);
	const char *path = sbx_path_within(target, beat->top);
	struct sbx_error ignored;

	if (may_ask_git &&
	    (is_committed(&beat->repo, path, &ignored) > 0 || show_committed(beat, target)))
		return;
	hide(beat->site, beat->reply, secret, true);
	landmarks_add(&beat->seed.masked, beat->site->project, target);
	masks_exclude(&beat->excludes, path);
}

/* Keeps `git add -A` inside from staging a mask. One that is committed anyway stays inside. */
static void exclude_inside(const struct beat *beat)
{
	SBX_AUTO_FD int bundle = open(beat->bundle, O_PATH | O_CLOEXEC);
	SBX_AUTO_FD int list = sbx_open_beneath(bundle, "git/info/exclude", O_WRONLY | O_APPEND, 0);

	if (list >= 0 && sbx_write_all(list, beat->excludes.data, beat->excludes.length) < 0)
		errno = 0;
}

/* Turns the line that exclude_inside() added into a comment. */
static void include_inside(const struct beat *beat, const char *path)
{
	SBX_AUTO_FD int bundle = open(beat->bundle, O_PATH | O_CLOEXEC);
	SBX_AUTO_FD int list = sbx_open_beneath(bundle, "git/info/exclude", O_RDWR, 0);
	SBX_AUTO(sbx_buffer) text = { 0 };
	SBX_AUTO(sbx_buffer) line = { 0 };
	struct sbx_error ignored;

	masks_exclude(&line, path);
	if (list < 0 || sbx_buffer_read_all(&text, list, EXCLUDES_MAX_BYTES, &ignored) < 0 ||
	    !text.length)
		return;
	for (const char *at = text.data; (at = strstr(at, line.data)); at++)
		if ((at == text.data || at[-1] == '\n') && pwrite(list, "#", 1, at - text.data) < 0)
			return;
}

static void forget_mask(struct beat *beat, const char *lifted)
{
	SBX_AUTO_FREE char *target = sbx_path_join(beat->site->project, lifted);
	struct landmarks *masked = &beat->seed.masked;

	for (size_t i = masked->count; i-- > 0;) {
		if (!sbx_equal(masked->items[i].path, lifted))
			continue;
		landmark_release(&masked->items[i]);
		masked->items[i] = masked->items[--masked->count];
	}
	include_inside(beat, sbx_path_within(target, beat->top));
}

static int mask_in_checkout(struct beat *beat, const struct sbx_strings *secrets,
                            const struct sbx_strings *lifted, struct sbx_error *err)
{
	beat->bundle = bundle_path(beat->site, beat->top);
	if (seed_load(&beat->seed, beat->bundle, err) < 0)
		return -1;

	bool has_git = !seed_can_be_steered(&beat->seed) &&
	               repo_open(&beat->repo, beat->site, beat->top, beat->seed.identity, err) == 0;

	SBX_EACH(path, lifted)
		forget_mask(beat, *path);
	for (size_t i = 0; i < secrets->count; i++)
		judge(beat, secrets->items[i], has_git && i < COMMITTED_MAX_CHECKS);
	if (beat->excludes.length)
		exclude_inside(beat);
	/* No later run may begin with this bundle. */
	sbx_replace(&beat->seed.sources.digest, NULL);
	return seed_save(&beat->seed, beat->bundle, err);
}

/* The deepest checkouts come first in a session. */
static const char *top_of(const struct site *site, const struct session *session,
                          const char *secret)
{
	SBX_AUTO_FREE char *path = sbx_path_join(site->project, secret);

	SBX_EACH(checkout, &session->checkouts)
		if (sbx_path_within(path, checkout->top))
			return checkout->top;
	return NULL;
}

static int mask(struct site *site, const struct session *session,
                const struct sbx_gitdir_request *request, struct sbx_gitdir *reply,
                struct sbx_error *err)
{
	SBX_EACH(secret, &request->secrets)
		if (!top_of(site, session, *secret))
			hide(site, reply, *secret, true);
	SBX_EACH(checkout, &session->checkouts) {
		SBX_AUTO(beat) beat = { site, reply, checkout->top };
		SBX_AUTO(sbx_strings) secrets = { 0 };
		SBX_AUTO(sbx_strings) lifted = { 0 };

		SBX_EACH(path, &request->secrets)
			if (top_of(site, session, *path) == checkout->top)
				sbx_strings_add(&secrets, *path);
		SBX_EACH(path, &request->paths)
			if (top_of(site, session, *path) == checkout->top)
				sbx_strings_add(&lifted, *path);
		if ((secrets.count || lifted.count) &&
		    mask_in_checkout(&beat, &secrets, &lifted, err) < 0)
			return -1;
	}
	return 0;
}

int patrol(struct site *site, const struct sbx_gitdir_request *request, struct sbx_gitdir *reply,
           struct sbx_error *err)
{
	SBX_AUTO(session) session = { 0 };

	site->notices = &reply->notices;
	if (session_join(&session, site, err) < 0)
		return -1;
	/* The sandbox may have removed it meanwhile, and the secrets must not wait for that. */
	if (quarantine(site, &session, request, err) < 0 && err->number != ENOENT)
		sbx_strings_addf(site->notices, "run no git in the project for now: %s",
		                 err->message);
	if ((request->secrets.count || request->paths.count) && site_become_owner(site, err) < 0)
		return -1;
	return mask(site, &session, request, reply, err);
}
