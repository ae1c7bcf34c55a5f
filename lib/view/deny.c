/* filesystem.deny_read, admin.deny_read, and our own state. */
#include "base/file.h"
#include "base/path.h"
#include "base/places.h"
#include "view/scene.h"

struct denials {
	struct path_globs globs;
	bool absolute; /* no grant reopens them */
};

static void denials_release(struct denials *denials)
{
	sbx_path_globs_release(&denials->globs);
}

static void add_all(struct denials *denials, const struct sbx_strings *globs, const char *key)
{
	SBX_EACH(glob, globs)
		sbx_path_globs_add(&denials->globs, "/", *glob,
		                   (struct cause){ RANK_DENIED, key, *glob });
}

static void add_state(struct denials *denials)
{
	SBX_AUTO_FREE char *state = sbx_place(SBX_PLACE_STATE, "");

	sbx_path_globs_add(&denials->globs, state, "",
	                   (struct cause){ RANK_DENIED, "our own state" });
}

static void add_barred(struct scene *scene, struct denials *denials)
{
	SBX_AUTO(sbx_strings) paths = { 0 };

	sbx_scene_find_barred(scene, &paths);
	SBX_EACH(path, &paths)
		sbx_path_globs_add(&denials->globs, *path, "",
		                   (struct cause){ RANK_DENIED, "the admin's limit on agents" });
}

/* A grant, like the project, is narrower than a denial of a folder above it. */
static const struct path_glob *denial_of(struct denials *denials, const struct spot *spot)
{
	bool is_narrower = !denials->absolute && spot->cause.rank >= RANK_READ_GRANT;

	return is_narrower ? sbx_path_globs_match(&denials->globs, spot->path)
	                   : sbx_path_globs_cover(&denials->globs, spot->path);
}

static int withdraw_denied(struct scene *scene, struct denials *denials, struct sbx_error *err)
{
	SBX_EACH(each, &scene->spots) {
		struct spot *spot = *each;
		bool shows = shows_host(spot) || spot->kind == SPOT_LINK;
		const struct path_glob *denial = shows ? denial_of(denials, spot) : NULL;

		if (!denial)
			continue;
		if (spot->cause.rank == RANK_GIVEN)
			return sbx_fail(err, "project_denied", "%s hides the project %s",
			                denial->cause.key, spot->path);
		if (spot->cause.rank >= RANK_READ_GRANT && denials->absolute)
			sbx_strings_addf(&scene->view->notices,
			                 "%s: %s is not granted: %s hides it", spot->cause.key,
			                 spot->path, denial->cause.key);
		spot->kind = SPOT_HIDDEN;
		spot->cause = denial->cause;
	}
	return 0;
}

/* The sandbox's own folders hold nothing of the host's to hide. */
static void hide(struct scene *scene, const char *path, struct cause cause)
{
	const struct spot *there = sbx_scene_at(scene, path);

	if (!there || there->kind != SPOT_OWN)
		sbx_scene_put(scene, path, SPOT_HIDDEN, cause);
}

/* A link is hidden by hiding what it leads to; one that a sandbox made cannot take the system. */
static void hide_match(struct scene *scene, const char *path, struct cause cause)
{
	SBX_AUTO(sbx_route) route = { 0 };

	sbx_route_trace(path, &route);
	if (sbx_scene_cover(scene, route.end)->cause.rank != RANK_FOUND ||
	    !sbx_scene_planted_link(scene, &route))
		hide(scene, route.end, cause);
}

static void hide_matches(struct scene *scene, struct denials *denials)
{
	SBX_AUTO(search) search = { &denials->globs, scene };

	SBX_EACH(spot, &scene->spots)
		if (shows_host(*spot))
			sbx_search_below(&search, (*spot)->path);
	SBX_EACH(path, &search.matches)
		hide_match(scene, *path, sbx_path_globs_match(&denials->globs, *path)->cause);
	SBX_EACH(folder, &search.unlisted)
		hide(scene, *folder,
		     (struct cause){ RANK_DENIED, "deny_read cannot search its folder" });
	SBX_EACH(denial, &denials->globs)
		if (!denial->parts.count)
			hide(scene, denial->base.end, denial->cause);
}

int sbx_scene_apply_denials(struct scene *scene, struct sbx_error *err)
{
	const struct sbx_policy *policy = scene->request->policy;
	SBX_AUTO(denials) absolute = { .absolute = true };
	SBX_AUTO(denials) users = { 0 };

	add_state(&absolute);
	add_barred(scene, &absolute);
	add_all(&absolute, &policy->admin.deny_read, "admin.deny_read");
	add_all(&users, &policy->filesystem.deny_read, "filesystem.deny_read");
	if (withdraw_denied(scene, &absolute, err) < 0)
		return -1;
	hide_matches(scene, &absolute);
	if (users.globs.count && withdraw_denied(scene, &users, err) < 0)
		return -1;
	hide_matches(scene, &users);
	return 0;
}

void sbx_view_find_denied(const struct sbx_policy *policy, const struct sbx_strings *paths,
                          struct sbx_strings *found)
{
	SBX_AUTO(denials) denials = { 0 };
	SBX_AUTO(search) search = { &denials.globs };
	struct stat status;

	add_all(&denials, &policy->admin.deny_read, NULL);
	add_all(&denials, &policy->filesystem.deny_read, NULL);
	SBX_EACH(denial, &denials.globs)
		if (!denial->parts.count && sbx_path_holder(paths, denial->base.end))
			sbx_strings_add(&search.matches, denial->base.end);
	SBX_EACH(path, paths) {
		if (sbx_path_globs_match(&denials.globs, *path))
			sbx_strings_add(&search.matches, *path);
		else
			sbx_search_below(&search, *path);
	}
	sbx_strings_sort_unique(&search.matches);
	SBX_EACH(match, &search.matches)
		if (lstat(*match, &status) == 0 && !S_ISLNK(status.st_mode))
			sbx_strings_add(found, *match);
}
