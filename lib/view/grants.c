/* filesystem.allow_read, allow_write and context. */
#include "base/file.h"
#include "base/path.h"
#include "view/scene.h"

/* The runtime makes these itself. */
static const char *const reserved[] = {
	"/proc",      "/sys",       "/dev",          "/run/sandbox",     "/etc/passwd",
	"/etc/group", "/etc/hosts", "/etc/hostname", "/etc/resolv.conf", "/etc/nsswitch.conf",
};

static bool is_reserved(const char *path)
{
	for (size_t i = 0; i < SBX_COUNT(reserved); i++)
		if (sbx_path_within(path, reserved[i]))
			return true;
	return false;
}

static const char *objection(const char *path)
{
	struct stat status;

	if (is_reserved(path))
		return "a sandbox has its own";
	if (lstat(path, &status) < 0)
		return "it does not exist";
	return S_ISDIR(status.st_mode) || S_ISREG(status.st_mode) ? NULL
	                                                          : "it is no file or folder";
}

static void grant_path(struct scene *scene, const char *path, struct cause cause);

/* Granting what is above /tmp or the caches must not take those away. */
static bool is_kept(const struct scene *scene, const char *path)
{
	const struct spot *there = sbx_scene_at(scene, path);

	return is_reserved(path) ||
	       (there && there->kind == SPOT_OWN && there->cause.rank != RANK_GIVEN);
}

/* A sandbox needs its own root, home and /etc, so what the host has there is granted piecemeal. */
static void grant_entries(struct scene *scene, const char *folder, struct cause cause)
{
	SBX_AUTO(routes) entries = { 0 };

	sbx_route_expand(folder, "*", &entries);
	SBX_EACH(entry, &entries) {
		struct sbx_route first_link = *entry;

		first_link.links.count = 1;
		if (is_kept(scene, entry->links.count ? entry->links.items[0] : entry->end))
			continue;
		if (entry->links.count)
			sbx_scene_put_links(scene, &first_link, cause);
		else if (!objection(entry->end))
			grant_path(scene, entry->end, cause);
	}
}

static void grant_path(struct scene *scene, const char *path, struct cause cause)
{
	const struct spot *there = sbx_scene_at(scene, path);
	const char *home = scene->catalog->home;
	bool writes = cause.rank == RANK_WRITE_GRANT;

	if (there && there->kind == SPOT_OWN && (there->cause.rank == RANK_GIVEN || !writes))
		grant_entries(scene, path, cause);
	else
		sbx_scene_put(scene, path, writes ? SPOT_WRITABLE : SPOT_READ_ONLY, cause);
	if (sbx_path_within(home, path) && !sbx_equal(home, path))
		grant_entries(scene, home, cause);
}

static int grant(struct scene *scene, const struct sbx_route *route, struct cause cause,
                 struct sbx_error *err)
{
	const char *link = sbx_scene_planted_link(scene, route);
	const char *reason = objection(route->end);

	if (link)
		return sbx_fail(err, "bad_value",
		                "%s: %s is not granted: a sandbox could have made the link %s",
		                cause.key, cause.rule, link);
	if (reason)
		return sbx_fail(err, "bad_value", "%s: %s is not granted: %s", cause.key,
		                route->end, reason);
	sbx_scene_put_links(scene, route, cause);
	grant_path(scene, route->end, cause);
	return 0;
}

static void grant_all(struct scene *scene, const struct sbx_strings *globs, enum spot_rank rank,
                      const char *key)
{
	SBX_EACH(glob, globs) {
		SBX_AUTO(routes) routes = { 0 };
		struct sbx_error err;

		sbx_route_expand("/", *glob, &routes);
		/* A shared pack may name things to read that only some machines have. */
		SBX_EACH(route, &routes)
			if (grant(scene, route, (struct cause){ rank, key, *glob }, &err) < 0 &&
			    (route->exists || rank == RANK_WRITE_GRANT))
				sbx_strings_add(&scene->view->notices, err.message);
	}
}

/* Every grant is judged against all of these, whatever their order. */
static void note_writable(struct scene *scene)
{
	SBX_AUTO(routes) routes = { 0 };
	SBX_AUTO(sbx_strings) folders = { 0 };

	SBX_EACH(glob, &scene->request->policy->filesystem.allow_write)
		sbx_route_expand("/", *glob, &routes);
	SBX_EACH(route, &routes)
		if (!route->links.count)
			sbx_strings_add(&scene->writable, route->end);
	SBX_EACH(route, &routes)
		if (route->links.count && !sbx_scene_planted_link(scene, route))
			sbx_strings_add(&folders, route->end);
	sbx_strings_add_all(&scene->writable, &folders);
}

int sbx_scene_add_grants(struct scene *scene, struct sbx_error *err)
{
	const struct sbx_policy *policy = scene->request->policy;

	note_writable(scene);
	grant_all(scene, &policy->filesystem.allow_write, RANK_WRITE_GRANT,
	          "filesystem.allow_write");
	SBX_EACH(folder, &policy->filesystem.context) {
		SBX_AUTO(sbx_route) route = { 0 };
		struct cause cause = { RANK_READ_GRANT, "filesystem.context", *folder };

		sbx_route_trace(*folder, &route);
		if (grant(scene, &route, cause, err) < 0)
			return -1;
		sbx_strings_add(&scene->view->context, route.end);
	}
	grant_all(scene, &policy->filesystem.allow_read, RANK_READ_GRANT, "filesystem.allow_read");
	return 0;
}
