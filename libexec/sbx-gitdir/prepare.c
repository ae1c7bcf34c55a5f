#include "base/path.h"
#include "committed.h"
#include "journal.h"
#include "nursery.h"
#include "quarantine.h"
#include "session.h"

struct preparation {
	struct site *site;
	struct sbx_gitdir *reply;
	struct session session;
	struct sbx_strings secrets; /* those that no repository has taken yet */
	struct sbx_strings covered, planted;
};

static void preparation_release(struct preparation *work)
{
	session_release(&work->session);
	sbx_strings_release(&work->secrets);
	sbx_strings_release(&work->covered);
	sbx_strings_release(&work->planted);
}

void hide(const struct site *site, struct sbx_gitdir *reply, const char *path, bool is_secret)
{
	SBX_AUTO_FREE char *target = sbx_path_join(site->project, path);

	sbx_mounts_add(&reply->mounts, SBX_MOUNT_HIDE, target, NULL)->optional = true;
	if (is_secret)
		sbx_strings_add(&reply->masked, path);
}

static void take_secrets(struct preparation *work, const char *top, struct sbx_strings *taken)
{
	const char *folder = sbx_path_within(top, work->site->project) ?: "";
	struct sbx_strings left = { 0 };

	SBX_EACH(secret, &work->secrets) {
		const char *below = sbx_path_within(*secret, folder);

		*SBX_PUSH(below && *below ? taken : &left) = SBX_TAKE(*secret);
	}
	sbx_strings_release(&work->secrets);
	work->secrets = left;
}

static int add_mounts(struct preparation *work, const struct seed *seed, const char *top,
                      struct sbx_error *err)
{
	SBX_AUTO_FREE char *name = bundle_name(top);
	const struct site *site = work->site;

	if (sbx_path_within(site->project, top)) {
		sbx_strings_add_all(&work->reply->gitdirs, &seed->gitdirs);
		sbx_strings_addf(&work->reply->gitdirs, "%s/%s/git", site->outside, name);
	}
	SBX_EACH(planned, &seed->mounts) {
		struct sbx_mount *mount = SBX_PUSH(&work->reply->mounts);

		sbx_shape_copy(&sbx_mount_shape, planned, mount);
		if (mount->source && *mount->source != '/')
			sbx_replace(&mount->source,
			            sbx_format("%s/%s/%s", site->outside, name, planned->source));
		if (!mount->layer)
			continue;

		SBX_AUTO_FREE char *layer =
			sbx_format("%s/%s/%s", site->folder, name, planned->layer);

		sbx_replace(&mount->layer,
		            sbx_format("%s/%s/%s", site->outside, name, planned->layer));
		if (sbx_folder_make(layer, err) < 0)
			return -1;
	}
	return 0;
}

static int serve(struct preparation *work, const char *top, const struct sbx_strings *secrets,
                 struct sbx_error *err)
{
	SBX_AUTO_FREE char *entry = sbx_path_join(top, ".git");
	SBX_AUTO(seed) seed = { 0 };

	if (seed_plant(&seed, work->site, top, secrets, err) < 0 ||
	    add_mounts(work, &seed, top, err) < 0)
		return -1;
	SBX_EACH(mask, &seed.masked)
		sbx_strings_add(&work->reply->masked, mask->path);
	SBX_EACH(guarded, &seed.guarded)
		sbx_strings_add(&work->reply->guarded, guarded->path);
	sbx_strings_add_all(work->site->notices, &seed.notices);
	sbx_strings_add_all(&work->covered, &seed.covered);
	*SBX_PUSH(&work->session.checkouts) =
		(struct checkout){ sbx_strdup(top), sbx_file_identity(AT_FDCWD, entry) };
	return 0;
}

static int add_checkout(struct preparation *work, const char *top, struct sbx_error *err)
{
	SBX_AUTO_FREE char *entry = sbx_path_join(top, ".git");
	SBX_AUTO_FREE char *identity = sbx_file_identity(AT_FDCWD, entry);
	const char *relative = sbx_path_within(entry, work->site->project);
	SBX_AUTO(sbx_strings) secrets = { 0 };

	if (!identity)
		return errno == ENOENT ? 0 : sbx_fail_errno(err, "examine %s", entry);
	sbx_strings_add(&work->session.known, identity);
	/* No mount can cover a link, but what this one leads to is read-only or out of sight. */
	if (relative && sbx_after(identity, "link ")) {
		sbx_strings_addf(work->site->notices, "git cannot use %s inside: it is a link",
		                 entry);
		return 0;
	}
	take_secrets(work, top, &secrets);
	if (sbx_strings_has(&work->planted, entry))
		sbx_fail(err, "not_a_repository", "a sandbox that has not ended made it");
	else if (serve(work, top, &secrets, err) == 0)
		return 0;
	if (!sbx_equal(err->code, "not_a_repository"))
		return sbx_prefix(err, "the repository in %s", top);
	sbx_strings_addf(work->site->notices, "%s is hidden: %s", entry, err->message);
	SBX_EACH(secret, &secrets)
		hide(work->site, work->reply, *secret, true);
	if (relative)
		hide(work->site, work->reply, relative, false);
	return 0;
}

static int add_bare(struct preparation *work, const char *path, struct sbx_error *err)
{
	SBX_AUTO_FREE char *folder = sbx_path_join(work->site->project, path);
	char *identity = sbx_file_identity(AT_FDCWD, folder);

	if (!identity)
		return errno == ENOENT ? 0 : sbx_fail_errno(err, "examine %s", folder);
	*SBX_PUSH(&work->session.known) = identity;
	if (!sbx_path_holder(&work->covered, path))
		sbx_mounts_add(&work->reply->mounts, SBX_MOUNT_READ_ONLY, folder, folder)->owned =
			true;
	else if (sbx_strings_has(&work->covered, path))
		hide(work->site, work->reply, path, false);
	return 0;
}

/* For what is hidden inside, and so needs no other protection. */
static void note_known(struct preparation *work, const char *path)
{
	*SBX_PUSH(&work->session.known) =
		sbx_file_identity(work->site->root, path) ?: sbx_strdup("");
}

/* The deepest come first, so that each secret goes to the repository nearest to it. */
static int add_nested(struct preparation *work, const struct sbx_gitdir_request *request,
                      struct sbx_strings *bare, struct sbx_error *err)
{
	SBX_AUTO(sbx_strings) paths = { 0 };

	sbx_strings_add_all(&paths, &request->repositories);
	sbx_strings_sort_longest_first(&paths);
	SBX_EACH(path, &paths) {
		SBX_AUTO_FREE char *entry = sbx_path_join(request->project, *path);
		SBX_AUTO_FREE char *top = sbx_path_parent(entry);

		if (sbx_path_holder(&request->secrets, *path) ||
		    sbx_path_holder(&request->denied, *path))
			note_known(work, *path);
		else if (!sbx_equal(sbx_path_name(*path), ".git"))
			sbx_strings_add(bare, *path);
		else if (add_checkout(work, top, err) < 0)
			return -1;
	}
	return 0;
}

static int save_session(struct preparation *work, struct sbx_error *err)
{
	SBX_AUTO_FREE char *session = sbx_path_join(work->site->folder, SESSION_FILE);
	SBX_AUTO_FREE char *result = sbx_path_join(work->site->folder, RESULT_FILE);

	if (journal_settle(work->site, &work->session.state, err) < 0 ||
	    sbx_tree_remove(AT_FDCWD, result, err) < 0)
		return -1;
	work->session.project = session_identify(work->site);
	work->reply->state = state_name(work->session.state);
	return sbx_stored_save(&stored_session, session, &work->session, SBX_ATOMIC_ONLY, err);
}

static int finish_earlier(struct site *site, const struct sbx_gitdir_request *request,
                          struct sbx_error *err)
{
	SBX_AUTO_FREE char *session = sbx_path_join(site->folder, SESSION_FILE);
	SBX_AUTO(sbx_carried) carried = { 0 };

	return access(session, F_OK) == 0 ? finish(site, request, &carried, err) : 0;
}

int prepare(struct site *site, const struct sbx_gitdir_request *request, struct sbx_gitdir *reply,
            struct sbx_error *err)
{
	SBX_AUTO(preparation) work = { site, reply };
	SBX_AUTO_FREE char *top = NULL;
	SBX_AUTO(sbx_strings) bare = { 0 };

	site->notices = &reply->notices;
	site->request = request;
	if (share_global_config(site, reply, &work.session.guarded, err) < 0 ||
	    finish_earlier(site, request, err) < 0)
		return -1;
	if (is_bare_layout(site->root)) {
		sbx_fail(err, "git_directory", "%s is itself a git directory", site->project);
		return sbx_hint(err, "run the sandbox in a working tree");
	}
	top = site_find_top(site);
	sbx_strings_add_all(&work.secrets, &request->secrets);
	sbx_strings_add_all(&work.secrets, &request->denied);
	sbx_strings_sort_unique(&work.secrets);
	if (list_planted(request, top, &work.planted, err) < 0 ||
	    site_become_owner(site, err) < 0 || add_nested(&work, request, &bare, err) < 0 ||
	    (top && add_checkout(&work, top, err) < 0) || note_beginning(site, top, err) < 0 ||
	    (!request->frozen && nursery_mount(site, &reply->mounts, err) < 0))
		return -1;
	SBX_EACH(path, &bare)
		if (add_bare(&work, *path, err) < 0)
			return -1;
	SBX_EACH(path, &request->too_deep)
		note_known(&work, *path);
	SBX_EACH(secret, &work.secrets)
		hide(site, reply, *secret, true);
	SBX_EACH(guarded, &work.session.guarded)
		sbx_strings_add(&reply->guarded, guarded->path);
	sbx_strings_sort_unique(&reply->masked);
	return save_session(&work, err);
}
